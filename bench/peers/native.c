#include "bench/peers/native.h"

#include <immintrin.h>
#include <sleef.h>
#include <string.h>

#define PLAIN_LOOP(name, second, expression)                             \
  static void plain_##name(size_t n, const float* a, second, float* y) { \
    for (size_t i = 0; i < n; i++) y[i] = expression;                    \
  }
PLAIN_LOOP(vmul, const float* b, a[i] * b[i])
PLAIN_LOOP(vadd, const float* b, a[i] + b[i])
PLAIN_LOOP(vaddrelu, const float* b, a[i] + b[i] > 0 ? a[i] + b[i] : 0)
PLAIN_LOOP(vscal, float s, a[i] * s)
PLAIN_LOOP(vaddbias, float s, a[i] + s)

static void plain_vrelu(size_t n, const float* x, float* y) {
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
floats mvec_erf_floats(floats x) __asm__(MVEC_F32(erf));
doubles mvec_exp_doubles(doubles x) __asm__(MVEC_F64(exp));
doubles mvec_tanh_doubles(doubles x) __asm__(MVEC_F64(tanh));

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
#define VECTOR_LOOP(name, element, vector, expression)                 \
  static void name(size_t n, const element* from, element* to) {       \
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
VECTOR_LOOP(libmvec_gelu_f32, float, floats, 0.5f * x * (1 + mvec_erf_floats(x * 0.70710678f)))
VECTOR_LOOP(libmvec_silu_f32, float, floats, x / (1 + mvec_exp_floats(-x)))
VECTOR_LOOP(sleef_log_f32, float, floats, SLEEF_F32(log, u35)(x))
VECTOR_LOOP(sleef_sin_f32, float, floats, SLEEF_F32(sin, u35)(x))
VECTOR_LOOP(sleef_cos_f32, float, floats, SLEEF_F32(cos, u35)(x))

#ifdef KILN_PEERS_AVX2
#define TABLE native_avx2
#else
#define TABLE native_widest
#endif
#define FUNCTIONS(name, type) name##_exp_##type, name##_sigmoid_##type, name##_tanh_##type
const native_peers TABLE = {
    .vmul = plain_vmul,
    .vadd = plain_vadd,
    .vaddrelu = plain_vaddrelu,
    .vscal = plain_vscal,
    .vaddbias = plain_vaddbias,
    .vrelu = plain_vrelu,
    .libmvec = {FUNCTIONS(libmvec, f32), FUNCTIONS(libmvec, f64)},
    .sleef = {FUNCTIONS(sleef, f32), FUNCTIONS(sleef, f64)},
    .log = libmvec_log_f32,
    .sin = libmvec_sin_f32,
    .cos = libmvec_cos_f32,
    .gelu = libmvec_gelu_f32,
    .silu = libmvec_silu_f32,
    .sleef_log = sleef_log_f32,
    .sleef_sin = sleef_sin_f32,
    .sleef_cos = sleef_cos_f32,
};
