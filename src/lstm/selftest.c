#include <math.h>
#include <string.h>

#include "../../include/kiln.h"

const char* kiln_lstm_selftest(void) {
  const float gates[4] = {1, 2, -1, 0.5f};
  const float c_prev = 0.25f;
  const kiln_gate_order orders[3] = {KILN_GATES_GIFO, KILN_GATES_IFGO, KILN_GATES_IOFG};
  const float expected[3] = {0.390881f, -0.201934f, 0.338472f};
  kiln_lstm_options options;
  memset(&options, 0, sizeof(options));
  float c = 0;
  float h = 0;
  for (int i = 0; i < 3; i++) {
    options.order = orders[i];
    if (kiln_f32_lstm_cell(1, gates, &c_prev, NULL, &c, &h, &options) != KILN_OK ||
        !(fabsf(h - expected[i]) <= 2e-6f)) {
      return "the fused cell gives the wrong h";
    }
  }
  // With i, f, g, o = 1, 2, -1, 0.5: c = 2 * 0.25 + 1 * -1, and h = 0.5 * c.
  options.order = KILN_GATES_IFGO;
  options.gate = options.candidate = options.cell = KILN_ACT_IDENTITY;
  const kiln_status status = kiln_f32_lstm_cell(1, gates, &c_prev, NULL, &c, &h, &options);
  return status == KILN_OK && c == -0.5f && h == -0.25f ? NULL : "the composed cell is wrong";
}
