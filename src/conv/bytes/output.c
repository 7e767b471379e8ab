#include "output.h"

#include "../../runtime/scales.h"

// From a ratio of 2^9 on, every sum but zero saturates. Below 2^-32, every sum rounds to zero.
#define KILN_I8_MOST_EXPONENT 10
#define KILN_I8_LEAST_EXPONENT (-31)

kiln_status kiln_i8_check_images(const kiln_requantization* given, int is_signed) {
  if (given == NULL) return KILN_ERROR_NULL_POINTER;
  KILN_TRY(KILN_CHECK_FLAGS(0, 0, given->reserved));
  if (!kiln_is_scale(given->x_scale) || !kiln_is_scale(given->y_scale)) {
    return KILN_ERROR_INVALID_SCALE;
  }
  if (given->rounding < KILN_ROUND_FP32 || given->rounding > KILN_ROUND_TFLITE) {
    return KILN_ERROR_INVALID_ARGUMENT;
  }
  return kiln_i8_holds(is_signed, given->x_zero_point) &&
                 kiln_i8_holds(is_signed, given->y_zero_point)
             ? KILN_OK
             : KILN_ERROR_INVALID_ARGUMENT;
}

kiln_i8_ratio kiln_i8_ratio_of(double ratio, int rounds_twice) {
  uint64_t bits;
  KILN_MEMCPY(&bits, &ratio, sizeof(bits));
  // A carry out of the fraction goes into the exponent.
  bits += UINT64_C(1) << 21;
  const kiln_i8_ratio rounded = {(int32_t)(bits >> 22 & 0x3FFFFFFF) | 0x40000000,
                                 (int32_t)(bits >> 52) - 1022, rounds_twice};
  return rounded;
}

void kiln_i8_set_ratio(int32_t* terms, size_t width, kiln_i8_ratio ratio) {
  int32_t exponent = ratio.exponent;
  if (exponent > KILN_I8_MOST_EXPONENT) exponent = KILN_I8_MOST_EXPONENT;
  if (exponent < KILN_I8_LEAST_EXPONENT) exponent = KILN_I8_LEAST_EXPONENT;
  // Beyond the floor, a sum saturates. Within it, no step overflows.
  const int32_t floor_bits = KILN_I8_MOST_EXPONENT + 1 - exponent;
  terms[KILN_I8_SCALE * width] = (int32_t)kiln_bits_of(1);
  terms[KILN_I8_FLOOR * width] = floor_bits < 31 ? -(INT32_C(1) << floor_bits) : INT32_MIN;
  terms[KILN_I8_FACTOR * width] = exponent > ratio.exponent ? 0 : ratio.factor;
  // From 1/2 on there is only one rounding, for which the product keeps one more bit.
  terms[KILN_I8_GAIN * width] = exponent < 0 ? 1 : INT32_C(2) << exponent;
  terms[KILN_I8_TWICE * width] = exponent < 0 && ratio.rounds_twice;
  terms[KILN_I8_SHIFT * width] = exponent < 0 ? -exponent - 1 : 0;
}

void kiln_i8_set_scale(int32_t* terms, size_t width, float scale, kiln_rounding rounding) {
  if (scale < 1e-10f) scale = 1e-10f;
  if (scale > 512) scale = 512;
  if (rounding == KILN_ROUND_FP32) {
    terms[KILN_I8_SCALE * width] = (int32_t)kiln_bits_of(scale);
  } else {
    kiln_i8_set_ratio(terms, width, kiln_i8_ratio_of((double)scale, 0));
  }
}
