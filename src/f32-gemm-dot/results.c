// Moves sums between C and the dot kernels, which all share this code.

#include "kernel.h"

void kiln_f32_gemm_dot_finish(const kiln_f32_gemm_dot_block* block, size_t first, size_t count,
                              kiln_f32_gemm_dot_totals* totals) {
  const int is_dense = block->c_w_step == 1 && (block->bias == NULL || block->bias_w_step == 1);
  for (size_t i = 0; i < block->m; i++) {
    float* c = block->c + i * block->c_x_step + first * block->c_w_step;
    size_t j = 0;
    // A fixed length lets compilers use a vector.
    for (; count - j >= 4 && is_dense; j += 4) {
      float sums[4] = {0, 0, 0, 0}, bias[4] = {0, 0, 0, 0};
      if (block->accumulates) KILN_MEMCPY(sums, c + j, sizeof(sums));
      if (block->bias != NULL) KILN_MEMCPY(bias, block->bias + first + j, sizeof(bias));
      for (size_t l = 0; l < 4; l++) sums[l] = (sums[l] + bias[l]) + totals[i][j + l];
      KILN_MEMCPY(c + j, sums, sizeof(sums));
    }
    for (; j < count; j++) {
      c[j * block->c_w_step] = kiln_f32_gemm_dot_origin(block, i, first + j) + totals[i][j];
    }
  }
}

void kiln_f32_gemm_dot_start(const kiln_f32_gemm_dot_block* block, size_t first, size_t count,
                             kiln_f32_gemm_dot_chains* sums) {
  for (size_t i = 0; i < block->m; i++) {
    for (size_t j = 0; j < KILN_F32_GEMM_DOT_CHAINS; j++) sums[i][j] = 0;
    if (!block->accumulates && block->bias == NULL) continue;
    for (size_t j = 0; j < count; j++) sums[i][j] = kiln_f32_gemm_dot_origin(block, i, first + j);
  }
}

void kiln_f32_gemm_dot_end(const kiln_f32_gemm_dot_block* block, size_t first, size_t count,
                           kiln_f32_gemm_dot_chains* sums) {
  for (size_t i = 0; i < block->m; i++) {
    float* c = block->c + i * block->c_x_step + first * block->c_w_step;
    if (block->c_w_step == 1 && count == KILN_F32_GEMM_DOT_CHAINS) {
      KILN_MEMCPY(c, sums[i], sizeof(sums[i]));
    } else {
      for (size_t j = 0; j < count; j++) c[j * block->c_w_step] = sums[i][j];
    }
  }
}
