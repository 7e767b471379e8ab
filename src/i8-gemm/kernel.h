// The contract of an 8-bit GEMM kernel. It is private to Kiln, and free to change.
//
// Kernels see packed operands, and B is always signed. The driver moves other types into range
// by flipping their top bit, which only shifts the zero point. Zero points become rank-one terms.
#ifndef KILN_I8_GEMM_KERNEL_H_
#define KILN_I8_GEMM_KERNEL_H_

#include "../runtime/hints.h"

// Packed operands are padded with zeros to a multiple of this along k.
#define KILN_I8_GEMM_DEPTH_UNIT 8

// C = C + offsets + A B + the sum of outer products of row and column factors, modulo 2^32.
// Arrays with an element per column are readable to the end of the last panel.
typedef struct kiln_i8_gemm_block {
  size_t m, n, k;  // k is padded.
  const void* a;   // Rows of k elements, in the kernel's format.
  size_t lda;      // It is k, unless A is read in place.
  const int8_t* b;
  size_t b_column_step;  // The panel of columns j onward starts at b + j * b_column_step.
  // Zero; or, if the kernel reads in place, the stride of a row-major B whose k needs no padding
  // and whose n is a multiple of the panel's width.
  size_t ldb;
  // With ldb: null, or minus the zero point of each row of A, which the kernel then takes off.
  const int32_t* minus_a_zeros;
  int32_t* c;
  size_t ldc;
  uint32_t flags;  // Only KILN_GEMM_ACCUMULATE is read: without it, C starts from 0.
  const int32_t* offsets;
  size_t terms;
  const int32_t* row_factors[2];
  const int32_t* column_factors[2];
  // If the kernel widens B: kiln_i8_gemm_widened_bytes, aligned, and kept from call to call.
  void* scratch;
  int new_a;  // Zero means that A is the same as in the last call with this scratch.
} kiln_i8_gemm_block;

typedef void kiln_i8_gemm_ukernel(const kiln_i8_gemm_block* block);

typedef enum kiln_i8_gemm_a_format {
  KILN_I8_GEMM_A_S8,
  KILN_I8_GEMM_A_U8,
  KILN_I8_GEMM_A_S16,
  // Pairs of rows are interleaved, 8 elements at a time. An odd last row is paired with zeros.
  KILN_I8_GEMM_A_S8_PAIRS
} kiln_i8_gemm_a_format;

typedef struct kiln_i8_gemm_tiling {
  size_t m, n;  // The main patch. n is a multiple of 8, and the width of a panel of B.
  // B[i, j] is element (i / group * n + j) * group + i % group of its panel. 1, 2, 4 or 8.
  size_t group;
  kiln_i8_gemm_a_format a_format;
  size_t widens_from;    // A block with at least this many rows needs scratch. 0 if none does.
  size_t in_place_rows;  // Up to so many, it is faster not to pack B. 0 if the kernel must.
} kiln_i8_gemm_tiling;

typedef struct kiln_i8_gemm_table {
  kiln_i8_gemm_ukernel* run;
  kiln_i8_gemm_tiling (*tiling)(void);
} kiln_i8_gemm_table;

KILN_INLINE const kiln_i8_gemm_table* kiln_i8_gemm_table_of(const kiln_kernel* kernel) {
  return (const kiln_i8_gemm_table*)kernel->private_table;
}

// The scratch of a kernel that widens B.
typedef struct kiln_i8_gemm_widened {
  int32_t* row_offsets;
  int32_t* offsets;
  int16_t* panels;
} kiln_i8_gemm_widened;

// n and B's elements are padded.
KILN_INLINE size_t kiln_i8_gemm_widened_bytes(size_t m, size_t n, size_t b_elements) {
  return ((m + 15) / 16 * 16 + n) * sizeof(int32_t) + b_elements * sizeof(int16_t);
}

KILN_INLINE kiln_i8_gemm_widened kiln_i8_gemm_widened_in(const kiln_i8_gemm_block* block,
                                                         size_t width) {
  kiln_i8_gemm_widened wide;
  wide.row_offsets = (int32_t*)block->scratch;
  wide.offsets = wide.row_offsets + (block->m + 15) / 16 * 16;
  wide.panels = (int16_t*)(void*)(wide.offsets + (block->n + width - 1) / width * width);
  return wide;
}

// Prefetches a patch of C while its sums are computed. That pays only in large products.
// A macro, since GCC cannot inline a function into a kernel whose target names a lesser Arm
// architecture than the command line does.
#define KILN_I8_GEMM_PREFETCH_PATCH(block, row, column, rows, width)          \
  do {                                                                        \
    if ((block)->k < 512 || (block)->n - (column) < (width)) break;           \
    const int32_t* kiln_patch = (block)->c + (row) * (block)->ldc + (column); \
    for (size_t kiln_line = 0; kiln_line < (rows); ++kiln_line) {             \
      KILN_PREFETCH(kiln_patch + kiln_line * (block)->ldc);                   \
      KILN_PREFETCH(kiln_patch + kiln_line * (block)->ldc + ((width) - 1));   \
    }                                                                         \
  } while (0)

// Writes the part of a patch that lies within C, when the last panel is not full.
static inline void kiln_i8_gemm_store_edge(const kiln_i8_gemm_block* block, size_t row,
                                           size_t column, size_t rows, size_t width,
                                           const int32_t* patch) {
  const int accumulate = (block->flags & KILN_GEMM_ACCUMULATE) != 0;
  const size_t columns = block->n - column;
  for (size_t i = 0; i < rows; ++i, patch += width) {
    int32_t* c = block->c + (row + i) * block->ldc + column;
    size_t j = 0;
    // A fixed length lets compilers use a vector.
    for (; columns - j >= 4; j += 4) {
      uint32_t sums[4], old[4] = {0, 0, 0, 0};
      KILN_MEMCPY(sums, patch + j, sizeof(sums));
      if (accumulate) KILN_MEMCPY(old, c + j, sizeof(old));
      for (size_t lane = 0; lane < 4; ++lane) sums[lane] += old[lane];
      KILN_MEMCPY(c + j, sums, sizeof(sums));
    }
    for (; j < columns; ++j) {
      c[j] = (int32_t)((uint32_t)patch[j] + (accumulate ? (uint32_t)c[j] : 0));
    }
  }
}

#endif  // KILN_I8_GEMM_KERNEL_H_
