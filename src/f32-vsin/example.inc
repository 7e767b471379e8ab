const float x[] = {0, 1, -100, INFINITY};
float y[4];
kiln_f32_vsin(4, x, y);
// y: 0, 0.84147, 0.50637, nan
