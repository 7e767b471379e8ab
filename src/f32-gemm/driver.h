// Runs a checked f32 product through the blocking driver.
#ifndef KILN_F32_GEMM_DRIVER_H_
#define KILN_F32_GEMM_DRIVER_H_

#include "kernel.h"

// A private flag, beside the public ones of a block: B is already packed in panels.
#define KILN_F32_GEMM_PACKED_B 0x80000000u

// Bytes of workspace that serve kiln_f32_gemm_run at these sizes, and at all smaller ones.
KILN_INTERNAL size_t kiln_f32_gemm_run_bytes(const kiln_kernel* kernel, size_t m, size_t n,
                                             size_t k, uint32_t flags,
                                             const kiln_parallel* parallel);

// `whole` is the product as one block, except that its flags may transpose A or B.
KILN_INTERNAL kiln_status kiln_f32_gemm_run(const kiln_kernel* kernel,
                                            const kiln_f32_gemm_block* whole,
                                            const kiln_f32_gemm_options* options);

#endif  // KILN_F32_GEMM_DRIVER_H_
