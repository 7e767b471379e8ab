// The activation that ends a layer, applied in place to outputs that are still in the cache. An op
// that includes this has `fuses_activations` in its spec.
#ifndef KILN_GEMM_EPILOGUE_H_
#define KILN_GEMM_EPILOGUE_H_

#include "../../gen/families.h"
#include "../runtime/checks.h"

typedef struct kiln_epilogue {
  // At most one is not null.
  kiln_f32_unary* unary;
  kiln_f32_vclamp_ukernel* clamp;
  float min, max;
} kiln_epilogue;

// Checks the options, and finds the activation's kernel. `flags` may have KILN_REPRODUCIBLE.
KILN_INLINE kiln_status kiln_epilogue_init(kiln_epilogue* epilogue, kiln_activation activation,
                                           float min, float max, uint32_t flags) {
  const int clamps = activation == KILN_ACT_CLAMP;
  const int is_none = activation == KILN_ACT_DEFAULT || activation == KILN_ACT_IDENTITY;
  epilogue->unary = is_none ? NULL : kiln_activation_chosen(activation, flags);
  if (epilogue->unary == NULL && !clamps && !is_none) return KILN_ERROR_UNKNOWN_ACTIVATION;
  if (clamps && !(min <= max)) return KILN_ERROR_INVALID_RANGE;
  if (!clamps && (min != 0 || max != 0)) return KILN_ERROR_INVALID_ARGUMENT;
  epilogue->clamp = clamps ? kiln_f32_vclamp_chosen(flags) : NULL;
  epilogue->min = min;
  epilogue->max = max;
  return KILN_OK;
}

KILN_INLINE void kiln_epilogue_apply(const kiln_epilogue* epilogue, size_t m, size_t n, float* y,
                                     size_t ldy) {
  for (size_t i = 0; i < m && (epilogue->unary != NULL || epilogue->clamp != NULL); i++) {
    float* row = y + i * ldy;
    if (epilogue->clamp != NULL) {
      epilogue->clamp(n, row, epilogue->min, epilogue->max, row);
    } else {
      epilogue->unary(n, row, row);
    }
  }
}

#endif  // KILN_GEMM_EPILOGUE_H_
