// Checks a layer's quantization, and works out what its kernel needs to make bytes.
#ifndef KILN_CONV_BYTES_OUTPUT_H_
#define KILN_CONV_BYTES_OUTPUT_H_

#include "../../runtime/checks.h"
#include "kernel.h"

// factor * 2^(exponent - 31), with the factor in [2^30, 2^31).
typedef struct kiln_i8_ratio {
  int32_t factor, exponent;
  int rounds_twice;
} kiln_i8_ratio;

KILN_INLINE int32_t kiln_i8_lowest(int is_signed) { return is_signed ? -128 : 0; }

KILN_INLINE int kiln_i8_holds(int is_signed, int32_t value) {
  return value >= kiln_i8_lowest(is_signed) && value <= kiln_i8_lowest(is_signed) + 255;
}

// All but the weights' fields.
KILN_INTERNAL kiln_status kiln_i8_check_images(const kiln_requantization* given, int is_signed);

// `ratio` is finite and above zero. It is rounded to nearest.
KILN_INTERNAL kiln_i8_ratio kiln_i8_ratio_of(double ratio, int rounds_twice);

// These set a channel's terms, but for its bias. `terms` points to that, in a panel of `width`.
KILN_INTERNAL void kiln_i8_set_ratio(int32_t* terms, size_t width, kiln_i8_ratio ratio);
// For KILN_ROUND_FP32 or _RNDNU. `scale` may have overflowed or vanished.
KILN_INTERNAL void kiln_i8_set_scale(int32_t* terms, size_t width, float scale,
                                     kiln_rounding rounding);

KILN_INLINE kiln_i8_output kiln_i8_output_between(const int32_t* terms, kiln_rounding rounding,
                                                  int32_t zero_point, int32_t low, int32_t high) {
  const kiln_i8_output output = {terms, rounding != KILN_ROUND_FP32, (float)(high - zero_point),
                                 zero_point - low, low};
  return output;
}

#endif  // KILN_CONV_BYTES_OUTPUT_H_
