// Runs a checked f32 product through the blocking driver.
#ifndef KILN_F32_GEMM_DRIVER_H_
#define KILN_F32_GEMM_DRIVER_H_

#include "ends.h"
#include "panels.h"

// A product this small reads B in place: it stays cached, and packing would not pay.
KILN_INLINE int kiln_f32_gemm_is_small(size_t m, size_t n, size_t k) {
  return m <= 128 && n * k <= (size_t)128 * 128;
}

// Whether the kernel should take the whole product at once. Few columns are left to dot kernels.
KILN_INLINE int kiln_f32_gemm_is_direct(const kiln_f32_gemm_block* whole,
                                        const kiln_parallel* parallel) {
  const uint32_t special = KILN_GEMM_TRANSPOSE_A | KILN_GEMM_TRANSPOSE_B | KILN_GEMM_ANY_ORDER;
  return (whole->flags & special) == 0 && parallel == NULL && (whole->n > 8 || whole->m < 16) &&
         kiln_f32_gemm_is_small(whole->m, whole->n, whole->k);
}

// The regions of a product, of which it writes the first two.
#define KILN_F32_GEMM_BUFFERS(m, n, a, b, c, options)                  \
  {kiln_bytes_region((options)->workspace, (options)->workspace_size), \
   c,                                                                  \
   a,                                                                  \
   b,                                                                  \
   kiln_bytes_region((options)->bias, (n) * sizeof(float)),            \
   kiln_bytes_region((options)->row_bias, (m) * sizeof(float))}

// For a product whose matrices have been checked, and whose C is not empty. The two steps of
// kiln_check_overlap are apart, so that a tiny product keeps nothing for the second.
KILN_INLINE int kiln_f32_gemm_may_overlap(size_t m, size_t n, kiln_region a, kiln_region b,
                                          kiln_region c, const kiln_f32_gemm_options* options) {
  const kiln_region buffers[6] = KILN_F32_GEMM_BUFFERS(m, n, a, b, c, options);
  return kiln_may_overlap(buffers, 2, 6);
}

KILN_INTERNAL kiln_status kiln_f32_gemm_find_overlap(const kiln_f32_gemm_block* block,
                                                     const kiln_region* b,
                                                     const kiln_f32_gemm_options* options);

// Bytes of workspace that serve kiln_f32_gemm_run at these sizes, and at all smaller ones.
KILN_INTERNAL size_t kiln_f32_gemm_run_bytes(const kiln_kernel* kernel, size_t m, size_t n,
                                             size_t k, uint32_t flags,
                                             const kiln_parallel* parallel);

// `whole` is the product as one block, except that its flags may transpose A or B.
KILN_INTERNAL kiln_status kiln_f32_gemm_run(const kiln_kernel* kernel,
                                            const kiln_f32_gemm_block* whole,
                                            const kiln_f32_gemm_options* options);

// Fills all of `layout`'s columns.
KILN_INTERNAL void kiln_f32_gemm_pack_b(const kiln_kernel* kernel, const kiln_f32_panels* layout,
                                        const float* b, size_t row_step, size_t column_step,
                                        float* panels);

#endif  // KILN_F32_GEMM_DRIVER_H_
