#include <string.h>

#include "../../include/kiln.h"

enum { kiln_conv2d_channels = 18, kiln_conv2d_side = 7 };

// Small integers, whose sums are exact in any order, even by Winograd's method.
static float kiln_conv2d_value(size_t index) { return (float)((int)(index * 7 % 19) - 9); }

static const char* kiln_conv2d_try(size_t groups, uint32_t flags) {
  enum { kC = kiln_conv2d_channels, kSide = kiln_conv2d_side };
  static float weights[kC * kC * 9], x[kSide * kSide * kC], y[kSide * kSide * kC];
  static float packed[32768], workspace[65536];
  const size_t inputs = kC / groups;
  const kiln_conv2d_shape shape = {kC, kC, groups, {3, 3}, {0}, {0}, {1, 1, 1, 1}, {0}, {0}};
  kiln_conv_options options;
  memset(&options, 0, sizeof(options));
  options.flags = flags;
  options.workspace = workspace;
  options.workspace_size = sizeof(workspace);
  for (size_t i = 0; i < sizeof(weights) / sizeof(float); i++) weights[i] = kiln_conv2d_value(i);
  for (size_t i = 0; i < sizeof(x) / sizeof(float); i++) x[i] = kiln_conv2d_value(i + i / 5);
  kiln_status status = kiln_f32_conv2d_pack(&shape, weights, x, packed, sizeof(packed), &options);
  if (status == KILN_OK) status = kiln_f32_conv2d(1, kSide, kSide, x, packed, y, &options);
  if (status != KILN_OK) return kiln_status_string(status);
  for (size_t at = 0; at < sizeof(y) / sizeof(float); at++) {
    const size_t channel = at % kC;
    float sum = x[channel];
    for (size_t term = 0; term < inputs * 9; term++) {
      const size_t row = at / kC / kSide + term % 9 / 3 - 1,
                   column = at / kC % kSide + term % 3 - 1;
      if (row >= kSide || column >= kSide) continue;
      const size_t input = channel - channel % inputs + term / 9;
      sum += weights[channel * inputs * 9 + term] * x[(row * kSide + column) * kC + input];
    }
    if (y[at] != sum) return "a convolution differs from the plain loop";
  }
  return NULL;
}

// By products, by Winograd's method, and depthwise.
const char* kiln_f32_conv2d_selftest(void) {
  const char* fault = kiln_conv2d_try(2, 0);
  if (fault == NULL) fault = kiln_conv2d_try(1, KILN_FAST);
  return fault != NULL ? fault : kiln_conv2d_try(kiln_conv2d_channels, 0);
}
