// Arithmetic on sizes that cannot wrap.
#ifndef KILN_RUNTIME_SIZES_H_
#define KILN_RUNTIME_SIZES_H_

#include "../../gen/isas.h"

// No object is larger, or pointer differences within it would overflow.
#define KILN_MAX_BYTES ((size_t)PTRDIFF_MAX)

// A cache line, and the widest vector.
#define KILN_ALIGNMENT ((size_t)64)

// Scalar kernels call it, and can inline only what has their target.
KILN_TARGET_SCALAR
KILN_INLINE size_t kiln_min(size_t a, size_t b) { return a < b ? a : b; }

KILN_INLINE size_t kiln_max(size_t a, size_t b) { return a > b ? a : b; }

KILN_INLINE size_t kiln_divide_up(size_t a, size_t b) { return a / b + (a % b != 0); }

KILN_INLINE size_t kiln_round_up(size_t a, size_t unit) { return kiln_divide_up(a, unit) * unit; }

// How much of `left` to take, at most `most`. A small last piece would have too few sums to hide
// their latency, so the last two are of even size. A macro, since GCC cannot inline a function
// into a kernel whose target names a lesser Arm architecture than the command line does.
#define KILN_PIECE(left, most) \
  ((left) <= (most) ? (left) : (left) < (size_t)2 * (most) ? ((left) + 1) / 2 : (most))

// Bytes from `pointer` to the next cache line.
KILN_INLINE size_t kiln_padding(const void* pointer) {
  return (size_t)(0 - (uintptr_t)pointer) % KILN_ALIGNMENT;
}

// a * b, or SIZE_MAX if that wraps.
KILN_INLINE size_t kiln_saturating_product(size_t a, size_t b) {
#if KILN_GCC || KILN_CLANG
  size_t product;
  return __builtin_mul_overflow(a, b, &product) ? SIZE_MAX : product;
#else
  // The first test avoids the division for ordinary sizes.
  if ((a | b) >> (sizeof(size_t) * 4) != 0 && b != 0 && a > SIZE_MAX / b) return SIZE_MAX;
  return a * b;
#endif
}

#endif  // KILN_RUNTIME_SIZES_H_
