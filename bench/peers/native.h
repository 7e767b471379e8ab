// Peers that are compiled for this very CPU, and called out of line as Kiln is.
#ifndef KILN_BENCH_PEERS_NATIVE_H_
#define KILN_BENCH_PEERS_NATIVE_H_

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

// Plain loops at -O3 -march=native.
void plain_vmul(size_t n, const float* a, const float* b, float* y);
void plain_vadd(size_t n, const float* a, const float* b, float* y);
void plain_vaddrelu(size_t n, const float* a, const float* b, float* y);
void plain_vscal(size_t n, const float* x, float s, float* y);
void plain_vaddbias(size_t n, const float* x, float s, float* y);
void plain_vrelu(size_t n, const float* x, float* y);

// glibc's and SLEEF's widest vector functions, over a multiple of 16 elements. Sigmoid is
// 1 / (1 + exp(-x)). SLEEF's tanh is its 3.5-ULP one; its exp comes only at 1 ULP.
#define KILN_DECLARE_PEER(name)                        \
  void name##_f32(size_t n, const float* x, float* y); \
  void name##_f64(size_t n, const double* x, double* y);
KILN_DECLARE_PEER(libmvec_exp)
KILN_DECLARE_PEER(libmvec_sigmoid)
KILN_DECLARE_PEER(libmvec_tanh)
KILN_DECLARE_PEER(sleef_exp)
KILN_DECLARE_PEER(sleef_sigmoid)
KILN_DECLARE_PEER(sleef_tanh)
void libmvec_log_f32(size_t n, const float* x, float* y);
void libmvec_sin_f32(size_t n, const float* x, float* y);
void libmvec_cos_f32(size_t n, const float* x, float* y);

// The machine's limits. The first returns how many floating-point operations it did.
double peak_multiply_adds(void);
void stream_copy(size_t n, const float* x, float* y);

#ifdef __cplusplus
}
#endif

#endif  // KILN_BENCH_PEERS_NATIVE_H_
