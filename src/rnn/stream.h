// What the LSTM's and the GRU's streams share.
#ifndef KILN_RNN_STREAM_H_
#define KILN_RNN_STREAM_H_

#include "call.h"

KILN_INTERNAL kiln_status kiln_rnn_stream_init(const kiln_rnn_kind* kind, const void* layer,
                                               const kiln_f32_rnn_head* head, const float* h,
                                               const float* c, void* stream, size_t stream_size);

#endif  // KILN_RNN_STREAM_H_
