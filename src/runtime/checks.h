// The checks of arguments that all layers make.

#ifndef KILN_RUNTIME_CHECKS_H_
#define KILN_RUNTIME_CHECKS_H_

#include "dispatch.h"
#include "overlap.h"
#include "sizes.h"

// Returns from the calling function if the check fails.
#define KILN_TRY(check)                           \
  do {                                            \
    const kiln_status kiln_tried = (check);       \
    if (kiln_tried != KILN_OK) return kiln_tried; \
  } while (0)

// Checks a matrix of `rows` by `columns`, stored the other way round if `transposed`, and finds its
// memory.
KILN_INLINE kiln_status kiln_open_matrix(size_t rows, size_t columns, int transposed,
                                         const void* data, size_t stride, size_t element_bytes,
                                         kiln_region* region) {
  const size_t stored_rows = transposed ? columns : rows;
  const size_t stored_columns = transposed ? rows : columns;
  *region = kiln_bytes_region(data, 0);
  if (rows == 0 || columns == 0) return KILN_OK;
  if (data == NULL) return KILN_ERROR_NULL_POINTER;
  if (stride < stored_columns) return KILN_ERROR_STRIDE_TOO_SMALL;
  const size_t limit = KILN_MAX_BYTES / element_bytes;
  const size_t last_row = kiln_saturating_product(stored_rows - 1, stride);
  if (stored_columns > limit || last_row > limit - stored_columns) return KILN_ERROR_SIZE_OVERFLOW;
  region->extent = (last_row + stored_columns) * element_bytes;
  region->width = stored_columns * element_bytes;
  region->stride = stride * element_bytes;
  return KILN_OK;
}

// Memory that Kiln lays out, such as packed weights.
KILN_INLINE kiln_status kiln_check_memory(const void* memory) {
  if (memory == NULL) return KILN_ERROR_NULL_POINTER;
  return (uintptr_t)memory % 4 != 0 ? KILN_ERROR_MISALIGNED : KILN_OK;
}

// Ends a size query. `bytes` is SIZE_MAX if it overflowed.
KILN_INLINE kiln_status kiln_report_size(size_t bytes, size_t* size) {
  if (size == NULL) return KILN_ERROR_NULL_POINTER;
  if (bytes > KILN_MAX_BYTES) return KILN_ERROR_SIZE_OVERFLOW;
  *size = bytes;
  return KILN_OK;
}

// For the workspace queries, which see sizes but no matrices.
KILN_INLINE kiln_status kiln_check_product_sizes(size_t m, size_t n, size_t k, size_t input_bytes) {
  const size_t limit = KILN_MAX_BYTES / input_bytes;
  if (kiln_saturating_product(m, k) > limit || kiln_saturating_product(k, n) > limit ||
      kiln_saturating_product(m, n) > KILN_MAX_BYTES / 4) {
    return KILN_ERROR_SIZE_OVERFLOW;
  }
  return KILN_OK;
}

KILN_INLINE kiln_status kiln_check_parallel(const kiln_parallel* parallel) {
  if (parallel == NULL) return KILN_OK;
  if (parallel->threads > 1 && parallel->parallel_for == NULL) return KILN_ERROR_NULL_POINTER;
  const size_t* reserved = parallel->reserved;
  return (reserved[0] | reserved[1] | reserved[2]) != 0 ? KILN_ERROR_UNKNOWN_FLAG : KILN_OK;
}

KILN_INLINE size_t kiln_thread_count(const kiln_parallel* parallel) {
  return parallel != NULL ? kiln_max(parallel->threads, 1) : 1;
}

KILN_INLINE kiln_status kiln_check_unused(uint32_t flags, const size_t* reserved, size_t count) {
  const size_t used = reserved[0] | reserved[count / 3] | reserved[count / 2] | reserved[count - 1];
  return used != 0 || flags != 0 ? KILN_ERROR_UNKNOWN_FLAG : KILN_OK;
}

// `reserved` is a struct's array, of up to four words.
#define KILN_CHECK_FLAGS(flags, known, reserved) \
  kiln_check_unused((flags) & ~(uint32_t)(known), reserved, sizeof(reserved) / sizeof(size_t))

// The kernel that the options ask for, or the best if they name none. It is unusable if it is of
// another op, needs another CPU, or is not of class plain when the flags have KILN_REPRODUCIBLE.
KILN_INLINE kiln_status kiln_choose_or_verify(kiln_family* family, const kiln_kernel* asked,
                                              uint32_t flags, const kiln_kernel** kernel) {
  *kernel = asked != NULL ? asked : kiln_choose(family, flags);
  if (asked == NULL) return KILN_OK;
  const int suits = (asked->features & ~kiln_cpu_detect()) == 0 &&
                    ((flags & KILN_REPRODUCIBLE) == 0 || asked->arithmetic == KILN_CLASS_PLAIN);
  for (size_t i = 0; suits && i < family->count; ++i) {
    if (asked == &family->kernels[i]) return KILN_OK;
  }
  return KILN_ERROR_UNUSABLE_KERNEL;
}

#endif  // KILN_RUNTIME_CHECKS_H_
