// The arguments of one call to a layer, in the same form for an LSTM and a GRU.
#ifndef KILN_RNN_CALL_H_
#define KILN_RNN_CALL_H_

#include "step.h"

typedef struct kiln_rnn_kind {
  uint32_t tag;
  kiln_rnn_stepper stepper;
  kiln_family* small_kernels;  // The kernels that run small layers instead.
} kiln_rnn_kind;

typedef struct kiln_rnn_call {
  const kiln_rnn_kind* kind;
  const void* layer;
  int is_single_step;
  size_t steps, batch;
  const float* x;
  float* h;
  float* c;
  float* y;
  const kiln_rnn_run_options* options;
} kiln_rnn_call;

// Floats from one step, sequence or direction to the next.
typedef struct kiln_rnn_strides {
  size_t x_time, x_row, y_time, y_row, y_direction;
} kiln_rnn_strides;

KILN_INLINE kiln_rnn_strides kiln_rnn_strides_of(const kiln_rnn_call* call, uint32_t flags) {
  const kiln_rnn_layer* layer = (const kiln_rnn_layer*)call->layer;
  const size_t inputs = layer->input_size, hidden = layer->hidden_size;
  const size_t outputs = kiln_rnn_directions(layer) * hidden;
  const size_t time = flags & KILN_RNN_BATCH_FIRST ? 1 : call->batch;
  const size_t row = flags & KILN_RNN_BATCH_FIRST ? call->steps : 1;
  kiln_rnn_strides strides = {time * inputs, row * inputs, time * outputs, row * outputs, hidden};
  if (flags & KILN_RNN_DIRECTION_MAJOR) {
    strides.y_row = hidden;
    strides.y_direction = call->batch * hidden;
  }
  return strides;
}

#endif  // KILN_RNN_CALL_H_
