#include "bench/peers/native.h"

#include <immintrin.h>
#include <sleef.h>
#include <string.h>

#define PLAIN_LOOP(name, second, expression)                      \
  void plain_##name(size_t n, const float* a, second, float* y) { \
    for (size_t i = 0; i < n; i++) y[i] = expression;             \
  }
PLAIN_LOOP(vmul, const float* b, a[i] * b[i])
PLAIN_LOOP(vadd, const float* b, a[i] + b[i])
PLAIN_LOOP(vaddrelu, const float* b, a[i] + b[i] > 0 ? a[i] + b[i] : 0)
PLAIN_LOOP(vscal, float s, a[i] * s)
PLAIN_LOOP(vaddbias, float s, a[i] + s)

void plain_vrelu(size_t n, const float* x, float* y) {
  for (size_t i = 0; i < n; i++) y[i] = x[i] > 0 ? x[i] : 0;
}

#if defined(__AVX512F__)
typedef __m512 floats;
typedef __m512d doubles;
#define MVEC_F32(name) "_ZGVeN16v_" #name "f"
#define MVEC_F64(name) "_ZGVeN8v_" #name
#define SLEEF_F32(name, ulp) Sleef_##name##f16_##ulp##avx512f
#define SLEEF_F64(name, ulp) Sleef_##name##d8_##ulp##avx512f
#elif defined(__AVX2__)
typedef __m256 floats;
typedef __m256d doubles;
#define MVEC_F32(name) "_ZGVdN8v_" #name "f"
#define MVEC_F64(name) "_ZGVdN4v_" #name
#define SLEEF_F32(name, ulp) Sleef_##name##f8_##ulp##avx2
#define SLEEF_F64(name, ulp) Sleef_##name##d4_##ulp##avx2
#else
#error "The races against peers need an x86 CPU with AVX2"
#endif

floats mvec_exp_floats(floats x) __asm__(MVEC_F32(exp));
floats mvec_tanh_floats(floats x) __asm__(MVEC_F32(tanh));
floats mvec_log_floats(floats x) __asm__(MVEC_F32(log));
floats mvec_sin_floats(floats x) __asm__(MVEC_F32(sin));
floats mvec_cos_floats(floats x) __asm__(MVEC_F32(cos));
doubles mvec_exp_doubles(doubles x) __asm__(MVEC_F64(exp));
doubles mvec_tanh_doubles(doubles x) __asm__(MVEC_F64(tanh));

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
#define VECTOR_LOOP(name, element, vector, expression)                 \
  void name(size_t n, const element* from, element* to) {              \
    for (size_t i = 0; i < n; i += sizeof(vector) / sizeof(element)) { \
      vector x;                                                        \
      memcpy(&x, from + i, sizeof(x));                                 \
      x = expression;                                                  \
      memcpy(to + i, &x, sizeof(x));                                   \
    }                                                                  \
  }
// NOLINTEND(bugprone-macro-parentheses)
#define LIBRARY(name, type, element, vector, exp, tanh)                  \
  VECTOR_LOOP(name##_exp_##type, element, vector, exp(x))                \
  VECTOR_LOOP(name##_sigmoid_##type, element, vector, 1 / (1 + exp(-x))) \
  VECTOR_LOOP(name##_tanh_##type, element, vector, tanh(x))
LIBRARY(libmvec, f32, float, floats, mvec_exp_floats, mvec_tanh_floats)
LIBRARY(libmvec, f64, double, doubles, mvec_exp_doubles, mvec_tanh_doubles)
LIBRARY(sleef, f32, float, floats, SLEEF_F32(exp, u10), SLEEF_F32(tanh, u35))
LIBRARY(sleef, f64, double, doubles, SLEEF_F64(exp, u10), SLEEF_F64(tanh, u35))
VECTOR_LOOP(libmvec_log_f32, float, floats, mvec_log_floats(x))
VECTOR_LOOP(libmvec_sin_f32, float, floats, mvec_sin_floats(x))
VECTOR_LOOP(libmvec_cos_f32, float, floats, mvec_cos_floats(x))

double peak_multiply_adds(void) {
  enum { SUMS = 12, ROUNDS = 10000 };
  floats sums[SUMS] = {0};
  floats factor = sums[0] + 0.5f;
  __asm__ volatile("" : "+v"(factor));
  for (int round = 0; round < ROUNDS; round++) {
#pragma GCC unroll 12
    for (int i = 0; i < SUMS; i++)
      __asm__ volatile("vfmadd231ps %1, %1, %0" : "+v"(sums[i]) : "v"(factor));
  }
  return 2.0 * SUMS * ROUNDS * sizeof(floats) / sizeof(float);
}

void stream_copy(size_t n, const float* x, float* y) {
#pragma GCC unroll 4
  for (size_t i = 0; i < n; i += sizeof(floats) / sizeof(float)) {
    floats value;
    memcpy(&value, x + i, sizeof(value));
    __asm__("" : "+v"(value));  // Or the loop becomes a call of memcpy.
    memcpy(y + i, &value, sizeof(value));
  }
}
