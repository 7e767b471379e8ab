float x[2][3] = {{1, 2, 3}, {10, 30, 20}};
const float bias[] = {0, 0, 10};
for (int row = 0; row < 2; row++) kiln_f32_layernorm(3, x[row], NULL, bias, 1e-5f, x[row]);
// x[0]: -1.2247, 0, 11.2247
// x[1]: -1.2247, 1.2247, 10
