// The contract of an f32 dot kernel. It is private to Kiln, and free to change.
#ifndef KILN_F32_GEMM_DOT_KERNEL_H_
#define KILN_F32_GEMM_DOT_KERNEL_H_

#include "../../runtime/checks.h"
#include "../../runtime/hints.h"

// The most rows of x.
#define KILN_F32_GEMM_DOT_ROWS 16

// The most rows of w in a call that sums.
#define KILN_F32_GEMM_DOT_WIDTH 64

typedef enum kiln_f32_gemm_dot_task {
  KILN_F32_GEMM_DOT_ANY_ORDER,  // If the kernel transposes, k is at least a vector.
  KILN_F32_GEMM_DOT_IN_ORDER,   // With the bits of the f32-gemm kernel of the same class.
  KILN_F32_GEMM_DOT_PACK        // Writes w to `c` as panels, whose column step is `c_w_step`.
} kiln_f32_gemm_dot_task;

// Each of m rows of x times each of n rows of w, both of k elements. Either may be the caller's A,
// so C and the bias have a step for each.
typedef struct kiln_f32_gemm_dot_block {
  kiln_f32_gemm_dot_task task;
  int accumulates;
  size_t m, n, k;
  const float *x, *w;
  size_t ldx, ldw;
  float* c;
  size_t c_x_step, c_w_step;
  const float* bias;  // May be null.
  size_t bias_x_step, bias_w_step;
} kiln_f32_gemm_dot_block;

// The sums for one row of x, with room for the vector that brings the last four.
typedef float kiln_f32_gemm_dot_totals[KILN_F32_GEMM_DOT_WIDTH + 16];

// Sets the totals, or in order continues them. It leaves C and the bias to the caller: SSE code
// that a kernel called would run slowly, beside the upper halves of its vectors.
typedef void kiln_f32_gemm_dot_ukernel(const kiln_f32_gemm_dot_block* block,
                                       kiln_f32_gemm_dot_totals* totals);

typedef struct kiln_f32_gemm_dot_tiling {
  size_t lanes;
  int transposes;  // Without it, the kernel sums only in any order.
} kiln_f32_gemm_dot_tiling;

typedef struct kiln_f32_gemm_dot_table {
  kiln_f32_gemm_dot_ukernel* run;
  kiln_f32_gemm_dot_tiling (*tiling)(void);
} kiln_f32_gemm_dot_table;

KILN_INLINE const kiln_f32_gemm_dot_table* kiln_f32_gemm_dot_table_of(const kiln_kernel* kernel) {
  return (const kiln_f32_gemm_dot_table*)kernel->private_table;
}

// What the sum for these rows of x and w starts from.
KILN_INLINE float kiln_f32_gemm_dot_origin(const kiln_f32_gemm_dot_block* block, size_t i,
                                           size_t j) {
  const float old = block->accumulates ? block->c[i * block->c_x_step + j * block->c_w_step] : 0.0f;
  if (block->bias == NULL) return old;
  return old + block->bias[i * block->bias_x_step + j * block->bias_w_step];
}

// Runs a block of any n that sums, and writes its C.
KILN_INTERNAL void kiln_f32_gemm_dot_sum(const kiln_kernel* kernel,
                                         const kiln_f32_gemm_dot_block* block);

#endif  // KILN_F32_GEMM_DOT_KERNEL_H_
