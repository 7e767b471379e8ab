kiln_qs8_vmul_params params;
kiln_qs8_vmul_params_init(&params, 0, 0, 0, 0.5f, -128, 127, KILN_ROUND_RNDNU);
const int8_t a[] = {2, 1, 127}, b[] = {4, 5, -128};
int8_t y[3];
kiln_qs8_vmul(3, a, b, y, &params);
// y: 4, 3, -128
