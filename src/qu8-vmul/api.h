// Fill it with kiln_qu8_vmul_params_init. It suits every variant on every ISA.
typedef struct kiln_qu8_vmul_params {
  float private_scale;
  int32_t private_multiplier;
  int32_t private_shift;
  uint8_t private_a_zero_point;
  uint8_t private_b_zero_point;
  uint8_t private_y_zero_point;
  uint8_t private_y_min;
  uint8_t private_y_max;
  uint8_t private_rounding;
  uint8_t private_reserved[46];
} kiln_qu8_vmul_params;

// `scale` is a_scale * b_scale / y_scale: any finite number above zero.
KILN_API kiln_status kiln_qu8_vmul_params_init(kiln_qu8_vmul_params* params, uint8_t a_zero_point,
                                               uint8_t b_zero_point, uint8_t y_zero_point,
                                               float scale, uint8_t y_min, uint8_t y_max,
                                               kiln_rounding rounding);

// With p = (a - a_zero_point) * (b - b_zero_point):
// y = clamp(round(p * scale) + y_zero_point, y_min, y_max). The same bytes on every CPU.
KILN_API void kiln_qu8_vmul(size_t n, const uint8_t* a, const uint8_t* b, uint8_t* y,
                            const kiln_qu8_vmul_params* params);
