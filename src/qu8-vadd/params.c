#include "../runtime/scales.h"

kiln_status kiln_qu8_vadd_params_init(kiln_qu8_vadd_params* params, uint8_t a_zero_point,
                                      uint8_t b_zero_point, uint8_t y_zero_point, float a_scale,
                                      float b_scale, float y_scale, uint8_t y_min, uint8_t y_max) {
  if (params == NULL) return KILN_ERROR_NULL_POINTER;
  if (!kiln_is_scale(a_scale) || !kiln_is_scale(b_scale) || !kiln_is_scale(y_scale)) {
    return KILN_ERROR_INVALID_SCALE;
  }
  const double a_ratio = (double)a_scale / (double)y_scale;
  const double b_ratio = (double)b_scale / (double)y_scale;
  // Each multiplier is off by up to 1/2, so the sum by up to 255 / 2^shift: a shift of 8 is needed.
  if (!(a_ratio <= 8192 && b_ratio <= 8192)) return KILN_ERROR_SCALE_RATIO;
  if (y_min > y_max) return KILN_ERROR_INVALID_RANGE;

  const int32_t largest = INT32_C(1) << 21;
  int32_t shift = 21;
  while ((a_ratio > b_ratio ? a_ratio : b_ratio) * (INT32_C(1) << shift) > largest) shift--;
  // Twice the product, rounded down, tells on which side of a tie it is.
  const int32_t a_multiplier = ((int32_t)(a_ratio * (INT32_C(2) << shift)) + 1) / 2;
  const int32_t b_multiplier = ((int32_t)(b_ratio * (INT32_C(2) << shift)) + 1) / 2;
  const int32_t bias =
      (INT32_C(1) << (shift - 1)) - a_zero_point * a_multiplier - b_zero_point * b_multiplier;
  const kiln_qu8_vadd_params filled = {a_multiplier, b_multiplier, bias,  shift,
                                       y_zero_point, y_min,        y_max, {0}};
  *params = filled;
  return KILN_OK;
}
