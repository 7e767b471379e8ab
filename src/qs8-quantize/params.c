#include "../runtime/scales.h"

kiln_status kiln_qs8_quantize_params_init(kiln_qs8_quantize_params* params, float scale,
                                          int8_t zero_point) {
  if (params == NULL) return KILN_ERROR_NULL_POINTER;
  if (!kiln_is_scale(scale)) return KILN_ERROR_INVALID_SCALE;
  const kiln_reciprocal inverse = kiln_reciprocal_of(scale);
  const kiln_qs8_quantize_params filled = {scale,           inverse.high, inverse.low,
                                           inverse.divides, zero_point,   {0}};
  *params = filled;
  return KILN_OK;
}
