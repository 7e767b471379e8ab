// Finds out whether a buffer that a call writes shares a byte with another.
#ifndef KILN_RUNTIME_OVERLAP_H_
#define KILN_RUNTIME_OVERLAP_H_

#include "compiler.h"

// Rows of `width` bytes, `stride` apart, from `start` up to `start + extent`.
typedef struct kiln_region {
  uintptr_t start;
  size_t extent, width, stride;
} kiln_region;

// Empty if `data` is null.
KILN_INLINE kiln_region kiln_bytes_region(const void* data, size_t bytes) {
  const kiln_region region = {(uintptr_t)data, bytes, 0, 0};
  return region;
}

// Of a matrix that has been checked. The stride is in elements.
KILN_INLINE kiln_region kiln_rows_region(const void* data, size_t rows, size_t columns,
                                         size_t stride, size_t element_bytes) {
  const size_t extent = rows == 0 || columns == 0 ? 0 : (rows - 1) * stride + columns;
  const kiln_region region = {(uintptr_t)data, extent * element_bytes, columns * element_bytes,
                              stride * element_bytes};
  return region;
}

// Whether one starts within the other's extent. They may still lie in each other's gaps. `a` is
// not empty.
KILN_INLINE int kiln_extents_meet(uintptr_t a, size_t a_extent, uintptr_t b, size_t b_extent) {
  return a + (a_extent - 1) - b < (a_extent - 1) + b_extent;
}

// `second` starts `offset` bytes into the extent of `first`. Neither is empty.
KILN_INLINE int kiln_rows_meet(const kiln_region* first, const kiln_region* second, size_t offset) {
  if (first->width == first->stride || first->width == first->extent) return 1;
  const int is_dense = second->width == second->stride || second->width == second->extent;
  const size_t width = is_dense ? second->extent : second->width;
  // Each row must fit in a gap. With equal strides, all fare as the first.
  for (size_t at = 0; at < first->extent - offset; at += second->stride) {
    const size_t column = (offset + at) % first->stride;
    if (column < first->width || width > first->stride - column) return 1;
    if (at + width == second->extent || second->stride == first->stride) break;
  }
  return 0;
}

// Exact: columns of one matrix that lie side by side do not overlap.
KILN_SELDOM static kiln_status kiln_find_overlap(const kiln_region* regions, size_t written,
                                                 size_t count) {
  for (const kiln_region* a = regions; a != regions + written; a++) {
    for (const kiln_region* b = a + 1; b != regions + count; b++) {
      if (a->start == 0 || a->extent == 0 || b->start == 0 || b->extent == 0) continue;
      const kiln_region *first = a->start < b->start ? a : b, *second = first == a ? b : a;
      const size_t offset = second->start - first->start;
      if (offset < first->extent && kiln_rows_meet(first, second, offset)) {
        return KILN_ERROR_OVERLAP;
      }
    }
  }
  return KILN_OK;
}

#if (KILN_GCC >= 8 || KILN_CLANG >= 14) && defined(__OPTIMIZE__) && !defined(__OPTIMIZE_SIZE__)
#define KILN_EACH_REGION _Pragma("GCC unroll 7")
#else
#define KILN_EACH_REGION
#endif

KILN_INLINE int kiln_first_meets_others(const kiln_region* regions, size_t count) {
  if (regions[0].start == 0) return 0;
  KILN_EACH_REGION
  for (size_t i = 1; i < count; i++) {
    if (kiln_extents_meet(regions[0].start, regions[0].extent, regions[i].start,
                          regions[i].extent)) {
      return 1;
    }
  }
  return 0;
}

// Takes up to seven regions, of which the call writes the first `written`, at most four. Unrolled,
// they stay in registers.
KILN_INLINE int kiln_may_overlap(const kiln_region* regions, size_t written, size_t count) {
  return kiln_first_meets_others(regions, count) ||
         (written > 1 && kiln_first_meets_others(regions + 1, count - 1)) ||
         (written > 2 && kiln_first_meets_others(regions + 2, count - 2)) ||
         (written > 3 && kiln_first_meets_others(regions + 3, count - 3));
}

KILN_INLINE kiln_status kiln_check_overlap(const kiln_region* regions, size_t written,
                                           size_t count) {
  if (!KILN_OUT_OF_LINE(kiln_may_overlap(regions, written, count))) return KILN_OK;
  kiln_region stored[7];
  KILN_EACH_REGION
  for (size_t i = 0; i < count; i++) stored[i] = regions[i];
  return kiln_find_overlap(stored, written, count);
}

// Declare the array with its size, which tcc miscounts from structs.
#define KILN_CHECK_OVERLAP(regions, written) \
  kiln_check_overlap(regions, written, sizeof(regions) / sizeof(kiln_region))

#endif  // KILN_RUNTIME_OVERLAP_H_
