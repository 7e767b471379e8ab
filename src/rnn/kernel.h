// The contract of a kernel for small LSTM and GRU layers. It is private to Kiln, and free to
// change.
#ifndef KILN_RNN_KERNEL_H_
#define KILN_RNN_KERNEL_H_

#include "../../gen/isas.h"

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
  size_t steps_before;
  const float* x;
  float* y;                             // May be null.
  size_t x_time, x_row, y_time, y_row;  // Strides.
  float *h, *c;                         // In whole vectors.
  float* scratch;                       // Twice as large.
} kiln_rnn_small_run;

typedef void kiln_rnn_small_ukernel(const kiln_rnn_small_run* run);

typedef struct kiln_rnn_small_table {
  kiln_rnn_small_ukernel* run;
  size_t (*lanes)(void);  // In a vector: a power of two up to 16.
  void (*head)(size_t hidden, const float* h, const float* w, size_t w_step, const float* bias,
               float* y);
} kiln_rnn_small_table;

KILN_INLINE const kiln_rnn_small_table* kiln_rnn_small_table_of(const kiln_kernel* kernel) {
  return (const kiln_rnn_small_table*)kernel->private_table;
}

#endif  // KILN_RNN_KERNEL_H_
