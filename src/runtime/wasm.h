// Helpers for the wasm kernels.
#ifndef KILN_RUNTIME_WASM_H_
#define KILN_RUNTIME_WASM_H_

#include "compiler.h"

#ifdef __wasm_simd128__
#include <wasm_simd128.h>

// Clang would repeat a constant at each use, and V8 builds it there, in three instructions.
KILN_INLINE v128_t kiln_wasm_splat(int32_t x) {
  if (__builtin_constant_p(x)) __asm__("" : "+r"(x));
  return wasm_i32x4_splat(x);
}

// Four f16, each in the low half of its lane. With the exponent's top bits set, infinities and NaN
// stay what they are. A subnormal gains a leading 1, and is the smaller once that is taken off.
KILN_INLINE v128_t kiln_wasm_widen(v128_t halves) {
  const v128_t huge = wasm_v128_or(wasm_i32x4_shl(halves, 13), kiln_wasm_splat(0x70000000));
  const v128_t normal = wasm_f32x4_mul(huge, kiln_wasm_splat((127 - 112) << 23));
  const v128_t subnormal =
      wasm_f32x4_sub(wasm_f32x4_add(normal, normal), kiln_wasm_splat((127 - 14) << 23));
  const v128_t sign = wasm_v128_and(wasm_i32x4_shl(halves, 16), kiln_wasm_splat(INT32_MIN));
  return wasm_v128_or(wasm_f32x4_pmin(normal, subnormal), sign);
}

// The first or the last four of eight f16. The two calls share most of their work. Moved into
// place, the bits are 2^-112 times the value. Intel's CPUs are slow where that is subnormal, as
// blocks' scales often are, so this is for weights and caches.
KILN_INLINE v128_t kiln_wasm_widen_half(v128_t halves, int is_last) {
  const v128_t exponent = kiln_wasm_splat(0x7C007C00);
  const v128_t is_special = wasm_i16x8_eq(wasm_v128_and(halves, exponent), exponent);
  const v128_t kept =
      wasm_v128_and(wasm_i16x8_shr(halves, 3), kiln_wasm_splat(INT32_MIN | 0x0FFF8FFF));
  const v128_t high = wasm_v128_or(kept, wasm_v128_and(is_special, kiln_wasm_splat(0x70007000)));
  const v128_t low = wasm_i16x8_shl(halves, 13);
  const v128_t bits = is_last ? wasm_i16x8_shuffle(low, high, 4, 12, 5, 13, 6, 14, 7, 15)
                              : wasm_i16x8_shuffle(low, high, 0, 8, 1, 9, 2, 10, 3, 11);
  return wasm_f32x4_mul(bits, kiln_wasm_splat((127 + 112) << 23));
}
#endif

#endif  // KILN_RUNTIME_WASM_H_
