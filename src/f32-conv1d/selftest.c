#include <string.h>

#include "../../include/kiln.h"

enum { kiln_conv1d_channels = 18, kiln_conv1d_taps = 3, kiln_conv1d_length = 300 };

// Small integers, whose sums are exact in any order.
static float kiln_conv1d_value(size_t index) { return (float)((int)(index * 7 % 19) - 9); }

static const char* kiln_conv1d_try(size_t groups, size_t dilation, size_t block) {
  enum { kC = kiln_conv1d_channels, kTaps = kiln_conv1d_taps, kLength = kiln_conv1d_length };
  static float weights[kC * kC * kTaps], x[kC * kLength], y[kC * kLength];
  static float packed[4096], history[16384];
  const size_t inputs = kC / groups;
  kiln_conv1d_shape shape;
  memset(&shape, 0, sizeof(shape));
  shape.in_channels = shape.out_channels = kC;
  shape.groups = groups;
  shape.kernel = kTaps;
  shape.dilation = dilation;
  for (size_t i = 0; i < sizeof(weights) / sizeof(float); i++) weights[i] = kiln_conv1d_value(i);
  for (size_t i = 0; i < sizeof(x) / sizeof(float); i++) x[i] = kiln_conv1d_value(i + i / 5);
  kiln_status status = kiln_f32_conv1d_pack(&shape, weights, x, packed, sizeof(packed), NULL);
  if (status == KILN_OK) {
    status = kiln_f32_conv1d_history_reset(&shape, history, sizeof(history), NULL);
  }
  for (size_t t = 0; t < kLength && status == KILN_OK; t += block) {
    status = kiln_f32_conv1d(block, x + t, kLength, packed, history, y + t, kLength, NULL);
  }
  if (status != KILN_OK) return kiln_status_string(status);
  for (size_t at = 0; at < sizeof(y) / sizeof(float); at++) {
    const size_t channel = at / kLength, t = at % kLength;
    float sum = x[channel];
    for (size_t term = 0; term < inputs * kTaps; term++) {
      const size_t input = channel - channel % inputs + term / kTaps;
      const size_t delay = (kTaps - 1 - term % kTaps) * dilation;
      if (delay > t) continue;
      sum += weights[channel * inputs * kTaps + term] * x[input * kLength + t - delay];
    }
    if (y[at] != sum) return "a convolution differs from the plain loop";
  }
  return NULL;
}

// Time in the lanes, channels there, and a depthwise layer.
const char* kiln_f32_conv1d_selftest(void) {
  const char* fault = kiln_conv1d_try(1, 40, 75);
  if (fault == NULL) fault = kiln_conv1d_try(2, 1, 3);
  return fault != NULL ? fault : kiln_conv1d_try(kiln_conv1d_channels, 2, 20);
}
