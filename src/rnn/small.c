#include "small.h"

// Adds `count` floats that are `step` apart, unless they are null.
static void kiln_rnn_gather(size_t count, const float* from, size_t first, size_t step, float* to) {
  for (size_t i = 0; i < count && from != NULL; i++) to[i] += from[first + i * step];
}

float* kiln_rnn_pack_small(const kiln_rnn_recipe* recipe, size_t lanes,
                           const kiln_f32_rnn_weights* weights, float* to) {
  const kiln_rnn_layer* layer = &recipe->header;
  const size_t inputs = layer->input_size, hidden = layer->hidden_size, gates = layer->gate_blocks;
  const int transposed = kiln_rnn_is_transposed(recipe);
  for (size_t i = 0; i < kiln_rnn_small_floats(layer, lanes); i++) to[i] = 0;
  for (size_t unit = 0; unit < hidden; unit += lanes) {
    const size_t count = kiln_min(lanes, hidden - unit);
    for (size_t gate = 0; gate < gates; gate++) {
      const size_t column = recipe->gate_order[gate] * hidden + unit;
      // A GRU's reset gate comes between the two biases of its last gate.
      float* second_bias = to + (gate == gates - 1 ? 3 : gate) * lanes;
      kiln_rnn_gather(count, weights->bias, column, 1, to + gate * lanes);
      kiln_rnn_gather(count, kiln_rnn_second_bias(recipe, weights), column, 1, second_bias);
      for (size_t k = 0; k < inputs + hidden; k++) {
        const size_t depth = k < inputs ? inputs : hidden, row = k < inputs ? k : k - inputs;
        kiln_rnn_gather(count, k < inputs ? weights->input : weights->recurrent,
                        transposed ? column * depth + row : row * gates * hidden + column,
                        transposed ? depth : 1, to + (4 + k * gates + gate) * lanes);
      }
    }
    to += (4 + (inputs + hidden) * gates) * lanes;
  }
  return to;
}

// Fills a row of a kernel's state. Its spare lanes are zero, which is never slow.
KILN_INLINE void kiln_rnn_widen(size_t hidden, size_t lanes, const float* from, float* to) {
  KILN_MEMCPY(to, from, hidden * sizeof(float));
  for (size_t j = hidden; (j & (lanes - 1)) != 0; j++) to[j] = 0;
}

void kiln_rnn_run_small(const kiln_rnn_job* job, size_t direction, size_t row, size_t rows) {
  enum { kiln_state_floats = KILN_RNN_SMALL_ROWS * KILN_RNN_SMALL_UNITS };
  float memory[4 * kiln_state_floats + KILN_ALIGNMENT / sizeof(float)];
  float* state = memory + (size_t)(0 - (uintptr_t)memory) % KILN_ALIGNMENT / sizeof(float);
  const kiln_rnn_call* call = job->call;
  const kiln_rnn_layer* layer = job->layer;
  const kiln_rnn_strides* strides = &job->strides;
  const size_t hidden = layer->hidden_size, lanes = layer->lanes;
  const float* weights = (const float*)call->layer + layer->weights_offset / sizeof(float);
  const size_t floats = kiln_rnn_small_floats(layer, lanes);
  const size_t y_at = row * strides->y_row + direction * strides->y_direction;
  const kiln_rnn_small_run run = {
      weights + direction * floats, layer->input_size, hidden,
      job->options->lengths != NULL ? job->options->lengths[row] : call->steps, rows,
      direction == 1 || layer->direction == KILN_RNN_REVERSE, floats > KILN_RNN_CACHED_FLOATS, 0,
      // With an input size of zero, x may be null and is never read.
      call->x != NULL ? call->x + row * strides->x_row : weights,
      call->y != NULL ? call->y + y_at : NULL, strides->x_time, strides->x_row, strides->y_time,
      strides->y_row, state, state + kiln_state_floats, state + 2 * kiln_state_floats};

  const size_t first = (direction * call->batch + row) * hidden;
  for (size_t r = 0; r < rows; r++) {
    const size_t from = first + r * hidden, to = r * KILN_RNN_SMALL_UNITS;
    kiln_rnn_widen(hidden, lanes, call->h + from, run.h + to);
    if (call->c != NULL) kiln_rnn_widen(hidden, lanes, call->c + from, run.c + to);
  }
  kiln_rnn_small_table_of(job->small_kernel)->run(&run);
  for (size_t r = 0; r < rows; r++) {
    const size_t from = r * KILN_RNN_SMALL_UNITS, to = first + r * hidden;
    KILN_MEMCPY(call->h + to, run.h + from, hidden * sizeof(float));
    if (call->c != NULL) KILN_MEMCPY(call->c + to, run.c + from, hidden * sizeof(float));
  }
  for (size_t time = run.steps; time < call->steps && run.y != NULL; time++) {
    for (size_t j = 0; j < hidden; j++) run.y[time * run.y_time + j] = 0;
  }
}
