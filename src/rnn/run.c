#include "run.h"

#include "../runtime/allocation.h"
#include "../runtime/hints.h"
#include "../runtime/tasks.h"
#include "small.h"

// Rows of input that are multiplied together, ahead of the time loop: enough to pay for reading
// the input weights, which pushes the recurrent ones out of the cache.
#define KILN_RNN_ROWS_AHEAD 32

// Checks the layer and the options, and counts the threads.
KILN_INLINE kiln_status kiln_rnn_open(const void* packed, size_t batch,
                                      const kiln_rnn_run_options* options, kiln_rnn_job* job) {
  static const kiln_rnn_run_options defaults = KILN_ZEROED;
  if (options == NULL) options = &defaults;
  const uint32_t arrangements = KILN_RNN_BATCH_FIRST | KILN_RNN_DIRECTION_MAJOR;
  const uint32_t known = arrangements | KILN_REPRODUCIBLE;
  KILN_TRY(KILN_CHECK_FLAGS(options->flags, known, options->reserved));
  KILN_TRY(kiln_check_parallel(options->parallel));
  if ((options->flags & arrangements) == arrangements) return KILN_ERROR_INVALID_ARGUMENT;
  KILN_TRY(kiln_check_memory(packed));
  const kiln_rnn_layer* layer = (const kiln_rnn_layer*)packed;
  if (layer->tag != KILN_RNN_LSTM_TAG && layer->tag != KILN_RNN_GRU_TAG) {
    return KILN_ERROR_WRONG_PACKING;
  }
  if ((options->flags & KILN_REPRODUCIBLE & ~(layer->flags | KILN_BUILD_FLAGS)) != 0) {
    return KILN_ERROR_WRONG_PACKING;
  }
  job->options = options;
  job->layer = layer;
  if ((layer->flags & KILN_RNN_IS_SMALL) == 0) {
    job->parts = kiln_rnn_parts_of(layer);
    if (job->parts.input.lanes != layer->lanes) return KILN_ERROR_WRONG_PACKING;
  }

  job->lanes = kiln_saturating_product(batch, kiln_rnn_directions(layer));
  if (kiln_saturating_product(job->lanes, layer->hidden_size) > KILN_MAX_BYTES / 4) {
    return KILN_ERROR_SIZE_OVERFLOW;
  }
  job->threads = kiln_min(kiln_thread_count(options->parallel), kiln_max(job->lanes, 1));
  return KILN_OK;
}

// Floats for a task that multiplies `rows` rows of input at a time. A whole number of cache lines.
KILN_INLINE size_t kiln_rnn_task_floats(const kiln_rnn_job* job, size_t rows) {
  const size_t floats = kiln_saturating_product(rows, kiln_rnn_row_floats(job->layer));
  return floats > KILN_MAX_BYTES ? SIZE_MAX : kiln_round_up(floats, 16);
}

// Bytes for all threads, at any alignment. SIZE_MAX if that overflows.
KILN_INLINE size_t kiln_rnn_bytes(const kiln_rnn_job* job, size_t task_floats) {
  const size_t floats = kiln_saturating_product(task_floats, job->threads);
  return floats > KILN_MAX_BYTES / 8 ? SIZE_MAX : floats * sizeof(float) + KILN_ALIGNMENT;
}

kiln_status kiln_f32_rnn_workspace_size(const void* layer, size_t batch,
                                        const kiln_rnn_run_options* options, size_t* size) {
  kiln_rnn_job job;
  KILN_TRY(kiln_rnn_open(layer, batch, options, &job));
  return kiln_report_size(kiln_rnn_bytes(&job, kiln_rnn_task_floats(&job, KILN_RNN_ROWS_AHEAD)),
                          size);
}

KILN_INLINE void kiln_rnn_run_tasks(kiln_rnn_job* job, char* memory) {
  job->tasks = 1;
  if (job->threads == 1) {
    kiln_rnn_run_task(job, 0, memory);
    return;
  }
  // Sequences that advance together share their loads, so a task takes a whole group if it can.
  const size_t groups = job->lanes / KILN_RNN_GROUP / job->threads;
  job->tasks = job->threads * kiln_min(kiln_max(groups, 1), KILN_TASKS_PER_THREAD);
  const kiln_tasks tasks = {kiln_rnn_run_task, job, job->tasks, job->threads,
                            job->task_floats * sizeof(float)};
  kiln_run_tasks_in(&tasks, job->options->parallel, memory);
}

static void kiln_rnn_run_in(kiln_rnn_job* job, void* memory) {
  kiln_rnn_run_tasks(job, (char*)memory + kiln_padding(memory));
}

