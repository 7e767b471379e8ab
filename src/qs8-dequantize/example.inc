kiln_qs8_dequantize_params params;
kiln_qs8_dequantize_params_init(&params, 0.5f, 0);
const int8_t x[] = {0, 2, -2, 127};
float y[4];
kiln_qs8_dequantize(4, x, y, &params);
// y: 0, 1, -1, 63.5
