// Runs one LSTM or GRU layer for the Python tests. Standard input holds a `request`, the lengths,
// then each array as a count and that many floats. Standard output gets y, h and c.
#include <kiln.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct request {
  int32_t is_lstm, inputs, hidden, steps, batch, layout, direction, form, gate, candidate, cell;
  uint32_t run_flags;
  float gate_clip, slope;
} request;

static void* allocate(size_t bytes) {
  void* memory = bytes < (1 << 30) ? calloc(bytes + 1, 1) : NULL;
  if (memory == NULL) abort();
  return memory;
}

static void* receive(size_t bytes) {
  void* memory = allocate(bytes);
  if (fread(memory, 1, bytes, stdin) != bytes) abort();
  return memory;
}

// Null for an empty array.
static float* receive_array(void) {
  size_t count = 0;
  if (fread(&count, sizeof(count), 1, stdin) != 1) abort();
  return count == 0 ? NULL : receive(count * sizeof(float));
}

static void require(kiln_status status) {
  if (status == KILN_OK) return;
  fprintf(stderr, "%s\n", kiln_status_string(status));
  exit(1);
}

// Static, since all of it lives until the program ends.
static const request* r;
static kiln_f32_rnn_weights weights[2];
static kiln_rnn_run_options run;
static float *x, *h, *c, *y;
static void* layer;

static void run_lstm(void) {
  const kiln_lstm_layer_options options = {r->layout, r->direction,
                                           .cell = {.gate = r->gate,
                                                    .candidate = r->candidate,
                                                    .cell = r->cell,
                                                    .gate_clip = r->gate_clip,
                                                    .hard_sigmoid_slope = r->slope}};
  size_t size = 0;
  require(kiln_f32_lstm_layer_size(r->inputs, r->hidden, &options, &size));
  layer = allocate(size);
  require(kiln_f32_lstm_layer_pack(r->inputs, r->hidden, weights, layer, size, &options));
  require(kiln_f32_lstm_layer_run(layer, r->steps, r->batch, x, h, c, y, &run));
}

static void run_gru(void) {
  const kiln_gru_layer_options options = {r->layout, r->direction,
                                          .cell = {.form = r->form,
                                                   .gate = r->gate,
                                                   .candidate = r->candidate,
                                                   .gate_clip = r->gate_clip,
                                                   .hard_sigmoid_slope = r->slope}};
  size_t size = 0;
  require(kiln_f32_gru_layer_size(r->inputs, r->hidden, &options, &size));
  layer = allocate(size);
  require(kiln_f32_gru_layer_pack(r->inputs, r->hidden, weights, layer, size, &options));
  require(kiln_f32_gru_layer_run(layer, r->steps, r->batch, x, h, y, &run));
}

int main(void) {
  r = receive(sizeof(request));
  run.flags = r->run_flags;
  run.lengths = receive(r->batch * sizeof(size_t));
  const size_t directions = r->direction == KILN_RNN_BIDIRECTIONAL ? 2 : 1;
  for (size_t d = 0; d < directions; d++) {
    weights[d].input = receive_array();
    weights[d].recurrent = receive_array();
    weights[d].bias = receive_array();
    weights[d].recurrent_bias = receive_array();
    weights[d].peephole = receive_array();
  }
  x = receive_array();
  h = receive_array();
  c = receive_array();
  const size_t state = directions * r->batch * r->hidden;
  y = allocate(r->steps * state * sizeof(float));
  (r->is_lstm ? run_lstm : run_gru)();
  fwrite(y, sizeof(float), r->steps * state, stdout);
  fwrite(h, sizeof(float), state, stdout);
  fwrite(c, sizeof(float), state, stdout);
  return 0;
}
