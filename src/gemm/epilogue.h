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
  kiln_f32_vleakyrelu_ukernel* leaky;
  float min, max, slope;
} kiln_epilogue;

// Checks the options, and finds the activation's kernel. `flags` may have KILN_REPRODUCIBLE.
KILN_INLINE kiln_status kiln_epilogue_init(kiln_epilogue* epilogue, kiln_activation activation,
                                           float min, float max, float slope, uint32_t flags) {
  const int clamps = activation == KILN_ACT_CLAMP, leaks = activation == KILN_ACT_LEAKY_RELU;
  const int is_none = activation == KILN_ACT_DEFAULT || activation == KILN_ACT_IDENTITY;
  epilogue->unary = is_none ? NULL : kiln_activation_chosen(activation, flags);
  if (epilogue->unary == NULL && !clamps && !leaks && !is_none)
    return KILN_ERROR_UNKNOWN_ACTIVATION;
  if (clamps && !(min <= max)) return KILN_ERROR_INVALID_RANGE;
  if (!clamps && (min != 0 || max != 0)) return KILN_ERROR_INVALID_ARGUMENT;
  // A slope of zero was most likely forgotten.
  if (leaks != (slope != 0) || slope - slope != 0) return KILN_ERROR_INVALID_ARGUMENT;
  epilogue->leaky = leaks ? kiln_f32_vleakyrelu_chosen(flags) : NULL;
  epilogue->slope = slope;
  epilogue->clamp = clamps ? kiln_f32_vclamp_chosen(flags) : NULL;
  epilogue->min = min;
  epilogue->max = max;
  return KILN_OK;
}

KILN_INLINE void kiln_epilogue_apply(const kiln_epilogue* epilogue, size_t m, size_t n, float* y,
                                     size_t ldy) {
  if (epilogue->unary == NULL && epilogue->clamp == NULL && epilogue->leaky == NULL) return;
  for (size_t i = 0; i < m; i++) {
    float* row = y + i * ldy;
    if (epilogue->clamp != NULL) {
      epilogue->clamp(n, row, epilogue->min, epilogue->max, row);
    } else if (epilogue->leaky != NULL) {
      epilogue->leaky(n, row, epilogue->slope, row);
    } else {
      epilogue->unary(n, row, row);
    }
  }
}

#endif  // KILN_GEMM_EPILOGUE_H_
