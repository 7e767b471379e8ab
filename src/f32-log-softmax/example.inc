const float x[] = {1, 2, 3, -INFINITY};
float y[4];
kiln_f32_log_softmax(4, x, y);
// y: -2.4076, -1.4076, -0.4076, -inf
