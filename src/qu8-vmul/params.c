#include "../runtime/compiler.h"

kiln_status kiln_qu8_vmul_params_init(kiln_qu8_vmul_params* params, uint8_t a_zero_point,
                                      uint8_t b_zero_point, uint8_t y_zero_point, float scale,
                                      uint8_t y_min, uint8_t y_max, kiln_rounding rounding) {
  // The checks read the bits, because a CPU in flush-to-zero mode takes subnormals for zero.
  uint32_t bits = 0;
  KILN_MEMCPY(&bits, &scale, sizeof(bits));
  if (params == NULL) return KILN_ERROR_NULL_POINTER;
  if (bits == 0 || bits >= UINT32_C(0x7F800000)) return KILN_ERROR_INVALID_SCALE;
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
  KILN_MEMCPY(&bits, &scale, sizeof(bits));

  // scale = multiplier / 2^(14 + shift): the kernels drop 14 bits before they round.
  const int32_t multiplier = (int32_t)(bits & UINT32_C(0x7FFFFF)) | INT32_C(0x800000);
  const int32_t shift = (127 + 23 - 14) - (int32_t)(bits >> 23);
  const kiln_qu8_vmul_params filled = {
      scale,        multiplier, shift, a_zero_point,      b_zero_point,
      y_zero_point, y_min,      y_max, (uint8_t)rounding, {0}};
  *params = filled;
  return KILN_OK;
}
