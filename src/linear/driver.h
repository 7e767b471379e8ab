// Runs a linear layer whose arguments have been checked.
#ifndef KILN_LINEAR_DRIVER_H_
#define KILN_LINEAR_DRIVER_H_

#include "../gemm/epilogue.h"
#include "format.h"

typedef struct kiln_linear_weights {
  const kiln_linear_format* format;
  const kiln_kernel* kernel;
  size_t n, k;
  size_t chunk_bytes;  // Of each but the last.
  char* chunks;
} kiln_linear_weights;

// The strip whose first column is `n0`, in the chunk that starts at `k0`.
KILN_INLINE char* kiln_linear_strip(const kiln_linear_weights* weights, size_t n0, size_t k0,
                                    size_t strip_bytes) {
  return weights->chunks + k0 / KILN_LINEAR_CHUNK * weights->chunk_bytes +
         n0 / KILN_LINEAR_STRIP * strip_bytes;
}

// Neither m nor n is zero.
KILN_INTERNAL kiln_status kiln_linear_run(const kiln_linear_weights* weights, size_t m,
                                          const float* x, size_t ldx, float* y, size_t ldy,
                                          const kiln_epilogue* epilogue,
                                          const kiln_linear_options* options);

KILN_INTERNAL size_t kiln_linear_run_bytes(size_t m, size_t n, size_t k,
                                           const kiln_parallel* parallel);

#endif  // KILN_LINEAR_DRIVER_H_
