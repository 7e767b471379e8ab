// The time loop of a recurrent layer. What happens in a step is up to the kind of cell.
#ifndef KILN_RNN_RUN_H_
#define KILN_RNN_RUN_H_

#include "layer.h"

// One step of some neighbouring sequences, in one direction. Each has a row in every buffer.
typedef struct kiln_rnn_step {
  const kiln_rnn_layer* layer;
  const kiln_rnn_parts* parts;
  const float* weights;
  size_t time;
  size_t rows;
  const size_t* lengths;  // May be null.
  float* gates;           // Rows of G that hold the input's share, with its bias.
  float* scratch;         // rows * scratch_blocks * H floats.
  float* h;
  float* c;  // Null in a GRU.
} kiln_rnn_step;

typedef void (*kiln_rnn_stepper)(const kiln_rnn_step* step);

// A row that has ended must keep its state.
KILN_INLINE int kiln_rnn_is_running(const kiln_rnn_step* step, size_t row) {
  return step->lengths == NULL || step->time < step->lengths[row];
}

// product = bias + a * panels for the step's rows, or += with KILN_GEMM_ACCUMULATE.
KILN_INTERNAL void kiln_rnn_multiply(const kiln_rnn_step* step, const kiln_f32_panels* layout,
                                     const float* panels, const float* a, const float* bias,
                                     uint32_t flags, float* product, size_t product_stride);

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

// Checks the call, and runs it.
KILN_INTERNAL kiln_status kiln_rnn_run(const kiln_rnn_call* call);

#endif  // KILN_RNN_RUN_H_
