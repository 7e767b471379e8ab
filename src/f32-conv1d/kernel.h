// The contract of a 1-D convolution's kernel. It is private to Kiln, and free to change.
#ifndef KILN_F32_CONV1D_KERNEL_H_
#define KILN_F32_CONV1D_KERNEL_H_

#include "../runtime/checks.h"
#include "../runtime/hints.h"

// One side of a block's products. Term i of run r is at data[r * run_step + i * step].
typedef struct kiln_f32_conv1d_operand {
  const float* data;
  size_t step, run_step;
} kiln_f32_conv1d_operand;

// C = (C or 0) + bias + the sum of a[row] * b[column], over `runs` runs of `depth` terms, in order.
// With time in the lanes, a is the weights and b the signal. With channels there, they swap.
typedef struct kiln_f32_conv1d_block {
  size_t rows, vectors;  // Of C. Every vector is read and written whole.
  size_t runs, depth;    // Neither is zero.
  kiln_f32_conv1d_operand a, b;
  // The rows of a are adjacent within panels. A panel has all of them, or a multiple of four.
  size_t panel, panel_step;
  size_t vector_step;  // From one vector of b to the next.
  float* c;
  size_t ldc;
  const float *row_bias, *column_bias;  // At least one is null.
  int accumulates;
} kiln_f32_conv1d_block;

typedef void kiln_f32_conv1d_ukernel(const kiln_f32_conv1d_block* block);

// Moves `rows` rows of `columns` elements.
typedef void kiln_f32_conv1d_move(size_t rows, size_t columns, const float* from, size_t stride,
                                  float* to, size_t to_stride);

typedef struct kiln_f32_conv1d_table {
  kiln_f32_conv1d_ukernel* run;
  // The kernel for an a that has columns too, and rows `panel_step` apart. It takes one run, an
  // even number of vectors, and no row bias.
  kiln_f32_conv1d_ukernel* depthwise;
  kiln_f32_conv1d_move* copy;  // Forward, so `to` may overlap the front of `from`.
  kiln_f32_conv1d_move* transpose;
  size_t (*lanes)(void);
} kiln_f32_conv1d_table;

KILN_INLINE const kiln_f32_conv1d_table* kiln_f32_conv1d_table_of(const kiln_kernel* kernel) {
  return (const kiln_f32_conv1d_table*)kernel->private_table;
}

// Where patches go: at one `vector` of C, from `row` to `end`. `a` points to that row.
#define KILN_F32_CONV1D_PLACE \
  const kiln_f32_conv1d_block *block, const float *a, size_t row, size_t end, size_t vector

typedef void (*kiln_f32_conv1d_patches)(KILN_F32_CONV1D_PLACE);

// A kernel's patches of one height. Entry i is the widest that has at most i + 1 vectors.
typedef struct kiln_f32_conv1d_band {
  size_t widest;
  unsigned char widths[8];
  kiln_f32_conv1d_patches patches[8];
} kiln_f32_conv1d_band;

// Covers these rows with patches of one height.
KILN_TARGET_SCALAR
KILN_INLINE void kiln_f32_conv1d_cover(const kiln_f32_conv1d_block* block,
                                       const kiln_f32_conv1d_band* band, const float* a, size_t row,
                                       size_t end) {
  for (size_t vector = 0; vector < block->vectors;) {
    const size_t left = block->vectors - vector;
    // A last patch of one vector would have too few sums to hide their latency.
    const size_t most = left == band->widest + 1 ? (left + 1) / 2 : band->widest;
    const size_t entry = (left < most ? left : most) - 1;
    band->patches[entry](block, a, row, end, vector);
    vector += band->widths[entry];
  }
}

#endif  // KILN_F32_CONV1D_KERNEL_H_
