// Checks a product ahead of its calls, and chooses the shortest way to run it.

#include "../../../gen/families.h"
#include "../driver.h"
#include "kernel.h"

// With more multiply-adds, the general kernel's larger patches repay its longer start.
#define KILN_F32_GEMM_PLAN_TINY 8192

static kiln_status kiln_f32_gemm_plan_in_full(KILN_F32_GEMM_PLAN_RUN) {
  (void)bias;
  return kiln_f32_gemm(plan->private_m, plan->private_n, plan->private_k, a, plan->private_lda, b,
                       plan->private_ldb, c, plan->private_ldc, &plan->private_options);
}

static kiln_status kiln_f32_gemm_plan_directly(KILN_F32_GEMM_PLAN_RUN) {
  const kiln_f32_gemm_block block = KILN_F32_GEMM_PLAN_BLOCK(plan, a, b, c, bias);
  kiln_f32_gemm_table_of(plan->private_options.kernel)->run(&block);
  return KILN_OK;
}

static kiln_status kiln_f32_gemm_plan_from_row_bias(KILN_F32_GEMM_PLAN_RUN) {
  kiln_f32_gemm_block block = KILN_F32_GEMM_PLAN_BLOCK(plan, a, b, c, bias);
  kiln_f32_gemm_start_rows(&block, &plan->private_options, 0, block.m, 0, block.n);
  block.flags |= KILN_GEMM_ACCUMULATE;
  kiln_f32_gemm_table_of(plan->private_options.kernel)->run(&block);
  return KILN_OK;
}

static kiln_status kiln_f32_gemm_plan_in_patches(KILN_F32_GEMM_PLAN_RUN) {
  const kiln_f32_gemm_plan_routine patch = (kiln_f32_gemm_plan_routine)plan->private_patch;
  for (size_t i = 0; i < plan->private_m; i += plan->private_patch_m) {
    for (size_t j = 0; j < plan->private_n; j += plan->private_patch_n) {
      patch(plan, a + i * plan->private_lda, b + j, c + i * plan->private_ldc + j,
            bias != NULL ? bias + j : NULL);
    }
  }
  return KILN_OK;
}

// Asks the tiny kernels that give the general one's bits. Narrower vectors win if they hold a row.
static void kiln_f32_gemm_plan_tiny(const kiln_kernel* general, kiln_f32_gemm_plan* plan) {
  const size_t m = plan->private_m, n = plan->private_n;
  kiln_f32_gemm_plan_patch patch = {0, 0, NULL};
  for (size_t i = 0; i < kiln_f32_gemm_plan_family.count; i++) {
    const kiln_kernel* kernel = &kiln_f32_gemm_plan_family.kernels[i];
    if ((kernel->features & ~general->features) != 0 || kernel->arithmetic != general->arithmetic) {
      continue;
    }
    const size_t lanes = kiln_f32_gemm_plan_table_of(kernel)->lanes;
    if (kernel->features == general->features ||
        (kernel->arithmetic != KILN_CLASS_APPROX && n <= lanes)) {
      kiln_f32_gemm_plan_table_of(kernel)->run(m, n, &patch);
    }
  }
  if (patch.routine == NULL) return;
  plan->private_patch = (kiln_function)patch.routine;
  plan->private_patch_m = patch.rows;
  plan->private_patch_n = patch.columns;
  const int is_all = patch.rows == m && patch.columns == n;
  plan->private_routine = (kiln_function)(is_all ? patch.routine : kiln_f32_gemm_plan_in_patches);
}

