// What comes before and after the sums of an f32 product.
#ifndef KILN_F32_GEMM_ENDS_H_
#define KILN_F32_GEMM_ENDS_H_

#include "kernel.h"

// A private flag, beside the public ones of a block: B is already packed in panels.
#define KILN_F32_GEMM_PACKED_B 0x80000000u

// Starts the sums of so many rows and columns of C with the options' row bias. `whole` then
// accumulates, whatever the options say. A pass of its own keeps the kernels small.
KILN_INTERNAL void kiln_f32_gemm_start_rows(const kiln_f32_gemm_block* whole,
                                            const kiln_f32_gemm_options* options, size_t m0,
                                            size_t m, size_t n0, size_t n);

// Applies `whole`'s clamp to m rows of n columns of its C, from `c` on.
KILN_INTERNAL void kiln_f32_gemm_clamp(const kiln_kernel* kernel, const kiln_f32_gemm_block* whole,
                                       size_t m, size_t n, float* c);

#endif  // KILN_F32_GEMM_ENDS_H_
