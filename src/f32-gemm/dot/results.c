// Moves sums between C and the dot kernels, which all share this code.

#include "kernel.h"

// Sets `starts` to where the sums of row i of x start, for `count` rows of w from `first` on.
static void kiln_f32_gemm_dot_start(const kiln_f32_gemm_dot_block* block, size_t i, size_t first,
                                    size_t count, float* starts) {
  // Fixed lengths let compilers use vectors.
  const float zeros[16] = {0};
  for (size_t j = 0; j < count; j += 16) KILN_MEMCPY(starts + j, zeros, sizeof(zeros));
  if (!block->accumulates && block->bias == NULL) return;
  size_t j = 0;
  for (; count - j >= 4 && block->c_w_step == 1 && block->bias_w_step == 1; j += 4) {
    float old[4] = {0, 0, 0, 0}, bias[4] = {-0.0f, -0.0f, -0.0f, -0.0f};
    if (block->accumulates)
      KILN_MEMCPY(old, block->c + i * block->c_x_step + first + j, sizeof(old));
    if (block->bias != NULL) KILN_MEMCPY(bias, block->bias + first + j, sizeof(bias));
    for (size_t l = 0; l < 4; l++) old[l] += bias[l];
    KILN_MEMCPY(starts + j, old, sizeof(old));
  }
  for (; j < count; j++) starts[j] = kiln_f32_gemm_dot_origin(block, i, first + j);
}

void kiln_f32_gemm_dot_sum(const kiln_kernel* kernel, const kiln_f32_gemm_dot_block* block) {
  const int in_order = block->task == KILN_F32_GEMM_DOT_IN_ORDER;
  const size_t step = block->c_w_step;
  kiln_f32_gemm_dot_totals totals[KILN_F32_GEMM_DOT_ROWS], starts;
  kiln_f32_gemm_dot_block part = *block;
  for (size_t first = 0; first < block->n; first += KILN_F32_GEMM_DOT_WIDTH) {
    const size_t count = kiln_min(block->n - first, KILN_F32_GEMM_DOT_WIDTH);
    for (size_t i = 0; i < block->m && in_order; i++) {
      kiln_f32_gemm_dot_start(block, i, first, count, totals[i]);
    }
    part.n = count;
    part.w = block->w + first * block->ldw;
    kiln_f32_gemm_dot_table_of(kernel)->run(&part, totals);
    for (size_t i = 0; i < block->m; i++) {
      float* sums = totals[i];
      if (!in_order && (block->accumulates || block->bias != NULL)) {
        kiln_f32_gemm_dot_start(block, i, first, count, starts);
        for (size_t j = 0; j < count; j += 4) {
          for (size_t l = 0; l < 4; l++) sums[j + l] += starts[j + l];
        }
      }
      float* c = block->c + i * block->c_x_step + first * step;
      size_t j = 0;
      for (; count - j >= 4 && step == 1; j += 4) KILN_MEMCPY(c + j, sums + j, 4 * sizeof(float));
      for (; j < count; j++) c[j * step] = sums[j];
    }
  }
}
