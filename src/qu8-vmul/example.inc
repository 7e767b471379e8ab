kiln_qu8_vmul_params params;
kiln_qu8_vmul_params_init(&params, 128, 128, 100, 0.5f, 0, 255, KILN_ROUND_FP32);
const uint8_t a[] = {130, 129, 255}, b[] = {132, 133, 0};
uint8_t y[3];
kiln_qu8_vmul(3, a, b, y, &params);
// y: 104, 102, 0
