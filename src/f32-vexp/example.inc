const float x[] = {0, 1, -100, 100};
float y[4];
kiln_f32_vexp(4, x, y);
// y: 1, 2.71828, 0, inf
