#include <math.h>

#include "../../../include/kiln.h"

const char* kiln_f64_lstm_selftest(void) {
  const double gates[4] = {1, 2, -1, 0.5};  // g, i, f, o
  const double c_prev = 0.25;
  const double expected_c = c_prev / (1 + exp(1)) + tanh(1) / (1 + exp(-2));
  const double expected_h = tanh(expected_c) / (1 + exp(-0.5));
  double c = 0;
  double h = 0;
  if (kiln_f64_lstm_cell(1, gates, &c_prev, NULL, &c, &h, NULL) != KILN_OK) return "it was refused";
  return fabs(c - expected_c) + fabs(h - expected_h) <= 4e-15 ? NULL : "the cell is wrong";
}
