// One time step: what the time loop hands to an LSTM or GRU, and the product that both need.
#ifndef KILN_RNN_STEP_H_
#define KILN_RNN_STEP_H_

#include "layer.h"

// One time step of adjacent sequences, in one direction. Each has a row in every buffer.
typedef struct kiln_rnn_step {
  const kiln_rnn_layer* layer;
  const kiln_rnn_parts* parts;
  const float* weights;
  size_t time;
  size_t rows;
  const size_t* lengths;  // May be null.
  float* gates;           // Rows of G floats: x times the input weights, plus the bias.
  float* scratch;         // rows * scratch_blocks * H floats.
  float* h;
  float* c;  // Null in a GRU.
} kiln_rnn_step;

typedef void (*kiln_rnn_stepper)(const kiln_rnn_step* step);

// A sequence that has ended must keep its state.
KILN_INLINE int kiln_rnn_is_running(const kiln_rnn_step* step, size_t row) {
  return step->lengths == NULL || step->time < step->lengths[row];
}

// product = bias + a * panels for the step's rows, or += with KILN_GEMM_ACCUMULATE.
KILN_INTERNAL void kiln_rnn_multiply(const kiln_rnn_step* step, const kiln_f32_panels* layout,
                                     const float* panels, const float* a, const float* bias,
                                     uint32_t flags, float* product, size_t product_stride);

#endif  // KILN_RNN_STEP_H_
