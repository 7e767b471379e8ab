// The contract of an 8-bit dot kernel. It is private to Kiln, and free to change.
#ifndef KILN_I8_GEMM_DOT_KERNEL_H_
#define KILN_I8_GEMM_DOT_KERNEL_H_

#include "../../runtime/checks.h"
#include "../kernel.h"

// The most rows of x, with the row of ones.
#define KILN_I8_GEMM_DOT_ROWS 17

// The most rows of w in a call of the kernel.
#define KILN_I8_GEMM_DOT_WIDTH 64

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

// The sums for one row of x, with room for the vector that brings the last four.
typedef int32_t kiln_i8_gemm_dot_totals[KILN_I8_GEMM_DOT_WIDTH + 16];

// Sets the totals. It leaves C, the bias and the zero points to the caller.
typedef void kiln_i8_gemm_dot_ukernel(const kiln_i8_gemm_dot_block* block,
                                      kiln_i8_gemm_dot_totals* totals);

typedef struct kiln_i8_gemm_dot_tiling {
  size_t step;
  kiln_i8_gemm_a_format x_format;
} kiln_i8_gemm_dot_tiling;

typedef struct kiln_i8_gemm_dot_table {
  kiln_i8_gemm_dot_ukernel* run;
  kiln_i8_gemm_dot_tiling (*tiling)(void);
} kiln_i8_gemm_dot_table;

KILN_INLINE const kiln_i8_gemm_dot_table* kiln_i8_gemm_dot_table_of(const kiln_kernel* kernel) {
  return (const kiln_i8_gemm_dot_table*)kernel->private_table;
}

// Runs a block of any n, and writes its C.
KILN_INTERNAL void kiln_i8_gemm_dot_sum(const kiln_kernel* kernel,
                                        const kiln_i8_gemm_dot_block* block);

#endif  // KILN_I8_GEMM_DOT_KERNEL_H_
