// What the params of quantized ops have in common.
#ifndef KILN_RUNTIME_SCALES_H_
#define KILN_RUNTIME_SCALES_H_

#include "compiler.h"

KILN_INLINE uint32_t kiln_bits_of(float value) {
  uint32_t bits = 0;
  KILN_MEMCPY(&bits, &value, sizeof(bits));
  return bits;
}

// Finite and above zero. It reads the bits, because flush-to-zero mode takes subnormals for zero.
KILN_INLINE int kiln_is_scale(float scale) {
  return kiln_bits_of(scale) != 0 && kiln_bits_of(scale) < UINT32_C(0x7F800000);
}

// What the word `requantize` reads: scale = multiplier / 2^(14 + shift).
typedef struct kiln_output_scale {
  float scale;
  int32_t multiplier, shift;
} kiln_output_scale;

KILN_INLINE kiln_status kiln_output_scale_init(kiln_output_scale* filled, float scale, int y_min,
                                               int y_max, kiln_rounding rounding) {
  if (!kiln_is_scale(scale)) return KILN_ERROR_INVALID_SCALE;
  if (y_min > y_max) return KILN_ERROR_INVALID_RANGE;
  if (rounding != KILN_ROUND_FP32 && rounding != KILN_ROUND_RNDNU) {
    return KILN_ERROR_INVALID_ARGUMENT;
  }
  // At 2^-18 every product rounds to zero, and at 2^8 every one but zero saturates. Going no
  // further changes no result, and keeps the kernels' arithmetic in range.
  const float smallest = 1.0f / 262144.0f;
  const float largest = 256.0f;
  if (scale < smallest) scale = smallest;
  if (scale > largest) scale = largest;
  filled->scale = scale;
  filled->multiplier = (int32_t)(kiln_bits_of(scale) & UINT32_C(0x7FFFFF)) | INT32_C(0x800000);
  filled->shift = (127 + 23 - 14) - (int32_t)(kiln_bits_of(scale) >> 23);
  return KILN_OK;
}

// 1 / scale as high + low, for the word `fused_quotient`.
typedef struct kiln_reciprocal {
  float high, low;
  int32_t divides;  // Whether multiplying by them might round to another integer than dividing.
} kiln_reciprocal;

KILN_INLINE kiln_reciprocal kiln_reciprocal_of(float scale) {
  // x * high + x * low is within 2^-45 of x / scale. Up to 256, the f32 quotient only changes its
  // nearest integer at points whose 25 bits are 1 or -1 modulo 2^16. So x / scale is at least
  // d * 2^-49 from them, where d is how far the scale's significand is from a multiple of 2^16; at
  // such a multiple, it is 2^16. All these distances are relative.
  const uint32_t bits = kiln_bits_of(scale);
  const int near_a_multiple = (bits & 0xFFFF) != 0 && ((bits + 32) & 0xFFFF) <= 64;
  const int extreme = bits >> 23 < 127 - 64 || bits >> 23 > 127 + 64;
  kiln_reciprocal reciprocal = {0, 0, near_a_multiple || extreme};
  if (reciprocal.divides) return reciprocal;
  // With `low` above zero, an infinite x stays infinite.
  const double exact = 1.0 / (double)scale;
  const uint32_t below = kiln_bits_of((float)exact) - ((double)(float)exact >= exact);
  KILN_MEMCPY(&reciprocal.high, &below, sizeof(below));
  reciprocal.low = (float)(exact - (double)reciprocal.high);
  return reciprocal;
}

#endif  // KILN_RUNTIME_SCALES_H_
