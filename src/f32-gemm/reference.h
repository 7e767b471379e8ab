// One output of an f32 product, in plain C, for tests and benchmarks.
#ifndef KILN_F32_GEMM_REFERENCE_H_
#define KILN_F32_GEMM_REFERENCE_H_

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct f32_gemm_expected {
  float plain;       // The sum with each product rounded: the bits of class plain.
  float fused;       // The sum by fused multiply-adds: the bits of class fma.
  double exact;      // In double, which is exact enough to judge f32.
  double magnitude;  // The sum of the terms' absolute values, which scales the rounding error.
} f32_gemm_expected;

// start + bias + the sum of a[i * a_step] * b[i * b_step] for i < k, before any clamp.
f32_gemm_expected f32_gemm_reference(float start, float bias, size_t k, const float* a,
                                     size_t a_step, const float* b, size_t b_step);

#ifdef __cplusplus
}
#endif

#endif  // KILN_F32_GEMM_REFERENCE_H_