// Runs one task, with its gates in a fixed buffer on the stack.
KILN_NOINLINE static kiln_status kiln_rnn_run_on_stack(kiln_rnn_job* job) {
  float memory[KILN_RNN_STACK_FLOATS + KILN_ALIGNMENT / sizeof(float)];
  if (kiln_rnn_row_floats(job->layer) > KILN_RNN_STACK_FLOATS) return KILN_ERROR_BUFFER_TOO_SMALL;
  job->threads = 1;
  job->task_floats = KILN_RNN_STACK_FLOATS;
  kiln_rnn_run_in(job, memory);
  return KILN_OK;
}

static kiln_status kiln_rnn_check_buffers(const kiln_rnn_job* job) {
  const kiln_rnn_call* call = job->call;
  const kiln_rnn_layer* layer = job->layer;
  if (call->h == NULL || (call->c == NULL && call->kind->tag == KILN_RNN_LSTM_TAG) ||
      (call->x == NULL && layer->input_size != 0)) {
    return KILN_ERROR_NULL_POINTER;
  }
  const size_t widest =
      layer->input_size > layer->hidden_size ? layer->input_size : layer->hidden_size;
  const size_t rows = kiln_saturating_product(call->steps, job->lanes);
  if (kiln_saturating_product(rows, widest) > KILN_MAX_BYTES / sizeof(float)) {
    return KILN_ERROR_SIZE_OVERFLOW;
  }
  for (size_t row = 0; job->options->lengths != NULL && row < call->batch; row++) {
    if (job->options->lengths[row] > call->steps) return KILN_ERROR_SHAPE_MISMATCH;
  }
  size_t layer_bytes;
  KILN_MEMCPY(&layer_bytes, layer->bytes, sizeof(layer_bytes));
  const size_t state = job->lanes * layer->hidden_size * sizeof(float);
  const kiln_region buffers[7] = {
      kiln_bytes_region(job->options->workspace, job->options->workspace_size),
      kiln_bytes_region(call->y, call->steps * state),
      kiln_bytes_region(call->c, state),
      kiln_bytes_region(call->h, state),
      kiln_bytes_region(call->x, call->steps * call->batch * layer->input_size * sizeof(float)),
      kiln_bytes_region(layer, layer_bytes),
      kiln_bytes_region(job->options->lengths, call->batch * sizeof(size_t))};
  return KILN_CHECK_OVERLAP(buffers, 4);
}

kiln_status kiln_rnn_run(const kiln_rnn_call* call) {
  kiln_rnn_job job;
  KILN_TRY(kiln_rnn_open(call->layer, call->batch, call->options, &job));
  job.call = call;
  if (job.layer->tag != call->kind->tag) return KILN_ERROR_WRONG_PACKING;
  job.small_kernel = NULL;
  if (job.layer->flags & KILN_RNN_IS_SMALL) {
    job.small_kernel = kiln_rnn_small_kernel(call->kind->small_kernels, job.layer);
    if (kiln_rnn_small_lanes(job.small_kernel) != job.layer->lanes) return KILN_ERROR_WRONG_PACKING;
  }
  if (call->is_single_step && job.layer->direction == KILN_RNN_BIDIRECTIONAL) {
    return KILN_ERROR_INVALID_ARGUMENT;
  }
  if (call->steps == 0 || call->batch == 0) return KILN_OK;
  KILN_TRY(kiln_rnn_check_buffers(&job));
  job.strides = kiln_rnn_strides_of(call, job.options->flags);

  if (job.options->workspace != NULL) {
    job.task_floats = kiln_rnn_task_floats(&job, KILN_RNN_ROWS_AHEAD);
    const size_t bytes = kiln_rnn_bytes(&job, job.task_floats);
    if (job.options->workspace_size < bytes) return KILN_ERROR_BUFFER_TOO_SMALL;
    kiln_rnn_run_in(&job, job.options->workspace);
    return KILN_OK;
  }
  if (job.small_kernel != NULL) {
    if (call->is_single_step) job.threads = 1;
    job.task_floats = 0;
    kiln_rnn_run_tasks(&job, NULL);
    return KILN_OK;
  }
#ifndef KILN_NO_MALLOC
  const size_t rows = kiln_min(call->steps * call->batch, KILN_RNN_ROWS_AHEAD);
  job.task_floats = kiln_rnn_task_floats(&job, rows);
  // Real-time code runs one sequence on one thread, so that never allocates if one row fits.
  const size_t needed = call->batch == 1 ? kiln_rnn_row_floats(job.layer) : job.task_floats;
  if (!call->is_single_step && (job.threads > 1 || needed > KILN_RNN_STACK_FLOATS)) {
    const size_t bytes = kiln_rnn_bytes(&job, job.task_floats);
    void* memory = bytes != SIZE_MAX ? malloc(bytes) : NULL;
    if (memory == NULL) return KILN_ERROR_OUT_OF_MEMORY;
    kiln_rnn_run_in(&job, memory);
    free(memory);
    return KILN_OK;
  }
#endif
  return kiln_rnn_run_on_stack(&job);
}
