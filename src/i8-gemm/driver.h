// Runs a checked 8-bit product through the blocking driver.
#ifndef KILN_I8_GEMM_DRIVER_H_
#define KILN_I8_GEMM_DRIVER_H_

#include "problem.h"

// Bytes of workspace that serve kiln_i8_gemm_run at these sizes, and at all smaller ones.
KILN_INTERNAL size_t kiln_i8_gemm_run_bytes(const kiln_kernel* kernel, size_t m, size_t n, size_t k,
                                            int packed, const kiln_parallel* parallel);

KILN_INTERNAL kiln_status kiln_i8_gemm_run(const kiln_i8_gemm_problem* problem,
                                           const kiln_i8_gemm_options* options);

#endif  // KILN_I8_GEMM_DRIVER_H_
