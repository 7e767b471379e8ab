// Enforces IEEE arithmetic, or stops the build with an error that names the flag to add. Fast-math
// deletes the NaN handling and the magic-number rounding that the kernels depend on.
#ifndef KILN_RUNTIME_IEEE_H_
#define KILN_RUNTIME_IEEE_H_

#include "target.h"

#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__) || \
    defined(__NO_SIGNED_ZEROS__) || (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)
#error "Kiln needs IEEE arithmetic: add -fno-fast-math after the other flags of this file"
#endif
#if defined(_M_FP_FAST)
#error "Kiln needs IEEE arithmetic: add /fp:precise after the other flags of this file"
#endif

#if (KILN_ARCH_X86 && (KILN_GCC || KILN_CLANG) && !defined(__SSE2_MATH__)) || \
    (KILN_GCC && KILN_ARCH_X86 && __FLT_EVAL_METHOD__ % 16 != 0) ||           \
    (defined(_M_IX86_FP) && _M_IX86_FP < 2)
#error "Kiln refuses x87 arithmetic, which keeps extra precision: add -msse2 -mfpmath=sse"
#elif defined(__FLT_EVAL_METHOD__) && (__FLT_EVAL_METHOD__ == 1 || __FLT_EVAL_METHOD__ == 2)
#if KILN_CLANG
#error "Kiln needs floats evaluated as floats: add -ffp-eval-method=source"
#else
#error "Kiln needs floats evaluated as floats: add -fexcess-precision=fast, or -msoft-float"
#endif
#endif

// A pragma cannot reach the intrinsics of a header that came before it.
#if defined(__XMMINTRIN_H) || defined(__ARM_NEON_H) || defined(__ARM_SVE_H) || \
    defined(__WASM_SIMD128_H)
#define KILN_AFTER_INTRINSICS 1
#else
#define KILN_AFTER_INTRINSICS 0
#endif

// Clang announces only some parts of fast-math by a macro, so switch the others off.
#if KILN_CLANG >= 11 && KILN_ARCH_X86 && !KILN_AFTER_INTRINSICS
#pragma float_control(precise, on)
#elif KILN_CLANG >= 11 && !KILN_AFTER_INTRINSICS
#pragma clang fp reassociate(off)
#elif KILN_MSVC
#pragma fp_contract(off)
#elif !KILN_GCC && !KILN_CLANG
#pragma STDC FP_CONTRACT OFF
#endif

#if (KILN_GCC || KILN_CLANG) && defined(__OPTIMIZE__)
static inline __attribute__((always_inline)) int kiln_same_bits(float a, float b) {
  uint32_t a_bits, b_bits;
  __builtin_memcpy(&a_bits, &a, sizeof(a));
  __builtin_memcpy(&b_bits, &b, sizeof(b));
  return a_bits == b_bits;
}

// For the parts that neither a macro nor a pragma covers. Only an optimizer that is breaking IEEE's
// rules can know one of these in advance. Otherwise the function compiles to a bare return.
static __attribute__((used)) void kiln_refuse_fast_math(float x, float y) {
  const float product = x * y;
  const int no_nans = x != x;
  const int no_infinities = __builtin_isinf(product);
  const int regroups = kiln_same_bits((x + y) - y, x);
  const int no_signed_zeros = kiln_same_bits(product + 0.0f, product);
  const int reciprocals = kiln_same_bits(x / 3.0f, x * (1.0f / 3.0f));
  if (__builtin_constant_p(no_nans) || __builtin_constant_p(no_infinities) ||
      __builtin_constant_p(regroups) || __builtin_constant_p(no_signed_zeros) ||
      __builtin_constant_p(reciprocals)) {
    __asm__(".error \"Kiln needs IEEE arithmetic: add -fno-fast-math after the other flags\"");
  }
}
#endif

#if defined(__cplusplus)
#define KILN_STATIC_ASSERT static_assert
#elif KILN_GCC
#define KILN_STATIC_ASSERT __extension__ _Static_assert
#else
#define KILN_STATIC_ASSERT(condition, message) extern char kiln_assertion[(condition) ? 1 : -1]
#endif

// Goes before code on doubles. GCC has a flag that rounds their constants to floats.
#define KILN_NEEDS_DOUBLE_CONSTANTS                 \
  KILN_STATIC_ASSERT(sizeof(0.1) == sizeof(double), \
                     "Kiln needs double constants: add -fno-single-precision-constant")

// Hides a product from the optimizer, which would otherwise fuse it with the next add and change
// the result's bits. Pragmas do not stop that in every compiler.
#if !(KILN_GCC || KILN_CLANG) || defined(__wasm__) || defined(__SOFTFP__)
#define KILN_KEEP_ROUNDED(value) (void)0
#elif KILN_ARCH_X86 && KILN_CLANG && KILN_CLANG < 10
// These refuse a register that is wider than the command line's, whatever the function's target.
#define KILN_KEEP_ROUNDED(value) __asm__("" : "+m"(value))
#elif KILN_ARCH_X86
#define KILN_KEEP_ROUNDED(value) __asm__("" : "+v"(value))
#elif KILN_ARCH_ARM64 || (KILN_ARCH_ARM32 && defined(__ARM_FP) && (__ARM_FP & 8))
#define KILN_KEEP_ROUNDED(value) __asm__("" : "+w"(value))
#elif defined(__riscv_flen) && __riscv_flen >= 64
#define KILN_KEEP_ROUNDED(value) __asm__("" : "+f"(value))
#elif KILN_GCC || KILN_ARCH_ARM32
#define KILN_KEEP_ROUNDED(value) __asm__("" : "+g"(value))
#else
#define KILN_KEEP_ROUNDED(value) __asm__("" : "+m"(value))
#endif

#endif  // KILN_RUNTIME_IEEE_H_
