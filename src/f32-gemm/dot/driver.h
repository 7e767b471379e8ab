// What the f32 product asks of its dot kernels, if the build has them.
#ifndef KILN_F32_GEMM_DOT_DRIVER_H_
#define KILN_F32_GEMM_DOT_DRIVER_H_

#include "../kernel.h"

// Each returns 0 if it leaves the work to the caller.
KILN_INTERNAL int kiln_f32_gemm_dot_run(const kiln_kernel* general,
                                        const kiln_f32_gemm_block* whole,
                                        const kiln_f32_gemm_options* options);
KILN_INTERNAL int kiln_f32_gemm_dot_pack(const kiln_kernel* general, size_t n, size_t k,
                                         const float* b, size_t ldb, float* panels);

#endif  // KILN_F32_GEMM_DOT_DRIVER_H_
