// Fill it with kiln_qs8_quantize_params_init. It suits every variant on every ISA.
typedef struct kiln_qs8_quantize_params {
  float private_scale;
  float private_reciprocal_high;
  float private_reciprocal_low;
  int32_t private_divides;
  int8_t private_zero_point;
  uint8_t private_reserved[47];
} kiln_qs8_quantize_params;

// `scale` is any finite number above zero.
KILN_API kiln_status kiln_qs8_quantize_params_init(kiln_qs8_quantize_params* params, float scale,
                                                   int8_t zero_point);
