#include <math.h>

#include "../../../include/kiln.h"

// One input and one unit, for three steps, in PyTorch's order: r, z, n.
const char* kiln_gru_layer_selftest(void) {
  const float w[3] = {0.5f, -1, 2};
  const float r[3] = {1, 0.25f, -1.5f};
  const float bias[3] = {0.25f, 1, -0.5f};
  const float x[3] = {1, -0.5f, 2};
  const kiln_f32_rnn_weights weights = {w, r, bias, NULL, NULL, {NULL, NULL, NULL}};
  static uint32_t layer[1 << 12];
  float h = 0;
  float y[3];
  kiln_status status = kiln_f32_gru_layer_pack(1, 1, &weights, layer, sizeof(layer), NULL);
  if (status == KILN_OK) status = kiln_f32_gru_layer_run(layer, 3, 1, x, &h, y, NULL);
  if (status != KILN_OK) return kiln_status_string(status);

  double true_h = 0;
  for (int t = 0; t < 3; t++) {
    const double reset = 1 / (1 + exp(-(w[0] * x[t] + r[0] * true_h + bias[0])));
    const double update = 1 / (1 + exp(-(w[1] * x[t] + r[1] * true_h + bias[1])));
    true_h = (1 - update) * tanh(w[2] * x[t] + bias[2] + reset * r[2] * true_h) + update * true_h;
    if (!(fabs(y[t] - true_h) <= 1e-5)) return "a step gives the wrong h";
  }
  return NULL;
}
