#include "ends.h"

void kiln_f32_gemm_clamp(const kiln_kernel* kernel, const kiln_f32_gemm_block* whole, size_t m,
                         size_t n, float* c) {
  const kiln_f32_gemm_block block = {
      m,          n,          0,    c,          0,    c,
      0,          0,          c,    whole->ldc, NULL, KILN_GEMM_ACCUMULATE | KILN_GEMM_CLAMP,
      whole->min, whole->max, NULL, 0};
  kiln_f32_gemm_table_of(kernel)->run(&block);
}

KILN_NOINLINE void kiln_f32_gemm_start_rows(const kiln_f32_gemm_block* whole,
                                            const kiln_f32_gemm_options* options, size_t m0,
                                            size_t m, size_t n0, size_t n) {
  const int accumulates = (options->flags & KILN_GEMM_ACCUMULATE) != 0;
  for (size_t i = m0; options->row_bias != NULL && i < m0 + m; i++) {
    const float bias = options->row_bias[i], fresh = 0 + bias;
    float *c = whole->c + i * whole->ldc + n0, *end = c + n;
    // Fixed lengths let compilers use vectors.
    for (size_t left = n / 16; left != 0 && !accumulates; left--, c += 16) {
      KILN_UNROLL
      for (int j = 0; j < 16; j += 4) c[j] = c[j + 1] = c[j + 2] = c[j + 3] = fresh;
    }
    for (size_t left = (size_t)(end - c) / 4; left != 0 && accumulates; left--, c += 4) {
      for (int j = 0; j < 4; j++) c[j] += bias;
    }
    for (; c != end; c++) *c = accumulates ? *c + bias : fresh;
  }
}
