#include <string.h>

#include "../../include/kiln.h"

enum { kiln_i8_conv2d_channels = 32, kiln_i8_conv2d_side = 6 };

// The sums are divided by 1,024, with ties up.
static const char* kiln_i8_conv2d_try(size_t groups) {
  enum { kC = kiln_i8_conv2d_channels, kSide = kiln_i8_conv2d_side };
  static int8_t weights[kC * kC * 9];
  static uint8_t x[kSide * kSide * kC], y[kSide * kSide * kC];
  static int32_t packed[4096], workspace[20480];
  const size_t inputs = kC / groups;
  const kiln_conv2d_shape shape = {kC, kC, groups, {3, 3}, {0}, {0}, {1, 1, 1, 1}, {0}, {0}};
  const float scale = 1;
  const kiln_requantization quantization = {1, 1024, &scale, 1, 100, 128, 3, KILN_ROUND_RNDNU, {0}};
  kiln_conv_options options;
  memset(&options, 0, sizeof(options));
  options.workspace = workspace;
  options.workspace_size = sizeof(workspace);
  for (size_t i = 0; i < sizeof(weights); i++) weights[i] = (int8_t)((int)(i * 71 % 255) - 127);
  for (size_t i = 0; i < sizeof(x); i++) x[i] = (uint8_t)(i * 29 + i / 5);
  kiln_status status =
      kiln_u8s8_conv2d_pack(&shape, weights, NULL, &quantization, packed, sizeof(packed), &options);
  if (status == KILN_OK) status = kiln_u8s8_conv2d(1, kSide, kSide, x, packed, y, &options);
  if (status != KILN_OK) return kiln_status_string(status);
  for (size_t at = 0; at < sizeof(y); at++) {
    const size_t channel = at % kC;
    int32_t sum = 128 * 1024 + 512;
    for (size_t term = 0; term < inputs * 9; term++) {
      const size_t row = at / kC / kSide + term % 9 / 3 - 1,
                   column = at / kC % kSide + term % 3 - 1;
      if (row >= kSide || column >= kSide) continue;
      const size_t input = channel - channel % inputs + term / 9;
      sum += (weights[channel * inputs * 9 + term] - 3) *
             (x[(row * kSide + column) * kC + input] - 100);
    }
    if (y[at] != (sum < 0 ? 0 : sum / 1024 > 255 ? 255 : sum / 1024)) {
      return "a convolution differs from the plain loop";
    }
  }
  return NULL;
}

// By Winograd's method where that pays, by products, and depthwise.
const char* kiln_i8_conv2d_selftest(void) {
  const char* fault = kiln_i8_conv2d_try(1);
  if (fault == NULL) fault = kiln_i8_conv2d_try(2);
  return fault != NULL ? fault : kiln_i8_conv2d_try(kiln_i8_conv2d_channels);
}
