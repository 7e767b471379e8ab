// The arguments of one call to a layer, in the same form for an LSTM and a GRU.
#ifndef KILN_RNN_CALL_H_
#define KILN_RNN_CALL_H_

#include "step.h"

typedef struct kiln_rnn_call {
  uint32_t tag;
  kiln_rnn_stepper stepper;
  const void* layer;
  int is_single_step;
  size_t steps, batch;
  const float* x;
  float* h;
  float* c;
  float* y;
  const kiln_rnn_run_options* options;
} kiln_rnn_call;

#endif  // KILN_RNN_CALL_H_
