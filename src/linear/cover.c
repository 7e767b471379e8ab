#include "cover.h"

#include "../f32-gemm/kernel.h"

// A multiple of every patch's height.
#define KILN_LINEAR_EDGE_ROWS 12
// One or two rows copy up to so many columns sooner than they call a kernel once more.
#define KILN_LINEAR_EDGE_COLUMNS 128

// Its rows from `row` on, which starts a group.
KILN_INLINE kiln_linear_block kiln_linear_rows_from(const kiln_linear_table* table,
                                                    kiln_linear_block block, size_t row) {
  const size_t row_bytes = table->quantize == NULL
                               ? block.ldx * sizeof(float)
                               : kiln_linear_group_bytes(table, block.k) / KILN_LINEAR_GROUP;
  block.m -= row;
  block.x = (const char*)block.x + row * row_bytes;
  block.y += row * block.ldy;
  return block;
}

// Its columns from `first`, which starts a strip, to `end`.
KILN_INLINE kiln_linear_block kiln_linear_columns(kiln_linear_block block, size_t first,
                                                  size_t end) {
  block.n = end - first;
  block.weights += first / KILN_LINEAR_STRIP * block.strip_bytes;
  block.y += first;
  if (block.bias != NULL) block.bias += first;
  return block;
}

// The panel, if any, is full. One or two last rows are faster without it.
static void kiln_linear_cover_strips(const kiln_linear_table* table,
                                     const kiln_linear_block* block) {
  const size_t m =
      block->panel != NULL ? (block->m + 1) / KILN_LINEAR_GROUP * KILN_LINEAR_GROUP : 0;
  if (m == 0 || m >= block->m) {
    (m == 0 ? table->run : table->multiply)(block);
    return;
  }
  kiln_linear_block part = *block;
  part.m = m;
  table->multiply(&part);
  part = kiln_linear_rows_from(table, *block, m);
  table->run(&part);
}

// Copies of a fixed size are inlined.
KILN_INLINE void kiln_linear_copy(float* to, const float* from, size_t n) {
  if (n < 4) {
    to[0] = from[0], to[n / 2] = from[n / 2], to[n - 1] = from[n - 1];
    return;
  }
  size_t j = 0;
  for (; n - j > 16; j += 16) KILN_MEMCPY(to + j, from + j, 16 * sizeof(float));
  if (n - j > 4) KILN_MEMCPY(to + j, from + j, 4 * sizeof(float));
  if (n - j > 8) KILN_MEMCPY(to + j + 4, from + j + 4, 4 * sizeof(float));
  if (n - j > 12) KILN_MEMCPY(to + j + 8, from + j + 8, 4 * sizeof(float));
  KILN_MEMCPY(to + n - 4, from + n - 4, 4 * sizeof(float));
}

// Kernels take whole strips, so a patch that ends within one works on a copy.
static void kiln_linear_cover_edge(const kiln_linear_table* table, const kiln_linear_block* block) {
  static const float zeros[KILN_LINEAR_STRIP] = {0};
  const size_t n = block->n, width = kiln_round_up(n, KILN_LINEAR_STRIP);
  float y[KILN_LINEAR_EDGE_ROWS * KILN_LINEAR_PATCH_WIDTH], bias[KILN_LINEAR_EDGE_COLUMNS];
  if (block->bias != NULL) {
    KILN_MEMCPY(bias + width - KILN_LINEAR_STRIP, zeros, sizeof(zeros));
    kiln_linear_copy(bias, block->bias, n);
  }
  for (size_t row = 0; row < block->m; row += KILN_LINEAR_EDGE_ROWS) {
    kiln_linear_block copy = kiln_linear_rows_from(table, *block, row);
    float* real = copy.y;
    copy.m = kiln_min(copy.m, KILN_LINEAR_EDGE_ROWS);
    copy.n = copy.ldy = width;
    copy.y = y;
    if (copy.bias != NULL) copy.bias = bias;
    for (size_t i = 0; i < copy.m && block->accumulates; i++) {
      KILN_MEMCPY(y + (i + 1) * width - KILN_LINEAR_STRIP, zeros, sizeof(zeros));
      kiln_linear_copy(y + i * width, real + i * block->ldy, n);
    }
    kiln_linear_cover_strips(table, &copy);
    for (size_t i = 0; i < copy.m; i++) kiln_linear_copy(real + i * block->ldy, y + i * width, n);
  }
}

static void kiln_linear_cover_columns(const kiln_linear_table* table,
                                      const kiln_linear_block* block) {
  (block->n % KILN_LINEAR_STRIP == 0 ? kiln_linear_cover_strips : kiln_linear_cover_edge)(table,
                                                                                          block);
}

void kiln_linear_cover(const kiln_linear_table* table, const kiln_linear_block* block) {
  const size_t n = block->n, width = table->panel_columns;
  size_t column = 0;
  for (; block->panel != NULL && column + width < n + KILN_LINEAR_STRIP; column += width) {
    const kiln_linear_block panel =
        kiln_linear_columns(*block, column, kiln_min(column + width, n));
    table->expand(&panel);
    kiln_linear_cover_columns(table, &panel);
  }
  // The last patch goes apart if it is not whole. A kernel may have a narrower one for it.
  size_t unit = table->quantize == NULL ? KILN_LINEAR_PATCH_WIDTH : KILN_LINEAR_STRIP;
  if (block->m <= 2)
    unit = n % KILN_LINEAR_STRIP != 0 ? KILN_LINEAR_EDGE_COLUMNS : KILN_LINEAR_STRIP;
  const size_t whole = n & (0 - unit);
  for (size_t end = whole; column < n; column = kiln_max(column, end), end = n) {
    if (column >= end) continue;
    kiln_linear_block part = kiln_linear_columns(*block, column, end);
    part.panel = NULL;
    kiln_linear_cover_columns(table, &part);
  }
}

void kiln_linear_cover_by_f32_gemm(const kiln_linear_table* table, const kiln_kernel* f32_gemm,
                                   const kiln_linear_block* block) {
  kiln_linear_block strips = *block;
  strips.n = kiln_round_up(block->n, KILN_LINEAR_STRIP);
  // If the two kernels' vectors differ, a row-major panel suits both.
  const size_t lanes = kiln_f32_gemm_table_of(f32_gemm)->tiling().lanes;
  strips.panel_row_step = lanes == table->lanes ? lanes : strips.n;
  strips.panel_column_step = lanes == table->lanes ? block->k | 1 : 1;
  table->expand(&strips);

  kiln_f32_gemm_block gemm = KILN_ZEROED;
  kiln_f32_gemm_set_a_and_c(&gemm, block->m, block->n, block->k, (const float*)block->x, block->ldx,
                            block->y, block->ldy);
  gemm.b = (const float*)block->panel;
  gemm.b_row_step = strips.panel_row_step;
  gemm.b_column_step = strips.panel_column_step;
  gemm.bias = block->bias;
  gemm.flags = block->accumulates ? KILN_GEMM_ACCUMULATE : 0;
  kiln_f32_gemm_table_of(f32_gemm)->run(&gemm);
}
