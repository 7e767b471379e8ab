// Correctly rounded square roots with no libm. A compiler's builtin calls libm to set errno.
#ifndef KILN_RUNTIME_SQRT_H_
#define KILN_RUNTIME_SQRT_H_

#include "compiler.h"

// The root of a binary float, given as bits, one digit at a time.
KILN_INLINE uint64_t kiln_sqrt_of_bits(uint64_t bits, int fraction_bits, int exponent_bits) {
  const uint64_t leading = UINT64_C(1) << fraction_bits;
  const uint64_t sign = leading << exponent_bits;
  const uint64_t infinity = sign - leading;
  if (bits == 0 || bits == sign || bits == infinity) return bits;
  if (bits > infinity) return bits | infinity | leading >> 1;

  // Twice the result's biased exponent, or one more.
  int exponent = (int)(bits >> fraction_bits) + (1 << (exponent_bits - 1)) - 1;
  uint64_t rest = bits < leading ? bits << 1 : (bits & (leading - 1)) | leading;
  for (; rest < leading; rest <<= 1) exponent--;
  rest <<= 1 + exponent % 2;

  // One digit more than fits. A root is never halfway between two floats, so that one rounds it.
  uint64_t root = 0;
  for (uint64_t digit = leading << 1; digit != 0; digit >>= 1, rest <<= 1) {
    if (rest >= 2 * root + digit) {
      rest -= 2 * root + digit;
      root += digit;
    }
  }
  return ((uint64_t)(exponent / 2 - 1) << fraction_bits) + (root + 1) / 2;
}

#if !(KILN_GCC || KILN_CLANG) || defined(__SOFTFP__)
#elif defined(__wasm__)
#define KILN_SQRT_FLOAT(x) x = __builtin_sqrtf(x)
#define KILN_SQRT_DOUBLE(x) x = __builtin_sqrt(x)
#elif KILN_ARCH_X86
#define KILN_SQRT_FLOAT(x) __asm__("sqrtss %0, %0" : "+x"(x))
#define KILN_SQRT_DOUBLE(x) __asm__("sqrtsd %0, %0" : "+x"(x))
#elif KILN_ARCH_ARM64 && defined(__ARM_FP)
#define KILN_SQRT_FLOAT(x) __asm__("fsqrt %s0, %s0" : "+w"(x))
#define KILN_SQRT_DOUBLE(x) __asm__("fsqrt %d0, %d0" : "+w"(x))
#elif KILN_ARCH_ARM32 && defined(__ARM_FP)
#define KILN_SQRT_FLOAT(x) __asm__("vsqrt.f32 %0, %0" : "+t"(x))
#if __ARM_FP & 8
#define KILN_SQRT_DOUBLE(x) __asm__("vsqrt.f64 %P0, %P0" : "+w"(x))
#endif
#elif defined(__riscv_flen) && defined(__riscv_fsqrt)
#define KILN_SQRT_FLOAT(x) __asm__("fsqrt.s %0, %0" : "+f"(x))
#if __riscv_flen >= 64
#define KILN_SQRT_DOUBLE(x) __asm__("fsqrt.d %0, %0" : "+f"(x))
#endif
#endif

KILN_TARGET_SCALAR KILN_INLINE float kiln_sqrt_of_float(float x) {
#ifdef KILN_SQRT_FLOAT
  KILN_SQRT_FLOAT(x);
#else
  uint32_t bits = 0;
  KILN_MEMCPY(&bits, &x, sizeof(x));
  bits = (uint32_t)kiln_sqrt_of_bits(bits, 23, 8);
  KILN_MEMCPY(&x, &bits, sizeof(x));
#endif
  return x;
}

KILN_TARGET_SCALAR KILN_INLINE double kiln_sqrt_of_double(double x) {
#ifdef KILN_SQRT_DOUBLE
  KILN_SQRT_DOUBLE(x);
#else
  uint64_t bits = 0;
  KILN_MEMCPY(&bits, &x, sizeof(x));
  bits = kiln_sqrt_of_bits(bits, 52, 11);
  KILN_MEMCPY(&x, &bits, sizeof(x));
#endif
  return x;
}

#endif  // KILN_RUNTIME_SQRT_H_
