#include "bench/peers/plain_norms.h"

#include <math.h>

#ifdef KILN_PEERS_AVX2
#define NAMED(name) plain_##name##_avx2
#else
#define NAMED(name) plain_##name
#endif

void NAMED(rmsnorm)(size_t n, const float* x, const float* weight, float epsilon, float* y) {
  float squares = 0;
  for (size_t i = 0; i < n; i++) squares += x[i] * x[i];
  const float scale = 1 / sqrtf(squares / (float)n + epsilon);
  for (size_t i = 0; i < n; i++) y[i] = x[i] * scale * weight[i];
}

void NAMED(layernorm)(size_t n, const float* x, const float* weight, const float* bias,
                      float epsilon, float* y) {
  float sum = 0;
  for (size_t i = 0; i < n; i++) sum += x[i];
  const float mean = sum / (float)n;
  float squares = 0;
  for (size_t i = 0; i < n; i++) squares += (x[i] - mean) * (x[i] - mean);
  const float scale = 1 / sqrtf(squares / (float)n + epsilon);
  for (size_t i = 0; i < n; i++) y[i] = (x[i] - mean) * scale * weight[i] + bias[i];
}
