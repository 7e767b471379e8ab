#include "examples/amp/lstm.h"

#include <string.h>

#include "examples/amp/fail.h"

typedef struct lstm_layer {
  void* packed;
  float *state, *first_state;  // h, then c.
  float* y;                    // [AMP_BLOCK, hidden]
} lstm_layer;

typedef struct lstm {
  amp_model model;
  lstm_config config;
  lstm_layer* layers;
  float* head;  // [hidden], then its bias.
  // With a workspace, a run of any size never allocates.
  kiln_rnn_run_options options;
} lstm;

static void process(amp_model* model, size_t samples, const float* in, float* out) {
  const lstm* net = (const lstm*)model;
  const size_t hidden = net->config.hidden;
  const float* x = in;
  for (size_t i = 0; i < net->config.layers; i++) {
    const lstm_layer* layer = &net->layers[i];
    check(kiln_f32_lstm_layer_run(layer->packed, samples, 1, x, layer->state, layer->state + hidden,
                                  layer->y, &net->options));
    x = layer->y;
  }
  const kiln_f32_gemm_options options = {.bias = net->head + hidden};
  check(kiln_f32_gemm(samples, 1, hidden, x, hidden, net->head, 1, out, 1, &options));
}

static void reset(amp_model* model) {
  const lstm* net = (const lstm*)model;
  for (size_t i = 0; i < net->config.layers; i++) {
    const lstm_layer* layer = &net->layers[i];
    memcpy(layer->state, layer->first_state, 2 * net->config.hidden * sizeof(float));
  }
}

static float* keep(amp_model* model, const float** weights, size_t count) {
  float* copy = amp_allocate(model, count, sizeof(float));
  return memcpy(copy, amp_take(weights, count), count * sizeof(float));
}

static lstm_layer load_layer(amp_model* model, size_t inputs, size_t hidden,
                             const float** weights) {
  // NAM joins each row of the input's matrix to that of the recurrent one.
  float* input = allocate(4 * hidden, inputs * sizeof(float));
  float* recurrent = allocate(4 * hidden, hidden * sizeof(float));
  for (size_t row = 0; row < 4 * hidden; row++) {
    memcpy(input + row * inputs, amp_take(weights, inputs), inputs * sizeof(float));
    memcpy(recurrent + row * hidden, amp_take(weights, hidden), hidden * sizeof(float));
  }
  const kiln_f32_rnn_weights matrices = {
      .input = input, .recurrent = recurrent, .bias = amp_take(weights, 4 * hidden)};
  lstm_layer layer;
  size_t size = 0;
  check(kiln_f32_lstm_layer_size(inputs, hidden, NULL, &size));
  layer.packed = amp_allocate(model, size, 1);
  check(kiln_f32_lstm_layer_pack(inputs, hidden, &matrices, layer.packed, size, NULL));
  free(input);
  free(recurrent);
  layer.first_state = keep(model, weights, 2 * hidden);
  layer.state = amp_allocate(model, 2 * hidden, sizeof(float));
  layer.y = amp_allocate(model, AMP_BLOCK * hidden, sizeof(float));
  return layer;
}

double lstm_weight_count(const lstm_config* config) {
  const double layers = (double)config->layers, hidden = (double)config->hidden;
  const double inputs = 1 + (layers - 1) * hidden;  // Of all layers.
  return 4 * hidden * (inputs + layers * (hidden + 1)) + layers * 2 * hidden + hidden + 1;
}

amp_model* lstm_create(const lstm_config* config, const float* weights, size_t sample_rate) {
  lstm* net = allocate(1, sizeof(lstm));
  amp_model* model = &net->model;
  *model = (amp_model){.process = process, .reset = reset, .settling_samples = sample_rate / 2};
  net->config = *config;
  net->layers = amp_allocate(model, config->layers, sizeof(lstm_layer));
  for (size_t i = 0; i < config->layers; i++) {
    size_t size = 0;
    net->layers[i] = load_layer(model, i == 0 ? 1 : config->hidden, config->hidden, &weights);
    check(kiln_f32_rnn_workspace_size(net->layers[i].packed, 1, NULL, &size));
    if (size > net->options.workspace_size) net->options.workspace_size = size;
  }
  net->options.workspace = amp_allocate(model, net->options.workspace_size, 1);
  net->head = keep(model, &weights, config->hidden + 1);
  return model;
}
