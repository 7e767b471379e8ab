#include "../../include/kiln.h"

const char* kiln_gemm_selftest(void) {
  const size_t x_dims[3] = {2, 3, 4};
  const size_t y_dims[3] = {4, 5, 7};
  const kiln_tensor_gemm_shape shape = {3, x_dims, 2, 3, y_dims, 1};
  size_t m = 0;
  size_t n = 0;
  size_t k = 0;
  const kiln_status status = kiln_tensor_gemm_flatten(&shape, &m, &n, &k);
  return status == KILN_OK && m == 6 && n == 35 && k == 4 ? NULL : "tensors are flattened wrongly";
}
