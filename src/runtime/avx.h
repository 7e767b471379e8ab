// immintrin.h, with what each compiler needs around it.
#ifndef KILN_RUNTIME_AVX_H_
#define KILN_RUNTIME_AVX_H_

#include "../../gen/isas.h"

#if KILN_HAVE_AVX
#include <immintrin.h>

// Before version 19, clang-cl's leaves out the ISAs that the command line does not enable.
#if KILN_CLANG && KILN_CLANG < 19 && defined(_MSC_VER)
#include <smmintrin.h>

#include <avxintrin.h>

#include <avx2intrin.h>
#include <f16cintrin.h>
#include <fmaintrin.h>

#include <avx512fintrin.h>

#include <avx512bwintrin.h>
#include <avx512dqintrin.h>
#include <avx512vlintrin.h>
#include <avx512vnniintrin.h>

#include <avx512vlbwintrin.h>
#include <avx512vldqintrin.h>
#if KILN_HAVE_AVXVNNI
#include <avxvnniintrin.h>
#endif
#endif

// Starts a function that must return with clean upper halves, or SSE code after it runs slowly.
// GCC sees to that itself only from -O2 on. With exceptions, a cleanup would need their runtime.
#if KILN_GCC && !defined(__EXCEPTIONS)
KILN_TARGET("avx") static inline __attribute__((always_inline)) void kiln_zero_upper(char* scope) {
  (void)scope;
  _mm256_zeroupper();
}
#define KILN_ZERO_UPPER_ON_RETURN char kiln_scope __attribute__((cleanup(kiln_zero_upper), unused))
#else
#define KILN_ZERO_UPPER_ON_RETURN (void)0
#endif

KILN_TARGET("avx") KILN_INLINE __m256i kiln_mm256_join(__m128i low, __m128i high) {
  return _mm256_insertf128_si256(_mm256_castsi128_si256(low), high, 1);
}

// AVX has no arithmetic on 256 bits of integers. These stand in for AVX2's.
#define KILN_LOW(x) _mm256_castsi256_si128(x)
#define KILN_HIGH(x) _mm256_extractf128_si256(x, 1)
#define KILN_IN_HALVES(name, type, low, high)                                             \
  KILN_TARGET("avx") KILN_INLINE __m256i kiln_mm256_##name(__m256i a, type b) {           \
    return kiln_mm256_join(_mm_##name(KILN_LOW(a), low), _mm_##name(KILN_HIGH(a), high)); \
  }
#define KILN_AS_FLOATS(name, as)                                                             \
  KILN_TARGET("avx") KILN_INLINE __m256i kiln_mm256_##name(__m256i a, __m256i b) {           \
    return _mm256_castps_si256(_mm256_##as(_mm256_castsi256_ps(a), _mm256_castsi256_ps(b))); \
  }
KILN_IN_HALVES(add_epi32, __m256i, KILN_LOW(b), KILN_HIGH(b))
KILN_IN_HALVES(sub_epi32, __m256i, KILN_LOW(b), KILN_HIGH(b))
KILN_IN_HALVES(mullo_epi32, __m256i, KILN_LOW(b), KILN_HIGH(b))
KILN_IN_HALVES(slli_epi32, int, b, b)
KILN_IN_HALVES(slli_epi64, int, b, b)
KILN_IN_HALVES(srai_epi32, int, b, b)
KILN_AS_FLOATS(and_si256, and_ps)
KILN_AS_FLOATS(or_si256, or_ps)
KILN_AS_FLOATS(xor_si256, xor_ps)

// Unoptimized, every intrinsic is inlined with stack slots of its own, and a kernel takes over
// 100 KB. As real calls, the common ones take a fifth of that.
#if KILN_SPARES_STACK
#define KILN_AS_CALL(bits, isa, name, result, parameters, arguments)      \
  KILN_TARGET(isa) KILN_INLINE result kiln_mm##bits##_##name parameters { \
    return _mm##bits##_##name##_ps arguments;                             \
  }
#define KILN_AS_CALLS(bits, isa, vector)                                                   \
  KILN_AS_CALL(bits, isa, add, vector, (vector a, vector b), (a, b))                       \
  KILN_AS_CALL(bits, isa, sub, vector, (vector a, vector b), (a, b))                       \
  KILN_AS_CALL(bits, isa, mul, vector, (vector a, vector b), (a, b))                       \
  KILN_AS_CALL(bits, isa, div, vector, (vector a, vector b), (a, b))                       \
  KILN_AS_CALL(bits, isa, min, vector, (vector a, vector b), (a, b))                       \
  KILN_AS_CALL(bits, isa, max, vector, (vector a, vector b), (a, b))                       \
  KILN_AS_CALL(bits, isa ",fma", fmadd, vector, (vector a, vector b, vector c), (a, b, c)) \
  KILN_AS_CALL(bits, isa, set1, vector, (float x), (x))                                    \
  KILN_AS_CALL(bits, isa, loadu, vector, (const float* from), (from))                      \
  KILN_TARGET(isa) KILN_INLINE void kiln_mm##bits##_storeu(float* to, vector x) {          \
    _mm##bits##_storeu_ps(to, x);                                                          \
  }
KILN_AS_CALLS(256, "avx", __m256)
KILN_AS_CALLS(512, "avx512f", __m512)
// NOLINTBEGIN(bugprone-reserved-identifier)
#define _mm256_add_ps kiln_mm256_add
#define _mm256_sub_ps kiln_mm256_sub
#define _mm256_mul_ps kiln_mm256_mul
#define _mm256_div_ps kiln_mm256_div
#define _mm256_min_ps kiln_mm256_min
#define _mm256_max_ps kiln_mm256_max
#define _mm256_fmadd_ps kiln_mm256_fmadd
#define _mm256_set1_ps kiln_mm256_set1
#define _mm256_loadu_ps kiln_mm256_loadu
#define _mm256_storeu_ps kiln_mm256_storeu
#define _mm512_add_ps kiln_mm512_add
#define _mm512_sub_ps kiln_mm512_sub
#define _mm512_mul_ps kiln_mm512_mul
#define _mm512_div_ps kiln_mm512_div
#define _mm512_min_ps kiln_mm512_min
#define _mm512_max_ps kiln_mm512_max
#define _mm512_fmadd_ps kiln_mm512_fmadd
#define _mm512_set1_ps kiln_mm512_set1
#define _mm512_loadu_ps kiln_mm512_loadu
#define _mm512_storeu_ps kiln_mm512_storeu
// NOLINTEND(bugprone-reserved-identifier)
#endif

#endif
#endif  // KILN_RUNTIME_AVX_H_
