// Checks of the flags that matrix products of every type know.
#ifndef KILN_GEMM_FLAGS_H_
#define KILN_GEMM_FLAGS_H_

#include "../runtime/packed.h"

#define KILN_GEMM_FLAGS                                                                       \
  (KILN_REPRODUCIBLE | KILN_GEMM_TRANSPOSE_A | KILN_GEMM_TRANSPOSE_B | KILN_GEMM_ACCUMULATE | \
   KILN_GEMM_ANY_ORDER)

KILN_INLINE kiln_status kiln_gemm_check_order(uint32_t flags) {
  const uint32_t both = KILN_GEMM_ANY_ORDER | KILN_REPRODUCIBLE;
  return ((flags | KILN_BUILD_FLAGS) & both) == both ? KILN_ERROR_INVALID_ARGUMENT : KILN_OK;
}

KILN_INLINE kiln_status kiln_gemm_open_tensors(const kiln_tensor_gemm_shape* shape, uint32_t flags,
                                               size_t* m, size_t* n, size_t* k) {
  const int transposes = (flags & (KILN_GEMM_TRANSPOSE_A | KILN_GEMM_TRANSPOSE_B)) != 0;
  return transposes ? KILN_ERROR_INVALID_ARGUMENT : kiln_tensor_gemm_flatten(shape, m, n, k);
}

// What the flags add to a packed header's `given`. Only packing applies KILN_GEMM_TRANSPOSE_B, so
// that one counts the other way round.
KILN_INLINE uint32_t kiln_gemm_given(uint32_t flags) {
  return kiln_given_if((flags & KILN_GEMM_TRANSPOSE_B) == 0, KILN_GIVEN_PLAIN_B) |
         kiln_given_if((flags & KILN_GEMM_CLAMP) != 0, KILN_GIVEN_ACTIVATION);
}

#endif  // KILN_GEMM_FLAGS_H_
