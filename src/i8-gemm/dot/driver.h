// What the 8-bit product asks of its dot kernels, if the build has them.
#ifndef KILN_I8_GEMM_DOT_DRIVER_H_
#define KILN_I8_GEMM_DOT_DRIVER_H_

#include "../problem.h"

// Returns 0 if it leaves the product to the caller.
KILN_INTERNAL int kiln_i8_gemm_dot_run(const kiln_i8_gemm_problem* problem,
                                       const kiln_i8_gemm_options* options);

#endif  // KILN_I8_GEMM_DOT_DRIVER_H_
