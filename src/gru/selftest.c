#include <math.h>

#include "../../include/kiln.h"

const char* kiln_gru_selftest(void) {
  const float x_gates[3] = {1, -2, 0.5f};  // r, z, n
  const float h_gates[3] = {0.5f, 1, -1.5f};
  const float h_prev = 0.25f;
  const double r = 1 / (1 + exp(-1.5));
  const double z = 1 / (1 + exp(1));
  const double expected = (1 - z) * tanh(0.5 - 1.5 * r) + z * h_prev;
  float h = 0;
  if (kiln_f32_gru_cell(1, x_gates, h_gates, &h_prev, &h, NULL) != KILN_OK) return "it was refused";
  return fabs(h - expected) <= 2e-6 ? NULL : "the cell gives the wrong h";
}
