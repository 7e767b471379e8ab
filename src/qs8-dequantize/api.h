// Fill it with kiln_qs8_dequantize_params_init. It suits every variant on every ISA.
typedef struct kiln_qs8_dequantize_params {
  float private_scale;
  int8_t private_zero_point;
  uint8_t private_reserved[59];
} kiln_qs8_dequantize_params;

// `scale` is any finite number above zero.
KILN_API kiln_status kiln_qs8_dequantize_params_init(kiln_qs8_dequantize_params* params,
                                                     float scale, int8_t zero_point);
