#include "reference.h"

#include <math.h>

f32_gemm_expected f32_gemm_reference(float start, float bias, size_t k, const float* a,
                                     size_t a_step, const float* b, size_t b_step) {
  f32_gemm_expected sum;
  sum.plain = sum.fused = start + bias;
  sum.exact = (double)start + bias;
  sum.magnitude = fabs((double)start) + fabs((double)bias);
  for (size_t i = 0; i < k; i++) {
    const float x = a[i * a_step];
    const float w = b[i * b_step];
    sum.plain += x * w;
    sum.fused = fmaf(x, w, sum.fused);
    sum.exact += (double)x * w;
    sum.magnitude += fabs((double)x * w);
  }
  return sum;
}
