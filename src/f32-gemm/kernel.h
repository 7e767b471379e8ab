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
  // with each strip of rows, which hides their fetch behind its arithmetic.
  const float* next;
  size_t next_stride;
} kiln_f32_gemm_block;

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
KILN_INTERNAL void kiln_f32_gemm_prefetch_strip(const kiln_f32_gemm_block* block, size_t row,
                                                size_t rows);

// Where patches go: `height` rows from `row` on, and from `column` on while they fit before `end`.
#define KILN_F32_GEMM_PLACE \
  const kiln_f32_gemm_block *block, size_t row, size_t height, size_t column, size_t end

// Declares a patch's pointers to row i of A and C, from those of the row above.
#define KILN_F32_GEMM_ROW(i, above)                                      \
  const float* a##i = a##above + KILN_SIZE_IF(height > (i), block->lda); \
  float* c##i = c##above + KILN_SIZE_IF(height > (i), block->ldc)

// The initializer of a block that starts at `row` and `column` of another, and has its own C.
#define KILN_F32_GEMM_PART_AT(block, row, column, c, ldc)   \
  {0,                                                       \
   0,                                                       \
   (block)->k,                                              \
   (block)->a + (row) * (block)->lda,                       \
   (block)->lda,                                            \
   (block)->b + (column) * (block)->b_column_step,          \
   (block)->b_row_step,                                     \
   0,                                                       \
   c,                                                       \
   ldc,                                                     \
   (block)->bias != NULL ? (block)->bias + (column) : NULL, \
   (block)->flags,                                          \
   0.0f,                                                    \
   0.0f,                                                    \
   NULL,                                                    \
   0}

// How many of the `rest` of the rows the next strip takes. A kernel with `taller` patches, of 8
// rows by one vector and of 5 or 6 by two, uses them for few columns, and for last rows that would
// not fill a main patch.
KILN_TARGET_SCALAR
KILN_INLINE size_t kiln_f32_gemm_strip_rows(size_t rest, size_t n, size_t usual, int taller,
                                            size_t lanes) {
  size_t most = usual;
  if (taller && (n < 3 * lanes || (rest < 12 && rest % usual != 0))) most = n < 2 * lanes ? 8 : 6;
  return KILN_PIECE(rest, most);
}

// Defines, for one type of block, the body of every kernel: `cover` takes the rows from `row` on.
// A strip has the patches of one height, from one vector up to `widest`; each returns the next
// column. `partial` takes the last columns, fewer than a vector. `prefetch` and `clamp` may be
// null.
#define KILN_F32_GEMM_DEFINE_COVER(cover, strip_type, block_type)                                \
  typedef struct {                                                                               \
    size_t widest;                                                                               \
    size_t (*by_width[8])(const block_type*, size_t, size_t, size_t, size_t);                    \
  } strip_type;                                                                                  \
  KILN_TARGET_SCALAR                                                                             \
  KILN_INLINE void cover(const block_type* block, size_t row, const strip_type* strips,          \
                         size_t usual, int taller, size_t lanes,                                 \
                         size_t (*partial)(const block_type*, size_t, size_t, size_t, size_t),   \
                         void (*prefetch)(const block_type*, size_t, size_t),                    \
                         void (*clamp)(const block_type*, size_t, size_t)) {                     \
    for (size_t rows = 0; row < block->m; row += rows) {                                         \
      rows = kiln_f32_gemm_strip_rows(block->m - row, block->n, usual, taller, lanes);           \
      if (prefetch != NULL && block->k >= 256) prefetch(block, row, rows);                       \
      const strip_type* strip = &strips[rows - 1];                                               \
      size_t column = 0;                                                                         \
      while (block->n - column >= lanes) {                                                       \
        const size_t left = (block->n - column) / lanes;                                         \
        const size_t width = KILN_PIECE(left, strip->widest);                                    \
        const size_t end = left > 2 * width ? block->n - width * lanes : block->n;               \
        column = strip->by_width[width - 1](block, row, rows, column, end);                      \
      }                                                                                          \
      for (size_t done = 0; lanes > 1 && column != block->n && done < rows; done += usual) {     \
        partial(block, row + done, rows - done < usual ? rows - done : usual, column, block->n); \
        if (!taller) break;                                                                      \
      }                                                                                          \
      if (clamp != NULL && (block->flags & KILN_GEMM_CLAMP)) clamp(block, row, rows);            \
    }                                                                                            \
  }

KILN_F32_GEMM_DEFINE_COVER(kiln_f32_gemm_cover, kiln_f32_gemm_strip, kiln_f32_gemm_block)

#endif  // KILN_F32_GEMM_KERNEL_H_
