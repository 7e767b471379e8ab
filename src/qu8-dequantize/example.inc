kiln_qu8_dequantize_params params;
kiln_qu8_dequantize_params_init(&params, 0.5f, 128);
const uint8_t x[] = {128, 130, 126, 255};
float y[4];
kiln_qu8_dequantize(4, x, y, &params);
// y: 0, 1, -1, 63.5
