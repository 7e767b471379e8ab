#include "../../include/kiln.h"

// Each pixel is twice its number plus its channel's, so a window's last tap is its largest, and its
// mean is at its centre.
const char* kiln_i8_pool2d_selftest(void) {
  enum { kChannels = 83, kWidth = 11, kOutputs = kWidth / 2 };
  static int8_t x[2 * kWidth * kChannels], largest[kOutputs * kChannels],
      mean[kOutputs * kChannels];
  const kiln_pool2d_shape shape = {kChannels, {2, 2}, {2, 2}, {0}, {0}, {0}};
  const kiln_requantization alike = {1, 1, NULL, 0, 5, 5, 0, KILN_ROUND_FP32, {0}};
  for (int i = 0; i < 2 * kWidth * kChannels; i++)
    x[i] = (int8_t)(i / kChannels * 2 + i % kChannels - 60);
  kiln_status status = kiln_qs8_max_pool2d(&shape, 1, 2, kWidth, x, largest, NULL);
  if (status == KILN_OK)
    status = kiln_qs8_average_pool2d(&shape, 1, 2, kWidth, x, mean, &alike, NULL);
  if (status != KILN_OK) return kiln_status_string(status);
  for (int i = 0; i < kOutputs * kChannels; i++) {
    const int8_t first = x[i / kChannels * 2 * kChannels + i % kChannels];
    if (largest[i] != first + 2 * (kWidth + 1)) return "a maximum is wrong";
    if (mean[i] != first + kWidth + 1) return "a mean is wrong";
  }
  return NULL;
}
