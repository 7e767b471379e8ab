// The activation that ends a layer, applied in place to outputs that are still in the cache.
#ifndef KILN_LINEAR_ACTIVATION_H_
#define KILN_LINEAR_ACTIVATION_H_

#include "../gemm/checks.h"

typedef struct kiln_epilogue {
  kiln_function function;  // Null if there is no activation.
  int clamps;
  float min, max;
} kiln_epilogue;

// Checks the options, and finds the activation's kernel. `flags` may have KILN_REPRODUCIBLE.
KILN_INTERNAL kiln_status kiln_epilogue_init(kiln_epilogue* epilogue, kiln_activation activation,
                                             float min, float max, uint32_t flags);

KILN_INTERNAL void kiln_epilogue_apply(const kiln_epilogue* epilogue, size_t m, size_t n, float* y,
                                       size_t ldy);

#endif  // KILN_LINEAR_ACTIVATION_H_
