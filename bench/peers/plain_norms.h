// The norms as anyone would write them, built with -O3 -ffast-math for this very CPU.
#ifndef KILN_BENCH_PEERS_PLAIN_NORMS_H_
#define KILN_BENCH_PEERS_PLAIN_NORMS_H_

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

void plain_rmsnorm(size_t n, const float* x, const float* weight, float epsilon, float* y);
void plain_layernorm(size_t n, const float* x, const float* weight, const float* bias,
                     float epsilon, float* y);

// The same source, compiled for AVX2.
void plain_rmsnorm_avx2(size_t n, const float* x, const float* weight, float epsilon, float* y);
void plain_layernorm_avx2(size_t n, const float* x, const float* weight, const float* bias,
                          float epsilon, float* y);

#ifdef __cplusplus
}
#endif

#endif  // KILN_BENCH_PEERS_PLAIN_NORMS_H_