kiln_status kiln_f32_gemm_plan_init(size_t m, size_t n, size_t k, size_t lda, size_t ldb,
                                    size_t ldc, kiln_f32_gemm_plan* plan,
                                    const kiln_f32_gemm_options* options) {
  if (plan == NULL) return KILN_ERROR_NULL_POINTER;
  // An empty product checks the options alone.
  KILN_TRY(kiln_f32_gemm(0, 0, 0, NULL, 0, NULL, 0, NULL, 0, options));
  const uint32_t flags = options != NULL ? options->flags : 0;
  const int a_across = (flags & KILN_GEMM_TRANSPOSE_A) != 0;
  const int b_across = (flags & KILN_GEMM_TRANSPOSE_B) != 0;
  // The plan stands in for the matrices, as a pointer that is not null.
  kiln_region a, b, c;
  KILN_TRY(kiln_open_matrix(k, n, b_across, plan, ldb, sizeof(float), &b));
  KILN_TRY(kiln_open_matrix(m, k, a_across, plan, lda, sizeof(float), &a));
  KILN_TRY(kiln_open_matrix(m, n, 0, plan, ldc, sizeof(float), &c));

  kiln_f32_gemm_plan made = {(kiln_function)kiln_f32_gemm_plan_in_full,
                             NULL,
                             0,
                             0,
                             m,
                             n,
                             k,
                             lda,
                             ldb,
                             ldc,
                             {0, 0.0f, 0.0f, NULL, NULL, NULL, 0, NULL, NULL, {0}},
                             0,
                             0,
                             0,
                             {0}};
  if (options != NULL) made.private_options = *options;
  const kiln_kernel* general;
  KILN_TRY(
      kiln_choose_or_verify(&kiln_f32_gemm_family, made.private_options.kernel, flags, &general));
  const kiln_f32_gemm_block whole = KILN_F32_GEMM_PLAN_BLOCK(&made, NULL, NULL, NULL, NULL);
  if (m != 0 && n != 0 && k != 0 &&
      kiln_f32_gemm_is_direct(&whole, made.private_options.parallel)) {
    made.private_options.kernel = general;
    made.private_a_bytes = a.extent;
    made.private_b_bytes = b.extent;
    made.private_c_bytes = c.extent;
    made.private_routine = (kiln_function)kiln_f32_gemm_plan_directly;
    if (made.private_options.row_bias != NULL) {
      made.private_routine = (kiln_function)kiln_f32_gemm_plan_from_row_bias;
    } else if ((flags & KILN_GEMM_CLAMP) == 0 && m * n * k <= KILN_F32_GEMM_PLAN_TINY) {
      kiln_f32_gemm_plan_tiny(general, &made);
    }
  }
  *plan = made;
  return KILN_OK;
}

// For operands that are close together, or many.
KILN_NOINLINE static kiln_status kiln_f32_gemm_plan_checked(KILN_F32_GEMM_PLAN_RUN) {
  // The full call makes its own checks.
  if (plan->private_c_bytes != 0) {
    const kiln_f32_gemm_block block = KILN_F32_GEMM_PLAN_BLOCK(plan, a, b, c, bias);
    const kiln_region weights =
        kiln_rows_region(b, block.k, block.n, plan->private_ldb, sizeof(float));
    if (kiln_f32_gemm_may_overlap(block.m, block.n, kiln_bytes_region(a, plan->private_a_bytes),
                                  weights, kiln_bytes_region(c, plan->private_c_bytes),
                                  &plan->private_options)) {
      KILN_TRY(kiln_f32_gemm_find_overlap(&block, &weights, &plan->private_options));
    }
  }
  return ((kiln_f32_gemm_plan_routine)plan->private_routine)(plan, a, b, c, bias);
}

kiln_status kiln_f32_gemm_planned(const kiln_f32_gemm_plan* plan, const float* a, const float* b,
                                  float* c) {
  if (plan == NULL) return KILN_ERROR_NULL_POINTER;
  if (plan->private_routine == NULL) return KILN_ERROR_INVALID_ARGUMENT;
  // An empty matrix may be null, and the full call knows which are.
  if (a == NULL || b == NULL || c == NULL) return kiln_f32_gemm_plan_in_full(plan, a, b, c, NULL);
  const kiln_f32_gemm_options* options = &plan->private_options;
  const float* bias = options->bias;
  const uintptr_t start = (uintptr_t)c;
  const size_t bytes = plan->private_c_bytes;
  if (KILN_OUT_OF_LINE(
          ((uintptr_t)options->row_bias | (uintptr_t)options->workspace) != 0 ||
          kiln_extents_meet(start, bytes, (uintptr_t)a, plan->private_a_bytes) ||
          kiln_extents_meet(start, bytes, (uintptr_t)b, plan->private_b_bytes) ||
          kiln_extents_meet(start, bytes, (uintptr_t)bias, plan->private_n * sizeof(float)))) {
    return kiln_f32_gemm_plan_checked(plan, a, b, c, bias);
  }
  return ((kiln_f32_gemm_plan_routine)plan->private_routine)(plan, a, b, c, bias);
}
