// Packed f32 weights with no header and no checks, for the driver and for Kiln's layers.
// Nothing here allocates, locks or calls the system.
//
//   const kiln_kernel* kernel = kiln_choose(&kiln_f32_gemm_family, flags);
//   const kiln_f32_panels layout = kiln_f32_panels_layout(kernel, n, k);
//   float* panels = ...;  // kiln_f32_panels_bytes(&layout), best aligned to 64.
//   kiln_f32_panels_pack(&layout, 0, n, b, ldb, 1, panels);
//   kiln_f32_panels_multiply_columns(&layout, panels, 0, n, m, a, lda, bias, 0, c, ldc);
#ifndef KILN_F32_GEMM_PANELS_H_
#define KILN_F32_GEMM_PANELS_H_

#include "../runtime/checks.h"
#include "kernel.h"

// B[k,n] as panels of `lanes` columns, each with its k rows one after another.
typedef struct kiln_f32_panels {
  kiln_f32_gemm_ukernel* multiply;
  size_t n, k;
  size_t lanes;
  size_t column_step;  // The panel of columns j onward starts at element j * column_step.
} kiln_f32_panels;

// Long panels get an odd length, or those that a patch reads together could share cache sets.
KILN_INLINE size_t kiln_f32_panels_step(size_t k) { return k < 128 ? k : k | 1; }

KILN_INLINE kiln_f32_panels kiln_f32_panels_layout(const kiln_kernel* kernel, size_t n, size_t k) {
  const kiln_f32_gemm_table* table = kiln_f32_gemm_table_of(kernel);
  const kiln_f32_panels layout = {table->run, n, k, table->tiling().lanes, kiln_f32_panels_step(k)};
  return layout;
}

// SIZE_MAX if that overflows.
KILN_INLINE size_t kiln_f32_panels_bytes(const kiln_f32_panels* layout) {
  const size_t panels = kiln_divide_up(layout->n, layout->lanes);
  return kiln_saturating_product(kiln_saturating_product(panels, layout->column_step),
                                 layout->lanes * sizeof(float));
}

// Fills `count` columns, from `first` on, with b[i * row_step + j * column_step] for i < k and
// j < count. One of those strides is 1. Columns may be filled in pieces, in any order.
KILN_INTERNAL void kiln_f32_panels_pack(const kiln_f32_panels* layout, size_t first, size_t count,
                                        const float* b, size_t row_step, size_t column_step,
                                        float* panels);

// to[j * to_stride + i] = from[i * from_stride + j], for i < rows and j < columns.
KILN_INTERNAL void kiln_f32_gemm_transpose(size_t rows, size_t columns, const float* from,
                                           size_t from_stride, float* to, size_t to_stride);

// Columns [first, first + count) of C = bias + A B, or with KILN_GEMM_ACCUMULATE of C + bias + A B.
// `first` is a multiple of layout->lanes. `bias`, which may be null, and `c` point to column 0.
// The bits are those of kiln_f32_gemm.
KILN_INLINE void kiln_f32_panels_multiply_columns(const kiln_f32_panels* layout,
                                                  const float* panels, size_t first, size_t count,
                                                  size_t m, const float* a, size_t lda,
                                                  const float* bias, uint32_t flags, float* c,
                                                  size_t ldc) {
  kiln_f32_gemm_block block;
  kiln_f32_gemm_set_a_and_c(&block, m, count, layout->k, a, lda, c + first, ldc);
  block.b = panels + first * layout->column_step;
  block.b_row_step = layout->lanes;
  block.b_column_step = layout->column_step;
  block.bias = bias != NULL ? bias + first : NULL;
  block.flags = flags & KILN_GEMM_ACCUMULATE;
  block.min = block.max = 0.0f;
  block.next = NULL;
  block.next_stride = 0;
  layout->multiply(&block);
}

#endif  // KILN_F32_GEMM_PANELS_H_
