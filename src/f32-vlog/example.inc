const float x[] = {1, 10, 0, -1};
float y[4];
kiln_f32_vlog(4, x, y);
// y: 0, 2.30259, -inf, nan
