// The contract of a kernel for tiny f32 products. It is private to Kiln, and free to change.
#ifndef KILN_F32_GEMM_PLAN_KERNEL_H_
#define KILN_F32_GEMM_PLAN_KERNEL_H_

#include "../kernel.h"

// A routine's operands come in registers. Only the bias may be null.
#define KILN_F32_GEMM_PLAN_RUN \
  const kiln_f32_gemm_plan *plan, const float *a, const float *b, float *c, const float *bias

typedef kiln_status (*kiln_f32_gemm_plan_routine)(KILN_F32_GEMM_PLAN_RUN);

// A routine that computes so much of C. It neither transposes nor clamps.
typedef struct kiln_f32_gemm_plan_patch {
  size_t rows, columns;  // In a kernel's list, 0 columns stand for any width below a vector.
  kiln_f32_gemm_plan_routine routine;
} kiln_f32_gemm_plan_patch;

// Sets `patch`, if the kernel has one that tiles m rows of n columns well.
typedef void kiln_f32_gemm_plan_ukernel(size_t m, size_t n, kiln_f32_gemm_plan_patch* patch);

// The body of every kernel. Its list starts with the best.
KILN_INTERNAL void kiln_f32_gemm_plan_choose(const kiln_f32_gemm_plan_patch* patches, size_t count,
                                             size_t lanes, size_t m, size_t n,
                                             kiln_f32_gemm_plan_patch* patch);

typedef struct kiln_f32_gemm_plan_table {
  kiln_f32_gemm_plan_ukernel* run;
  size_t lanes;
} kiln_f32_gemm_plan_table;

KILN_INLINE const kiln_f32_gemm_plan_table* kiln_f32_gemm_plan_table_of(const kiln_kernel* kernel) {
  return (const kiln_f32_gemm_plan_table*)kernel->private_table;
}

// The initializer of a routine's product as one block. A macro, since GCC cannot inline a function
// into a kernel whose target names a lesser Arm architecture than the command line does.
#define KILN_F32_GEMM_PLAN_BLOCK(plan, a, b, c, bias) \
  {(plan)->private_m,                                 \
   (plan)->private_n,                                 \
   (plan)->private_k,                                 \
   a,                                                 \
   (plan)->private_lda,                               \
   b,                                                 \
   (plan)->private_ldb,                               \
   1,                                                 \
   c,                                                 \
   (plan)->private_ldc,                               \
   bias,                                              \
   (plan)->private_options.flags,                     \
   (plan)->private_options.min,                       \
   (plan)->private_options.max,                       \
   NULL,                                              \
   0}

#endif  // KILN_F32_GEMM_PLAN_KERNEL_H_
