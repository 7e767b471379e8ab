#include "kernel.h"

void kiln_f32_gemm_prefetch_band(const kiln_f32_gemm_block* block, size_t row, size_t rows) {
  if (block->m - row < 2 * rows) return;
  for (size_t i = row + rows; i < row + 2 * rows; i++) {
    KILN_PREFETCH(block->a + i * block->lda);
    KILN_PREFETCH(block->a + i * block->lda + 16);
    KILN_PREFETCH(block->a + i * block->lda + block->k - 1);
    KILN_PREFETCH(block->c + i * block->ldc);
    KILN_PREFETCH(block->c + i * block->ldc + block->n / 2);
    KILN_PREFETCH(block->c + i * block->ldc + block->n - 1);
  }
  if (block->next == NULL || row + rows > block->k) return;
  for (size_t i = row; i < row + rows; i++) {
    const float* next = block->next + i * block->next_stride;
    for (size_t j = 0; j < block->n; j += 16) KILN_PREFETCH(next + j);
    KILN_PREFETCH(next + block->n - 1);
  }
}
