kiln_qs8_vadd_params params;
kiln_qs8_vadd_params_init(&params, 0, -128, 10, 0.5f, 0.25f, 1, -128, 127);
const int8_t a[] = {4, -8, -128}, b[] = {-120, -124, -128};
int8_t y[3];
kiln_qs8_vadd(3, a, b, y, &params);
// y: 14, 7, -54
