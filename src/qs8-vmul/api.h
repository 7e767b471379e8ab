// Fill it with kiln_qs8_vmul_params_init. It suits every variant on every ISA.
typedef struct kiln_qs8_vmul_params {
  float private_scale;
  int32_t private_multiplier;
  int32_t private_shift;
  int8_t private_a_zero_point;
  int8_t private_b_zero_point;
  int8_t private_y_zero_point;
  int8_t private_y_min;
  int8_t private_y_max;
  uint8_t private_rounding;
  uint8_t private_reserved[46];
} kiln_qs8_vmul_params;

// `scale` is a_scale * b_scale / y_scale: any finite number above zero.
KILN_API kiln_status kiln_qs8_vmul_params_init(kiln_qs8_vmul_params* params, int8_t a_zero_point,
                                               int8_t b_zero_point, int8_t y_zero_point,
                                               float scale, int8_t y_min, int8_t y_max,
                                               kiln_rounding rounding);

// kiln_qu8_vmul for signed bytes, with the same two roundings.
KILN_API void kiln_qs8_vmul(size_t n, const int8_t* a, const int8_t* b, int8_t* y,
                            const kiln_qs8_vmul_params* params);
