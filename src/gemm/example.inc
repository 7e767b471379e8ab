const size_t x_dims[] = {3, 4, 2, 9}, y_dims[] = {3, 6, 5};
const kiln_tensor_gemm_shape shape = {4, x_dims, 2, 3, y_dims, 2};
size_t sizes[3];
kiln_tensor_gemm_flatten(&shape, &sizes[0], &sizes[1], &sizes[2]);
// sizes: 12, 5, 18
