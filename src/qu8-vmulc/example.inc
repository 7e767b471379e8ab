kiln_qu8_vmul_params params;
kiln_qu8_vmul_params_init(&params, 0, 0, 0, 0.25f, 0, 255, KILN_ROUND_FP32);
const uint8_t a[] = {2, 10, 200};
uint8_t y[3];
kiln_qu8_vmulc(3, a, 6, y, &params);
// y: 3, 15, 255
