// A checked call, shared among tasks.
#ifndef KILN_RNN_JOB_H_
#define KILN_RNN_JOB_H_

#include "run.h"

typedef struct kiln_rnn_job {
  const kiln_rnn_call* call;
  const kiln_rnn_run_options* options;
  const kiln_rnn_layer* layer;
  kiln_rnn_parts parts;
  // Each direction of each sequence is a lane of work, and tasks take equal runs of lanes.
  size_t lanes, tasks;
  float* memory;
  size_t task_floats;
} kiln_rnn_job;

// Floats for one step of one sequence.
KILN_INLINE size_t kiln_rnn_row_floats(const kiln_rnn_layer* layer) {
  return (size_t)(layer->gate_blocks + layer->scratch_blocks) * layer->hidden_size;
}

// A kiln_task whose argument is a job.
KILN_INTERNAL void kiln_rnn_run_task(void* argument, size_t task);

#endif  // KILN_RNN_JOB_H_
