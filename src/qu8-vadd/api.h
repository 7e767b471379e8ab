// Fill it with kiln_qu8_vadd_params_init. It suits every variant on every ISA.
typedef struct kiln_qu8_vadd_params {
  int32_t private_a_multiplier;
  int32_t private_b_multiplier;
  int32_t private_bias;
  int32_t private_shift;
  uint8_t private_y_zero_point;
  uint8_t private_y_min;
  uint8_t private_y_max;
  uint8_t private_reserved[45];
} kiln_qu8_vadd_params;

// Scales are finite and above zero. The ratios a_scale / y_scale and b_scale / y_scale, taken in
// double, are at most 8192. The shift s is the largest, up to 21, at which both ratios times 2^s
// are at most 2^21. The multipliers are those products, rounded to nearest with ties up.
KILN_API kiln_status kiln_qu8_vadd_params_init(kiln_qu8_vadd_params* params, uint8_t a_zero_point,
                                               uint8_t b_zero_point, uint8_t y_zero_point,
                                               float a_scale, float b_scale, float y_scale,
                                               uint8_t y_min, uint8_t y_max);
