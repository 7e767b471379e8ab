// The activation that ends a layer, applied in place to outputs that are still in the cache. An op
// that includes this needs the activations' ops.
#ifndef KILN_GEMM_EPILOGUE_H_
#define KILN_GEMM_EPILOGUE_H_

#include "../../gen/families.h"
#include "../runtime/checks.h"

typedef struct kiln_epilogue {
  kiln_function function;  // Null if there is no activation.
  int clamps;
  float min, max;
} kiln_epilogue;

KILN_INLINE kiln_family* kiln_epilogue_family(kiln_activation activation) {
  switch (activation) {
    case KILN_ACT_SIGMOID:
      return &kiln_f32_vsigmoid_family;
    case KILN_ACT_TANH:
      return &kiln_f32_vtanh_family;
    case KILN_ACT_RELU:
      return &kiln_f32_vrelu_family;
    case KILN_ACT_GELU:
      return &kiln_f32_vgelu_family;
    case KILN_ACT_SILU:
      return &kiln_f32_vsilu_family;
    case KILN_ACT_CLAMP:
      return &kiln_f32_vclamp_family;
    case KILN_ACT_HARD_SWISH:
      return &kiln_f32_vhardswish_family;
    default:
      return NULL;
  }
}

// Checks the options, and finds the activation's kernel. `flags` may have KILN_REPRODUCIBLE.
KILN_INLINE kiln_status kiln_epilogue_init(kiln_epilogue* epilogue, kiln_activation activation,
                                           float min, float max, uint32_t flags) {
  kiln_family* family = kiln_epilogue_family(activation);
  if (family == NULL && activation != KILN_ACT_DEFAULT && activation != KILN_ACT_IDENTITY) {
    return KILN_ERROR_UNKNOWN_ACTIVATION;
  }
  epilogue->clamps = activation == KILN_ACT_CLAMP;
  if (epilogue->clamps && !(min <= max)) return KILN_ERROR_INVALID_RANGE;
  if (!epilogue->clamps && (min != 0 || max != 0)) return KILN_ERROR_INVALID_ARGUMENT;
  epilogue->function = family != NULL ? kiln_choose(family, flags)->function : NULL;
  epilogue->min = min;
  epilogue->max = max;
  return KILN_OK;
}

KILN_INLINE void kiln_epilogue_apply(const kiln_epilogue* epilogue, size_t m, size_t n, float* y,
                                     size_t ldy) {
  for (size_t i = 0; i < m && epilogue->function != NULL; i++) {
    float* row = y + i * ldy;
    if (epilogue->clamps) {
      ((kiln_f32_vclamp_ukernel_fn)epilogue->function)(n, row, epilogue->min, epilogue->max, row);
    } else {
      ((kiln_f32_vrelu_ukernel_fn)epilogue->function)(n, row, row);
    }
  }
}

#endif  // KILN_GEMM_EPILOGUE_H_
