// The contract of a kernel for small LSTM and GRU layers. It is private to Kiln, and free to
// change.
#ifndef KILN_RNN_KERNEL_H_
#define KILN_RNN_KERNEL_H_

#include "../../gen/isas.h"
#include "../runtime/hints.h"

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

// One step of one sequence, and then, unless y is null, the one output of a head.
typedef struct kiln_rnn_small_step {
  const float *weights, *x;
  size_t inputs, hidden, is_reversed;  // The last is 1 to read the weights backward.
  float *h, *c, *scratch;
  const float *head, *head_bias;
  size_t head_step;
  float* y;
} kiln_rnn_small_step;

KILN_TARGET_SCALAR
KILN_INLINE kiln_rnn_small_run kiln_rnn_run_of_step(const kiln_rnn_small_step* step) {
  kiln_rnn_small_run run;
  run.weights = step->weights;
  run.inputs = step->inputs;
  run.hidden = step->hidden;
  run.steps = run.rows = 1;
  run.is_backward = 0;
  run.alternates = step->is_reversed;
  run.steps_before = 1;  // So that the step is odd.
  run.x = step->x;
  run.y = NULL;
  run.x_time = run.x_row = run.y_time = run.y_row = 0;
  run.h = step->h;
  run.c = step->c;
  run.scratch = step->scratch;
  return run;
}

typedef void kiln_rnn_small_ukernel(const kiln_rnn_small_run* run);

typedef struct kiln_rnn_small_table {
  kiln_rnn_small_ukernel* run;
  size_t (*lanes)(void);  // In a scalable vector: a power of two up to 16. Otherwise null.
  void (*step)(const kiln_rnn_small_step* step);
} kiln_rnn_small_table;

KILN_INLINE const kiln_rnn_small_table* kiln_rnn_small_table_of(const kiln_kernel* kernel) {
  return (const kiln_rnn_small_table*)kernel->private_table;
}

#endif  // KILN_RNN_KERNEL_H_
