// Fill it with kiln_qu8_quantize_params_init. It suits every variant on every ISA.
typedef struct kiln_qu8_quantize_params {
  float private_scale;
  float private_reciprocal_high;
  float private_reciprocal_low;
  int32_t private_divides;
  uint8_t private_zero_point;
  uint8_t private_reserved[47];
} kiln_qu8_quantize_params;

// `scale` is any finite number above zero.
KILN_API kiln_status kiln_qu8_quantize_params_init(kiln_qu8_quantize_params* params, float scale,
                                                   uint8_t zero_point);
