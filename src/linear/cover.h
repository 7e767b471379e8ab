// Covers a block of a linear layer, of any size, with calls to kernels.
#ifndef KILN_LINEAR_COVER_H_
#define KILN_LINEAR_COVER_H_

#include "kernel.h"

// From this many rows on, decoding into a panel pays.
#define KILN_LINEAR_PANEL_ROWS 7
#define KILN_LINEAR_FLOAT_PANEL_ROWS 24

// The widest patch of floats.
#define KILN_LINEAR_PATCH_WIDTH 64

// The records of one group of rows, for a chunk of `k` values.
KILN_INLINE size_t kiln_linear_group_bytes(const kiln_linear_table* table, size_t k) {
  return kiln_divide_up(k, KILN_LINEAR_PART) * table->group_bytes;
}

// It decodes codes into the block's panel, unless that is null.
KILN_INTERNAL void kiln_linear_cover(const kiln_linear_table* table,
                                     const kiln_linear_block* block);

// Widens floats into the block's panel, and leaves the rest to a kernel of the f32 product.
KILN_INTERNAL void kiln_linear_cover_by_f32_gemm(const kiln_linear_table* table,
                                                 const kiln_kernel* f32_gemm,
                                                 const kiln_linear_block* block);

#endif  // KILN_LINEAR_COVER_H_
