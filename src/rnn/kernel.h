// The contract of a kernel for small LSTM and GRU layers. It is private to Kiln, and free to
// change.
#ifndef KILN_RNN_KERNEL_H_
#define KILN_RNN_KERNEL_H_

#include "../runtime/compiler.h"

// The largest H, which is also the distance between rows of the state.
#define KILN_RNN_SMALL_UNITS 64

// Adjacent sequences, all of one length.
typedef struct kiln_rnn_small_run {
  // For each vector of hidden units: four biases, then the weights of each input and of each h.
  // Those are a vector for each gate: i, f, g, o or r, z, n. A GRU's last bias is n's recurrent
  // one.
  const float* weights;
  size_t inputs, hidden, steps, rows;
  int is_backward;
  size_t alternates;  // 1 to read the weights backward in odd steps, from those still cached.
  const float* x;
  float* y;                             // May be null.
  size_t x_time, x_row, y_time, y_row;  // Strides.
  float *h, *c;                         // In whole vectors.
  float* scratch;                       // Twice as large.
} kiln_rnn_small_run;

typedef void kiln_f32_small_lstm_ukernel(const kiln_rnn_small_run* run);
typedef kiln_f32_small_lstm_ukernel kiln_f32_small_gru_ukernel;

// The lanes in a vector, a power of two up to 16.
typedef size_t kiln_f32_small_lstm_tiling, kiln_f32_small_gru_tiling;

#endif  // KILN_RNN_KERNEL_H_
