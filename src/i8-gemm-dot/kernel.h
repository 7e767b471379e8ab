// The contract of an 8-bit dot kernel. It is private to Kiln, and free to change.
#ifndef KILN_I8_GEMM_DOT_KERNEL_H_
#define KILN_I8_GEMM_DOT_KERNEL_H_

#include "../gemm/checks.h"
#include "../i8-gemm/kernel.h"

// The most rows of x, with the row of ones.
#define KILN_I8_GEMM_DOT_ROWS 17

// The most elements in a step of k.
#define KILN_I8_GEMM_DOT_STEP 64

// Each row of x times each of n rows of w, both of k elements and less their zero points. Either
// may be the caller's A, so C and the bias have a step for each.
//
// w is read in place, and k is at least one step. So the last step reads the last elements of w,
// and x must match: its last step has zeros, and then its last elements.
typedef struct kiln_i8_gemm_dot_block {
  size_t m, n, k;
  size_t rows;    // m; or one less, if the last row of x is all ones, to give the sums of w.
  const void* x;  // In the kernel's format.
  const int8_t* w;
  size_t ldx, ldw;
  int8_t flips[KILN_I8_GEMM_DOT_STEP];  // Each is XORed into w, to make it signed.
  int32_t x_zeros[KILN_I8_GEMM_DOT_ROWS];
  int32_t x_sums[KILN_I8_GEMM_DOT_ROWS];  // Less the zero points.
  // The zero point of a row of w is `w_zero`; or if there is one for each, its flipped byte.
  int32_t w_zero;
  const uint8_t* w_zeros;
  int accumulates;
  int32_t* c;
  size_t c_x_step, c_w_step;
  const int32_t* bias;  // May be null.
  size_t bias_x_step, bias_w_step;
} kiln_i8_gemm_dot_block;

typedef void kiln_i8_gemm_dot_ukernel(const kiln_i8_gemm_dot_block* block);

typedef struct kiln_i8_gemm_dot_tiling {
  size_t step;
  kiln_i8_gemm_a_format x_format;
} kiln_i8_gemm_dot_tiling;

// For one row of x: 16 results, with room for the vector that brings the last four.
typedef int32_t kiln_i8_gemm_dot_totals[12 + 16];

// Writes the results for `count` rows of w from `first` on. It is not forced inline, since GCC
// cannot do that into a kernel whose target names a lesser Arm architecture than the command line.
static inline void kiln_i8_gemm_dot_finish(const kiln_i8_gemm_dot_block* block, size_t first,
                                           size_t count, kiln_i8_gemm_dot_totals* totals) {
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

#endif  // KILN_I8_GEMM_DOT_KERNEL_H_
