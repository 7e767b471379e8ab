// Turns the dot kernels' totals into C. All kernels share this code.

#include "kernel.h"

// Writes the results for `count` rows of w from `first` on.
static void kiln_i8_gemm_dot_finish(const kiln_i8_gemm_dot_block* block, size_t first, size_t count,
                                    kiln_i8_gemm_dot_totals* totals) {
  const size_t rows = block->rows;
  const int accumulates = block->accumulates;
  const int is_plain = block->c_w_step == 1 && block->w_zeros == NULL && !accumulates &&
                       (block->bias == NULL || block->bias_w_step == 1);
  // A fixed length lets compilers use a vector.
  const size_t done = is_plain ? count - count % 4 : 0;
  for (size_t i = 0; i < rows && is_plain; i++) {
    const uint32_t x_zero = (uint32_t)block->x_zeros[i];
    const uint32_t excess = (uint32_t)block->x_sums[i] * (uint32_t)block->w_zero;
    const int32_t* biases = block->bias;
    int32_t* c = block->c + i * block->c_x_step + first;
    for (size_t j = 0; j < done; j += 4) {
      uint32_t sums[4], bias[4] = {0, 0, 0, 0}, w_sums[4] = {0, 0, 0, 0};
      KILN_MEMCPY(sums, totals[i] + j, sizeof(sums));
      if (biases != NULL) KILN_MEMCPY(bias, biases + first + j, sizeof(bias));
      if (x_zero != 0) KILN_MEMCPY(w_sums, totals[rows] + j, sizeof(w_sums));
      for (size_t l = 0; l < 4; l++) sums[l] += bias[l] - x_zero * w_sums[l] - excess;
      KILN_MEMCPY(c + j, sums, sizeof(sums));
    }
  }
  for (size_t j = done; j < count; j++) {
    const size_t column = first + j;
    const uint32_t w_sum = rows < block->m ? (uint32_t)totals[rows][j] : 0;
    uint32_t w_zero = (uint32_t)block->w_zero;
    if (block->w_zeros != NULL)
      w_zero = (uint32_t)(block->w_zeros[column] ^ (uint8_t)block->flips[0] ^ 0x80) - 0x80;
    int32_t* c = block->c + column * block->c_w_step;
    for (size_t i = 0; i < rows; i++) {
      uint32_t sum = (uint32_t)totals[i][j] - (uint32_t)block->x_zeros[i] * w_sum -
                     (uint32_t)block->x_sums[i] * w_zero;
      if (accumulates) sum += (uint32_t)c[i * block->c_x_step];
      if (block->bias != NULL)
        sum += (uint32_t)block->bias[i * block->bias_x_step + column * block->bias_w_step];
      c[i * block->c_x_step] = (int32_t)sum;
    }
  }
}

void kiln_i8_gemm_dot_sum(const kiln_kernel* kernel, const kiln_i8_gemm_dot_block* block) {
  kiln_i8_gemm_dot_totals totals[KILN_I8_GEMM_DOT_ROWS];
  kiln_i8_gemm_dot_block part = *block;
  for (size_t first = 0; first < block->n; first += KILN_I8_GEMM_DOT_WIDTH) {
    part.n = kiln_min(block->n - first, KILN_I8_GEMM_DOT_WIDTH);
    part.w = block->w + first * block->ldw;
    kiln_i8_gemm_dot_table_of(kernel)->run(&part, totals);
    kiln_i8_gemm_dot_finish(block, first, part.n, totals);
  }
}
