kiln_qu8_vadd_params params;
kiln_qu8_vadd_params_init(&params, 128, 0, 10, 0.5f, 0.25f, 1, 0, 255);
const uint8_t a[] = {132, 120, 0}, b[] = {8, 4, 0};
uint8_t y[3];
kiln_qu8_vadd(3, a, b, y, &params);
// y: 14, 7, 0
