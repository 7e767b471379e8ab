#include "../../include/kiln.h"

// Each pixel is its number plus its channel's, so a window's last tap is its largest, and its mean
// is at its centre.
const char* kiln_f32_pool2d_selftest(void) {
  enum { kChannels = 83, kWidth = 11, kOutputs = kWidth / 2 };
  static float x[2 * kWidth * kChannels], largest[kOutputs * kChannels], mean[kOutputs * kChannels];
  const kiln_pool2d_shape shape = {kChannels, {2, 2}, {2, 2}, {0}, {0}, {0}};
  for (int pixel = 0; pixel < 2 * kWidth; pixel++) {
    for (int c = 0; c < kChannels; c++) x[pixel * kChannels + c] = (float)(pixel + c - 50);
  }
  kiln_status status = kiln_f32_max_pool2d(&shape, 1, 2, kWidth, x, largest, NULL);
  if (status == KILN_OK) status = kiln_f32_average_pool2d(&shape, 1, 2, kWidth, x, mean, NULL);
  if (status != KILN_OK) return kiln_status_string(status);
  for (int i = 0; i < kOutputs * kChannels; i++) {
    const float first = x[i / kChannels * 2 * kChannels + i % kChannels];
    if (largest[i] != first + kWidth + 1) return "a maximum is wrong";
    if (mean[i] != first + 0.5f * (kWidth + 1)) return "a mean is wrong";
  }
  return NULL;
}
