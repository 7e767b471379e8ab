// Size arithmetic that cannot wrap, and the checks that every matrix product makes.

#ifndef KILN_GEMM_CHECKS_H_
#define KILN_GEMM_CHECKS_H_

#include "../runtime/dispatch.h"
#include "../runtime/overlap.h"

// No object is larger, or pointer differences within it would overflow.
#define KILN_GEMM_MAX_BYTES ((size_t)PTRDIFF_MAX)

// The flags that products of every type know.
#define KILN_GEMM_FLAGS                                                                       \
  (KILN_REPRODUCIBLE | KILN_GEMM_TRANSPOSE_A | KILN_GEMM_TRANSPOSE_B | KILN_GEMM_ACCUMULATE | \
   KILN_GEMM_ANY_ORDER)

// Returns from the calling function if the check fails.
#define KILN_GEMM_TRY(check)                                  \
  do {                                                        \
    const kiln_status kiln_gemm_status = (check);             \
    if (kiln_gemm_status != KILN_OK) return kiln_gemm_status; \
  } while (0)

// A cache line, and the widest vector.
#define KILN_GEMM_ALIGNMENT ((size_t)64)

// Scalar kernels call it, and can inline only what has their target.
KILN_TARGET_SCALAR
KILN_INLINE size_t kiln_gemm_min(size_t a, size_t b) { return a < b ? a : b; }

KILN_INLINE size_t kiln_gemm_max(size_t a, size_t b) { return a > b ? a : b; }

KILN_INLINE size_t kiln_gemm_divide_up(size_t a, size_t b) { return a / b + (a % b != 0); }

KILN_INLINE size_t kiln_gemm_round_up(size_t a, size_t unit) {
  return kiln_gemm_divide_up(a, unit) * unit;
}

// How much of `left` to take, at most `most`. A small last piece would have too few sums to hide
// their latency, so the last two are of even size. A macro, since GCC cannot inline a function
// into a kernel whose target names a lesser Arm architecture than the command line does.
#define KILN_GEMM_PIECE(left, most) \
  ((left) <= (most) ? (left) : (left) < (size_t)2 * (most) ? ((left) + 1) / 2 : (most))

// Bytes from `pointer` to the next cache line.
KILN_INLINE size_t kiln_gemm_padding(const void* pointer) {
  return (size_t)(0 - (uintptr_t)pointer) % KILN_GEMM_ALIGNMENT;
}

// a * b, or SIZE_MAX if that wraps.
KILN_INLINE size_t kiln_gemm_saturating_product(size_t a, size_t b) {
#if KILN_GCC || KILN_CLANG
  size_t product;
  return __builtin_mul_overflow(a, b, &product) ? SIZE_MAX : product;
#else
  // The first test avoids the division for ordinary sizes.
  if ((a | b) >> (sizeof(size_t) * 4) != 0 && b != 0 && a > SIZE_MAX / b) return SIZE_MAX;
  return a * b;
#endif
}

// Checks a matrix of `rows` by `columns`, stored the other way round if `transposed`, and finds its
// memory.
KILN_INLINE kiln_status kiln_gemm_open_matrix(size_t rows, size_t columns, int transposed,
                                              const void* data, size_t stride, size_t element_bytes,
                                              kiln_region* region) {
  const size_t stored_rows = transposed ? columns : rows;
  const size_t stored_columns = transposed ? rows : columns;
  *region = kiln_bytes_region(data, 0);
  if (rows == 0 || columns == 0) return KILN_OK;
  if (data == NULL) return KILN_ERROR_NULL_POINTER;
  if (stride < stored_columns) return KILN_ERROR_STRIDE_TOO_SMALL;
  const size_t limit = KILN_GEMM_MAX_BYTES / element_bytes;
  const size_t last_row = kiln_gemm_saturating_product(stored_rows - 1, stride);
  if (stored_columns > limit || last_row > limit - stored_columns) return KILN_ERROR_SIZE_OVERFLOW;
  region->extent = (last_row + stored_columns) * element_bytes;
  region->width = stored_columns * element_bytes;
  region->stride = stride * element_bytes;
  return KILN_OK;
}

KILN_INLINE kiln_status kiln_gemm_check_matrix(size_t rows, size_t columns, int transposed,
                                               const void* data, size_t stride,
                                               size_t element_bytes) {
  kiln_region unused;
  return kiln_gemm_open_matrix(rows, columns, transposed, data, stride, element_bytes, &unused);
}

// For the workspace queries, which see sizes but no matrices.
KILN_INLINE kiln_status kiln_gemm_check_sizes(size_t m, size_t n, size_t k, size_t input_bytes) {
  const size_t limit = KILN_GEMM_MAX_BYTES / input_bytes;
  if (kiln_gemm_saturating_product(m, k) > limit || kiln_gemm_saturating_product(k, n) > limit ||
      kiln_gemm_saturating_product(m, n) > KILN_GEMM_MAX_BYTES / 4) {
    return KILN_ERROR_SIZE_OVERFLOW;
  }
  return KILN_OK;
}

KILN_INLINE kiln_status kiln_gemm_check_parallel(const kiln_parallel* parallel) {
  if (parallel == NULL) return KILN_OK;
  if (parallel->threads > 1 && parallel->parallel_for == NULL) return KILN_ERROR_NULL_POINTER;
  const size_t* reserved = parallel->reserved;
  return (reserved[0] | reserved[1] | reserved[2]) != 0 ? KILN_ERROR_UNKNOWN_FLAG : KILN_OK;
}

KILN_INLINE size_t kiln_gemm_threads(const kiln_parallel* parallel) {
  return parallel != NULL ? kiln_gemm_max(parallel->threads, 1) : 1;
}

KILN_INLINE kiln_status kiln_gemm_check_flags(uint32_t flags, uint32_t known,
                                              const size_t reserved[4]) {
  const size_t used = reserved[0] | reserved[1] | reserved[2] | reserved[3];
  return used != 0 || (flags & ~known) != 0 ? KILN_ERROR_UNKNOWN_FLAG : KILN_OK;
}

KILN_INLINE kiln_status kiln_gemm_check_order(uint32_t flags) {
  const uint32_t both = KILN_GEMM_ANY_ORDER | KILN_REPRODUCIBLE;
  return ((flags | KILN_BUILD_FLAGS) & both) == both ? KILN_ERROR_INVALID_ARGUMENT : KILN_OK;
}

KILN_INLINE kiln_status kiln_gemm_check_tensor_flags(uint32_t flags) {
  const int transposes = (flags & (KILN_GEMM_TRANSPOSE_A | KILN_GEMM_TRANSPOSE_B)) != 0;
  return transposes ? KILN_ERROR_INVALID_ARGUMENT : KILN_OK;
}

// The kernel that the options ask for, or the best if they name none. Null if it is of another
// op, needs another CPU, or is not of class plain when the flags have KILN_REPRODUCIBLE.
KILN_INLINE const kiln_kernel* kiln_gemm_choose(kiln_family* family, const kiln_kernel* asked,
                                                uint32_t flags) {
  if (asked == NULL) return kiln_choose(family, flags);
  if ((asked->features & ~kiln_cpu_detect()) != 0) return NULL;
  if ((flags & KILN_REPRODUCIBLE) != 0 && asked->arithmetic != KILN_CLASS_PLAIN) return NULL;
  for (size_t i = 0; i < family->count; ++i) {
    if (asked == &family->kernels[i]) return asked;
  }
  return NULL;
}

#endif  // KILN_GEMM_CHECKS_H_
