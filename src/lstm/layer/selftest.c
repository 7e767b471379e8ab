#include <math.h>

#include "../../../include/kiln.h"

// One input and one unit, for three steps, in PyTorch's order: i, f, g, o.
const char* kiln_lstm_layer_selftest(void) {
  const float w[4] = {0.5f, -1, 2, 1};
  const float r[4] = {1, 0.25f, -0.5f, 2};
  const float bias[4] = {0.25f, 1, 0, -0.5f};
  const float x[3] = {1, -0.5f, 2};
  const kiln_f32_rnn_weights weights = {w, r, bias, NULL, NULL, {NULL, NULL, NULL}};
  static uint32_t layer[1 << 12];
  float h = 0;
  float c = 0;
  float y[3];
  kiln_status status = kiln_f32_lstm_layer_pack(1, 1, &weights, layer, sizeof(layer), NULL);
  if (status == KILN_OK) status = kiln_f32_lstm_layer_run(layer, 3, 1, x, &h, &c, y, NULL);
  if (status != KILN_OK) return kiln_status_string(status);

  double true_h = 0;
  double true_c = 0;
  for (int t = 0; t < 3; t++) {
    double z[4];
    for (int gate = 0; gate < 4; gate++) z[gate] = w[gate] * x[t] + r[gate] * true_h + bias[gate];
    true_c = true_c / (1 + exp(-z[1])) + tanh(z[2]) / (1 + exp(-z[0]));
    true_h = tanh(true_c) / (1 + exp(-z[3]));
    if (!(fabs(y[t] - true_h) <= 1e-5)) return "a step gives the wrong h";
  }
  return NULL;
}
