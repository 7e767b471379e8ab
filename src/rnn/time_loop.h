// Takes the sequences of a checked call through their time steps, in memory that it is given.
#ifndef KILN_RNN_TIME_LOOP_H_
#define KILN_RNN_TIME_LOOP_H_

#include "call.h"

typedef struct kiln_rnn_job {
  const kiln_rnn_call* call;
  const kiln_rnn_run_options* options;
  const kiln_rnn_layer* layer;
  const kiln_kernel*
      small_kernel;  // Null unless the layer is small. If so, it has no parts or memory.
  kiln_rnn_parts parts;
  kiln_rnn_strides strides;
  // Counts each sequence once for each direction. Tasks take equal ranges of these.
  size_t lanes, tasks, threads;
  size_t task_floats;
} kiln_rnn_job;

// The most sequences that advance together.
#define KILN_RNN_GROUP 32

// Floats for one step of one sequence.
KILN_INLINE size_t kiln_rnn_row_floats(const kiln_rnn_layer* layer) {
  return (size_t)(layer->gate_blocks + layer->scratch_blocks) * layer->hidden_size;
}

KILN_INTERNAL void kiln_rnn_run_task(const void* job, size_t task, char* scratch);

#endif  // KILN_RNN_TIME_LOOP_H_
