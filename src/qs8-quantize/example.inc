kiln_qs8_quantize_params params;
kiln_qs8_quantize_params_init(&params, 0.5f, 0);
const float x[] = {0, 1, -1.25f, 100};
int8_t y[4];
kiln_qs8_quantize(4, x, y, &params);
// y: 0, 2, -2, 127
