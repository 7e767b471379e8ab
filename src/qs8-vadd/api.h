// Fill it with kiln_qs8_vadd_params_init. It suits every variant on every ISA.
typedef struct kiln_qs8_vadd_params {
  int32_t private_a_multiplier;
  int32_t private_b_multiplier;
  int32_t private_bias;
  int32_t private_shift;
  int8_t private_y_zero_point;
  int8_t private_y_min;
  int8_t private_y_max;
  uint8_t private_reserved[45];
} kiln_qs8_vadd_params;

// As kiln_qu8_vadd_params_init.
KILN_API kiln_status kiln_qs8_vadd_params_init(kiln_qs8_vadd_params* params, int8_t a_zero_point,
                                               int8_t b_zero_point, int8_t y_zero_point,
                                               float a_scale, float b_scale, float y_scale,
                                               int8_t y_min, int8_t y_max);
