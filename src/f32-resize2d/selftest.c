#include "../../include/kiln.h"

// A ramp stays one, at half the slope.
const char* kiln_f32_resize2d_selftest(void) {
  enum { kChannels = 19, kSide = 3, kSize = 5 };
  static float x[kSide * kSide * kChannels], y[kSize * kSize * kChannels];
  const kiln_resize2d_shape shape = {
      kChannels, {kSize, kSize}, KILN_RESIZE_LINEAR, KILN_GRID_ALIGN_CORNERS, {0, 0}, {0}};
  for (int i = 0; i < kSide * kSide * kChannels; i++) x[i] = (float)(2 * i);
  const kiln_status status = kiln_f32_resize2d(&shape, 1, kSide, kSide, x, y, NULL);
  if (status != KILN_OK) return kiln_status_string(status);
  for (int i = 0; i < kSize * kSize * kChannels; i++) {
    const int pixel = i / kChannels,
              ramp = (pixel / kSize * kSide + pixel % kSize) * kChannels + i % kChannels * 2;
    if (y[i] != (float)ramp) return "a blend is wrong";
  }
  return NULL;
}
