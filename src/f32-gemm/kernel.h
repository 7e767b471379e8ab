// The contract of an f32 GEMM kernel. It is private to Kiln, and free to change.
#ifndef KILN_F32_GEMM_KERNEL_H_
#define KILN_F32_GEMM_KERNEL_H_

#include "../runtime/checks.h"
#include "../runtime/hints.h"

// C = clamp(C + bias + A B), for any m, n and k. The kernel covers C with patches, and touches
// nothing outside the matrices.
//
// B is read a vector of columns at a time: for j a multiple of the vector's lanes, B[i, j + lane]
// is b[i * b_row_step + j * b_column_step + lane]. That describes both a row-major matrix (ldb, 1)
// and packed panels (lanes, about k), so both go through the same code and give the same bits.
typedef struct kiln_f32_gemm_block {
  size_t m, n, k;
  const float* a;
  size_t lda;
  const float* b;
  size_t b_row_step, b_column_step;
  float* c;
  size_t ldc;
  const float* bias;  // May be null.
  uint32_t flags;     // Only KILN_GEMM_ACCUMULATE and KILN_GEMM_CLAMP are read.
  float min, max;
  // Null, or k rows of n elements that the caller reads next. The kernel prefetches a few of them
  // with each band of rows, which hides their fetch behind its arithmetic.
  const float* next;
  size_t next_stride;
} kiln_f32_gemm_block;

KILN_INLINE void kiln_f32_gemm_set_a_and_c(kiln_f32_gemm_block* block, size_t m, size_t n, size_t k,
                                           const float* a, size_t lda, float* c, size_t ldc) {
  block->m = m;
  block->n = n;
  block->k = k;
  block->a = a;
  block->lda = lda;
  block->c = c;
  block->ldc = ldc;
}

typedef void kiln_f32_gemm_ukernel(const kiln_f32_gemm_block* block);

typedef struct kiln_f32_gemm_tiling {
  size_t m, n;   // The main patch.
  size_t lanes;  // Columns in a vector, and so in a packed panel. A power of two.
} kiln_f32_gemm_tiling;

typedef struct kiln_f32_gemm_table {
  kiln_f32_gemm_ukernel* run;
  kiln_f32_gemm_tiling (*tiling)(void);  // A scalable ISA's is known only at run time.
} kiln_f32_gemm_table;

KILN_INLINE const kiln_f32_gemm_table* kiln_f32_gemm_table_of(const kiln_kernel* kernel) {
  return (const kiln_f32_gemm_table*)kernel->private_table;
}

// Prefetches the rows of A and C that follow [row, row + rows). In a large matrix each lies in a
// new page, where the hardware would not look ahead, and a patch cannot start without its C.
KILN_INTERNAL void kiln_f32_gemm_prefetch_band(const kiln_f32_gemm_block* block, size_t row,
                                               size_t rows);

// Where patches go: `height` rows from `row` on, and from `column` on while they fit before `end`.
#define KILN_F32_GEMM_PLACE(type) \
  const type *block, size_t row, size_t height, size_t column, size_t end

// Declares a patch's pointers to row i of A and C, from those of the row above.
#define KILN_F32_GEMM_ROW(i, above)                                      \
  const float* a##i = a##above + KILN_SIZE_IF(height > (i), block->lda); \
  float* c##i = c##above + KILN_SIZE_IF(height > (i), block->ldc)

// How many of the `rest` of the rows the next band takes. A kernel with `taller` patches, of 8
// rows by one vector and of 5 or 6 by two, uses them for few columns, and for last rows that would
// not fill a main patch.
KILN_TARGET_SCALAR
KILN_INLINE size_t kiln_f32_gemm_band_rows(size_t rest, size_t n, size_t usual, int taller,
                                           size_t lanes) {
  size_t most = usual;
  if (taller && (n < 3 * lanes || (rest < 12 && rest % usual != 0))) most = n < 2 * lanes ? 8 : 6;
  return KILN_PIECE(rest, most);
}

// Moves `column` past all whole vectors of the `rows` from `row` on, with the patches of `band`. A
// macro, since blocks are of several types. GCC would copy code for what it knew of the first two.
#define KILN_F32_GEMM_COVER_BAND(lanes)                                          \
  KILN_FORGET(band);                                                             \
  KILN_FORGET(column);                                                           \
  while (block->n - column >= (lanes)) {                                         \
    const size_t left = (block->n - column) / (lanes);                           \
    const size_t width = KILN_PIECE(left, band->widest);                         \
    const size_t end = left > 2 * width ? block->n - width * (lanes) : block->n; \
    column = band->by_width[width - 1](block, row, rows, column, end);           \
  }

#endif  // KILN_F32_GEMM_KERNEL_H_
