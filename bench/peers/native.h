// Peers that are compiled here, once for this very CPU and once for AVX2. They are called out of
// line, as Kiln is.
#ifndef KILN_BENCH_PEERS_NATIVE_H_
#define KILN_BENCH_PEERS_NATIVE_H_

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef void (*f32_map)(size_t n, const float* x, float* y);
typedef void (*f64_map)(size_t n, const double* x, double* y);

// A library's widest vector functions, in loops that round n up to whole vectors. Sigmoid is
// 1 / (1 + exp(-x)). SLEEF's tanh is its 3.5-ULP one; its exp comes only at 1 ULP.
typedef struct maths_library {
  f32_map exp, sigmoid, tanh;
  f64_map exp_f64, sigmoid_f64, tanh_f64;
} maths_library;

typedef struct native_peers {
  // Plain loops at -O3.
  void (*vmul)(size_t n, const float* a, const float* b, float* y);
  void (*vadd)(size_t n, const float* a, const float* b, float* y);
  void (*vaddrelu)(size_t n, const float* a, const float* b, float* y);
  void (*vscal)(size_t n, const float* x, float s, float* y);
  void (*vaddbias)(size_t n, const float* x, float s, float* y);
  f32_map vrelu;
  maths_library libmvec, sleef;
  // From libmvec. GELU is built on its erf, and SiLU on its exp.
  f32_map log, sin, cos, gelu, silu;
  f32_map sleef_log, sleef_sin, sleef_cos;  // At 3.5 ULP.
} native_peers;

extern const native_peers native_widest, native_avx2;

#ifdef __cplusplus
}
#endif

#endif  // KILN_BENCH_PEERS_NATIVE_H_
