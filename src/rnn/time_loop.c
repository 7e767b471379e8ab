#include "time_loop.h"

#include "../gemm/blocking.h"
#include "small.h"

// Columns that are a whole number of main patches, and of panels, in every kernel of fixed width.
#define KILN_RNN_BLOCK_UNIT 48

// All columns, in blocks that stay in the cache for all rows of A.
static void kiln_rnn_multiply_in_blocks(const kiln_f32_panels* layout, const float* panels,
                                        size_t m, const float* a, size_t lda, const float* bias,
                                        float* c, size_t ldc) {
  const size_t limit = KILN_GEMM_BLOCK_BYTES / sizeof(float);
  size_t width = layout->n;
  if (m > 1 && layout->n * layout->k > limit) {
    const size_t unit = layout->lanes > 16 ? layout->lanes : KILN_RNN_BLOCK_UNIT;
    width = kiln_gemm_block_size(layout->n, limit / layout->k, unit);
  }
  for (size_t first = 0; first < layout->n; first += width) {
    const size_t count = kiln_min(width, layout->n - first);
    kiln_f32_panels_multiply_columns(layout, panels, first, count, m, a, lda, bias, 0, c, ldc);
  }
}

// gates[steps, rows, G] = x * input weights + bias, for sequences from `row` and steps from `time`.
static void kiln_rnn_project(const kiln_rnn_job* job, const float* weights, size_t row, size_t rows,
                             size_t time, size_t steps, float* gates) {
  const kiln_rnn_call* call = job->call;
  const kiln_f32_panels* layout = &job->parts.input;
  const size_t row_stride = job->strides.x_row, time_stride = job->strides.x_time;
  // With an input size of zero, x may be null and is never read.
  const float* x = layout->k == 0 ? weights : call->x + time * time_stride + row * row_stride;
  const float* bias = weights + job->parts.bias_at;
  const size_t n = layout->n;
  if (steps == 1 || time_stride == rows * row_stride) {
    kiln_rnn_multiply_in_blocks(layout, weights, steps * rows, x, row_stride, bias, gates, n);
  } else if (steps >= rows) {
    for (size_t r = 0; r < rows; r++) {
      kiln_rnn_multiply_in_blocks(layout, weights, steps, x + r * row_stride, time_stride, bias,
                                  gates + r * n, rows * n);
    }
  } else {
    for (size_t t = 0; t < steps; t++) {
      kiln_rnn_multiply_in_blocks(layout, weights, rows, x + t * time_stride, row_stride, bias,
                                  gates + t * rows * n, n);
    }
  }
}

// Copies the step's h to y, or zeros for a sequence that has ended.
static void kiln_rnn_emit(const kiln_rnn_job* job, const kiln_rnn_step* step, size_t direction,
                          size_t first_row) {
  const kiln_rnn_strides* strides = &job->strides;
  const size_t hidden = job->layer->hidden_size;
  float* first = job->call->y + step->time * strides->y_time + direction * strides->y_direction;
  for (size_t r = 0; r < step->rows; r++) {
    float* y = first + (first_row + r) * strides->y_row;
    if (kiln_rnn_is_running(step, r)) {
      KILN_MEMCPY(y, step->h + r * hidden, hidden * sizeof(float));
    } else {
      for (size_t j = 0; j < hidden; j++) y[j] = 0;
    }
  }
}

// Takes adjacent sequences through all their steps, in one direction.
static void kiln_rnn_run_group(const kiln_rnn_job* job, size_t direction, size_t row, size_t rows,
                               float* memory) {
  const kiln_rnn_call* call = job->call;
  const kiln_rnn_layer* layer = job->layer;
  const size_t state_at = (direction * call->batch + row) * layer->hidden_size;
  const size_t scratch_floats = rows * layer->scratch_blocks * layer->hidden_size;
  const size_t step_floats = rows * job->parts.input.n;
  kiln_rnn_step step;
  step.layer = layer;
  step.parts = &job->parts;
  step.weights = (const float*)call->layer + layer->weights_offset / sizeof(float) +
                 direction * job->parts.size;
  step.rows = rows;
  step.lengths = job->options->lengths != NULL ? job->options->lengths + row : NULL;
  step.scratch = memory;
  step.h = call->h + state_at;
  step.c = call->c != NULL ? call->c + state_at : NULL;

  size_t longest = step.lengths != NULL ? 0 : call->steps;
  for (size_t r = 0; r < rows && step.lengths != NULL; r++) {
    if (step.lengths[r] > longest) longest = step.lengths[r];
  }
  const int backward = direction == 1 || layer->direction == KILN_RNN_REVERSE;
  // NOLINTNEXTLINE(clang-analyzer-core.*): there is at least one row, and one hidden unit.
  const size_t ahead = longest <= 1 ? 1 : (job->task_floats - scratch_floats) / step_floats;
  for (size_t done = 0; done < longest; done += ahead) {
    const size_t steps = kiln_min(ahead, longest - done);
    const size_t first = backward ? longest - done - steps : done;
    kiln_rnn_project(job, step.weights, row, rows, first, steps, memory + scratch_floats);
    for (size_t i = 0; i < steps; i++) {
      const size_t offset = backward ? steps - 1 - i : i;
      step.time = first + offset;
      step.gates = memory + scratch_floats + offset * step_floats;
      call->kind->stepper(&step);
      if (call->y != NULL) kiln_rnn_emit(job, &step, direction, row);
    }
  }
  for (step.time = longest; step.time < call->steps && call->y != NULL; step.time++) {
    kiln_rnn_emit(job, &step, direction, row);
  }
}

void kiln_rnn_run_task(const void* argument, size_t task, char* scratch) {
  const kiln_rnn_job* job = (const kiln_rnn_job*)argument;
  const size_t batch = job->call->batch;
  size_t lane = 0, end = job->lanes, group = 1;
  if (job->lanes > 1) {
    const size_t share = job->lanes / job->tasks, spare = job->lanes % job->tasks;
    lane = task * share + kiln_min(task, spare);
    end = lane + share + (task < spare);
    const size_t room = job->task_floats / kiln_rnn_row_floats(job->layer);
    const size_t small_group = job->options->lengths != NULL ? 1 : KILN_RNN_SMALL_ROWS;
    group = job->small_kernel != NULL ? small_group : kiln_min(room, KILN_RNN_GROUP);
  }
  while (lane < end) {
    const size_t direction = lane >= batch;
    const size_t row = lane - direction * batch;
    const size_t rows = kiln_min(group, kiln_min(end - lane, batch - row));
    if (job->small_kernel != NULL) {
      kiln_rnn_run_small(job, direction, row, rows);
    } else {
      kiln_rnn_run_group(job, direction, row, rows, (float*)(void*)scratch);
    }
    lane += rows;
  }
}
