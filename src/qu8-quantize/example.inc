kiln_qu8_quantize_params params;
kiln_qu8_quantize_params_init(&params, 0.5f, 128);
const float x[] = {0, 1, -1.25f, 100};
uint8_t y[4];
kiln_qu8_quantize(4, x, y, &params);
// y: 128, 130, 126, 255
