#include "../runtime/scales.h"

kiln_status kiln_qs8_vmul_params_init(kiln_qs8_vmul_params* params, int8_t a_zero_point,
                                      int8_t b_zero_point, int8_t y_zero_point, float scale,
                                      int8_t y_min, int8_t y_max, kiln_rounding rounding) {
  if (params == NULL) return KILN_ERROR_NULL_POINTER;
  kiln_output_scale output;
  const kiln_status status = kiln_output_scale_init(&output, scale, y_min, y_max, rounding);
  if (status != KILN_OK) return status;
  const kiln_qs8_vmul_params filled = {output.scale,
                                       output.multiplier,
                                       output.shift,
                                       a_zero_point,
                                       b_zero_point,
                                       y_zero_point,
                                       y_min,
                                       y_max,
                                       (uint8_t)rounding,
                                       {0}};
  *params = filled;
  return KILN_OK;
}
