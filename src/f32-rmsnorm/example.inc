const float x[] = {1, -1, 3, 5};  // The mean square is 9.
const float weight[] = {1, 1, 2, 0.3f};
float y[4];
kiln_f32_rmsnorm(4, x, weight, 1e-6f, y);
// y: 0.3333, -0.3333, 2, 0.5
