const float x[] = {0, 1, -100, INFINITY};
float y[4];
kiln_f32_vcos(4, x, y);
// y: 1, 0.54030, 0.86232, nan
