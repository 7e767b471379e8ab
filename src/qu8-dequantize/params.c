#include "../runtime/scales.h"

kiln_status kiln_qu8_dequantize_params_init(kiln_qu8_dequantize_params* params, float scale,
                                            uint8_t zero_point) {
  if (params == NULL) return KILN_ERROR_NULL_POINTER;
  if (!kiln_is_scale(scale)) return KILN_ERROR_INVALID_SCALE;
  const kiln_qu8_dequantize_params filled = {scale, zero_point, {0}};
  *params = filled;
  return KILN_OK;
}
