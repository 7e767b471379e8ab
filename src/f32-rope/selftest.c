#include <math.h>

#include "../../include/kiln.h"

// At this position, an angle in f32 would be off by 2.6e-3.
const char* kiln_f32_rope_selftest(void) {
  float x[128] = {1, 0, 1, 0};
  const kiln_status status = kiln_f32_rope(1, 1, 128, 131071, x, 128, x, 128, NULL);
  if (status != KILN_OK) return kiln_status_string(status);
  return fabsf(x[2] + 0.978271f) + fabsf(x[3] + 0.207331f) < 2e-6f ? NULL : "a pair turned wrongly";
}
