// nn.Linear with 3 inputs and 2 outputs, on a batch of 2.
const float x[] = {1, 2, 3, 4, 5, 6}, weight[] = {1, 0, -1, 1, 1, 1}, bias[] = {0.5f, 10};
const kiln_f32_gemm_options options = {.flags = KILN_GEMM_TRANSPOSE_B, .bias = bias};
float y[4];
kiln_f32_gemm(2, 2, 3, x, 3, weight, 3, y, 2, &options);
// y: -1.5, 16, -1.5, 25
