// The f32 side of the blocking driver: what to pack, the block sizes, and each block's work.
//
// A is read in place unless it is transposed. A few of its rows stay in the L1 cache while the
// kernel reads a block of B from L2. Blocks are long in K and short in N, since each block of K
// must load C again.

#include "driver.h"

#include "../../gen/families.h"
#include "../gemm/blocking.h"
#include "dot/driver.h"

#define KILN_F32_GEMM_DEPTH 1024

// Rows of A that are multiplied by each packed block of B. They should stay in the last level of
// cache.
#define KILN_F32_GEMM_HEIGHT 1024

// In any order, a longer k is summed in parts of this length, which are added up as doubles. The
// sums of a block, so many rows high, then live in the scratch.
#define KILN_F32_GEMM_PART 512
#define KILN_F32_GEMM_PART_HEIGHT 192
#define KILN_F32_GEMM_PART_OUTPUTS (KILN_F32_GEMM_PART_HEIGHT * 96)
#define KILN_F32_GEMM_PART_BYTES (sizeof(double) + sizeof(float))

// With this few rows of A, packing B does not pay. B is then read in place, in bands of so few rows
// that the hardware prefetches them all.
#define KILN_F32_GEMM_FEW_ROWS 16
#define KILN_F32_GEMM_BAND 8
#define KILN_F32_GEMM_BAND_FLOATS 8192

typedef struct kiln_f32_gemm_product {
  const kiln_kernel* kernel;
  const kiln_f32_gemm_block* whole;
  const kiln_f32_gemm_options* options;
  int packs_b;
  size_t depth;                  // Of what is packed or streamed at a time.
  size_t a_offset, sums_offset;  // In the scratch, after the panels of B.
} kiln_f32_gemm_product;

static int kiln_f32_gemm_sums_in_parts(size_t k, uint32_t flags) {
  return (flags & KILN_GEMM_ANY_ORDER) != 0 && k > KILN_F32_GEMM_DEPTH;
}

// Short rows share pages, so a band can take more of them. It divides a part.
static size_t kiln_f32_gemm_band(size_t n) {
  size_t band = KILN_F32_GEMM_BAND;
  while (band < KILN_F32_GEMM_PART && n <= KILN_F32_GEMM_BAND_FLOATS / band) band *= 2;
  return band;
}

// `m` is a task's rows. If true, it is true for all larger products, as the size query assumes.
static int kiln_f32_gemm_packs_b(size_t m, size_t n, size_t k, uint32_t flags) {
  if ((flags & KILN_F32_GEMM_PACKED_B) != 0) return 0;
  if ((flags & KILN_GEMM_TRANSPOSE_B) != 0) return 1;
  return m > KILN_F32_GEMM_FEW_ROWS && !kiln_f32_gemm_is_small(m, n, k);
}

// Bytes of scratch for that many packed columns of B, or rows of A.
static size_t kiln_f32_gemm_packed_bytes(size_t count, size_t depth) {
  return kiln_round_up(count * kiln_f32_panels_step(depth) * sizeof(float), KILN_ALIGNMENT);
}

// Sets the job's sizes, and the rest of the product.
static void kiln_f32_gemm_lay_out(size_t m, size_t n, size_t k, uint32_t flags,
                                  const kiln_parallel* parallel, kiln_f32_gemm_product* product,
                                  kiln_gemm_job* job) {
  const kiln_f32_gemm_tiling tiling = kiln_f32_gemm_table_of(product->kernel)->tiling();
  const int is_stream = m <= KILN_F32_GEMM_FEW_ROWS && n >= KILN_GEMM_STREAM_COST &&
                        (flags & (KILN_F32_GEMM_PACKED_B | KILN_GEMM_TRANSPOSE_B)) == 0;
  // Tasks meet at a multiple of 16 columns, so that aligned rows of C share no cache line.
  kiln_grid_init(&job->grid, m, n, k, is_stream ? m : tiling.m,
                 tiling.lanes > 16 ? tiling.lanes : 16,
                 is_stream ? KILN_GEMM_STREAM_COST : 2 * KILN_FETCH_COST, parallel);
  job->k = k;
  product->packs_b = kiln_f32_gemm_packs_b(job->grid.task_m, n, k, flags);

  const int streams_b = (flags & KILN_F32_GEMM_PACKED_B) == 0 && !product->packs_b &&
                        !kiln_f32_gemm_is_small(job->grid.task_m, n, k);
  const int in_parts = kiln_f32_gemm_sums_in_parts(k, flags);
  const size_t depth = streams_b  ? kiln_f32_gemm_band(n)
                       : in_parts ? KILN_F32_GEMM_PART
                                  : KILN_F32_GEMM_DEPTH;
  product->depth = in_parts ? depth : kiln_gemm_block_size(k, depth, k > depth ? 4 : 1);
  job->block_k = in_parts ? k : product->depth;
  const size_t height = in_parts ? KILN_F32_GEMM_PART_HEIGHT : KILN_F32_GEMM_HEIGHT;
  job->block_m = kiln_min(m, kiln_gemm_block_size(job->grid.task_m, height, tiling.m));
  size_t width = KILN_GEMM_BLOCK_BYTES / sizeof(float) / product->depth;
  // One band of rows reads each weight once, so blocks would only cut its patches short.
  const int packed = (flags & KILN_F32_GEMM_PACKED_B) != 0;
  if (packed && job->block_m <= tiling.m) width = SIZE_MAX;
  // Two bands that are not of the main height have patches of two vectors.
  const size_t unit = packed && job->block_m < kiln_max(2 * tiling.m, 12) ? 2 * tiling.n : tiling.n;
  if (in_parts) width = kiln_min(width, KILN_F32_GEMM_PART_OUTPUTS / job->block_m);
  const size_t columns = kiln_round_up(job->grid.task_n, tiling.lanes);
  job->block_n =
      columns <= width ? columns : kiln_min(columns, kiln_gemm_block_size(columns, width, unit));

  const size_t packed_rows = (flags & KILN_GEMM_TRANSPOSE_A) != 0 ? job->block_m : 0;
  const size_t outputs = in_parts ? job->block_m * kiln_min(job->block_n, n) : 0;
  product->a_offset =
      kiln_f32_gemm_packed_bytes(product->packs_b ? job->block_n : 0, product->depth);
  product->sums_offset =
      product->a_offset + kiln_f32_gemm_packed_bytes(packed_rows, product->depth);
  job->scratch_bytes =
      product->sums_offset + kiln_round_up(outputs * KILN_F32_GEMM_PART_BYTES, KILN_ALIGNMENT);
}

void kiln_f32_gemm_pack_b(const kiln_kernel* kernel, const kiln_f32_panels* layout, const float* b,
                          size_t row_step, size_t column_step, float* panels) {
#if KILN_HAS_F32_GEMM_DOT
  if (column_step != 1 && layout->k != 0 &&
      kiln_f32_gemm_dot_pack(kernel, layout->n, layout->k, b, column_step, panels)) {
    return;
  }
#endif
  (void)kernel;
  // Whole vectors of the last panel may be read, and subnormals there would be slow.
  const size_t whole = layout->n - layout->n % layout->lanes;
  for (size_t i = 0; whole != layout->n && i < layout->k * layout->lanes; i++) {
    panels[whole * layout->column_step + i] = 0;
  }
  kiln_f32_panels_pack(layout, 0, layout->n, b, row_step, column_step, panels);
}

static void kiln_f32_gemm_pack_a(const void* argument, const kiln_gemm_box* box, char* scratch) {
  const kiln_f32_gemm_product* product = (const kiln_f32_gemm_product*)argument;
  const kiln_f32_gemm_block* whole = product->whole;
  kiln_f32_gemm_transpose(box->k, box->m, whole->a + box->k0 * whole->lda + box->m0, whole->lda,
                          (float*)(void*)(scratch + product->a_offset),
                          kiln_f32_panels_step(box->k));
}

// Runs a block of two panels of 8 columns, of which the second is not full, through a C of whole
// vectors. One patch then takes both, where two narrow ones would each wait for their sums.
KILN_COLD static void kiln_f32_gemm_run_padded(const kiln_kernel* kernel,
                                               const kiln_f32_gemm_block* block) {
  enum { kRows = 24, kWidth = 16 };
  float copy[(kRows + 1) * kWidth];
  for (size_t i = 0; i < sizeof(copy) / sizeof(float); i++) copy[i] = 0;
  const size_t bytes = block->n * sizeof(float);
  const int accumulates = (block->flags & KILN_GEMM_ACCUMULATE) != 0;
  kiln_f32_gemm_block part = *block;
  part.n = kWidth;
  part.c = copy + kWidth;
  part.ldc = kWidth;
  part.next = NULL;
  if (block->bias != NULL) part.bias = (const float*)KILN_MEMCPY(copy, block->bias, bytes);
  for (size_t row = 0; row < block->m; row += part.m) {
    float* c = block->c + row * block->ldc;
    part.m = kiln_min(block->m - row, kRows);
    part.a = block->a + row * block->lda;
    for (size_t i = 0; accumulates && i < part.m; i++) {
      KILN_MEMCPY(part.c + i * kWidth, c + i * block->ldc, bytes);
    }
    kiln_f32_gemm_table_of(kernel)->run(&part);
    for (size_t i = 0; i < part.m; i++) KILN_MEMCPY(c + i * block->ldc, part.c + i * kWidth, bytes);
  }
}

// `block` is the whole product with the box's C, bias and flags. Finds its A and B, and runs it.
static void kiln_f32_gemm_run_box(const kiln_f32_gemm_product* product, kiln_f32_gemm_block block,
                                  const kiln_gemm_box* box, char* scratch) {
  block.m = box->m;
  block.n = box->n;
  block.k = box->k;
  if ((block.flags & KILN_GEMM_TRANSPOSE_A) != 0) {
    block.a = (const float*)(void*)(scratch + product->a_offset);
    block.lda = kiln_f32_panels_step(box->k);
  } else {
    block.a += box->m0 * block.lda + box->k0;
  }

  block.b += box->k0 * block.b_row_step + box->n0 * block.b_column_step;
  if (product->packs_b) {
    const kiln_f32_panels layout = kiln_f32_panels_layout(product->kernel, box->n, box->k);
    float* panels = (float*)(void*)scratch;
    kiln_f32_gemm_pack_b(product->kernel, &layout, block.b, block.b_row_step, block.b_column_step,
                         panels);
    if (block.b_column_step == 1 && box->n0 + 2 * box->n <= product->whole->n) {
      block.next = block.b + box->n;
      block.next_stride = block.b_row_step;
    }
    block.b = panels;
    block.b_row_step = layout.lanes;
    block.b_column_step = layout.column_step;
  }
  // In panels, the step between rows is a vector.
  if ((product->packs_b || (block.flags & KILN_F32_GEMM_PACKED_B) != 0) && block.k >= 128 &&
      block.b_row_step == 8 && block.n > 8 && block.n < 16) {
    kiln_f32_gemm_run_padded(product->kernel, &block);
    return;
  }
  kiln_f32_gemm_table_of(product->kernel)->run(&block);
}

static void kiln_f32_gemm_multiply(const void* argument, const kiln_gemm_box* box, char* scratch) {
  const kiln_f32_gemm_product* product = (const kiln_f32_gemm_product*)argument;
  kiln_f32_gemm_block block = *product->whole;
  if (box->k0 + box->k < block.k) block.flags &= ~(uint32_t)KILN_GEMM_CLAMP;
  if (box->k0 > 0) block.flags |= KILN_GEMM_ACCUMULATE;
  if (box->k0 == 0)
    kiln_f32_gemm_start_rows(product->whole, product->options, box->m0, box->m, box->n0, box->n);
  block.bias = box->k0 == 0 && block.bias != NULL ? block.bias + box->n0 : NULL;
  block.c += box->m0 * block.ldc + box->n0;
  kiln_f32_gemm_run_box(product, block, box, scratch);
}

// The box has all of k.
KILN_COLD static void kiln_f32_gemm_multiply_in_parts(const void* argument,
                                                      const kiln_gemm_box* box, char* scratch) {
  const kiln_f32_gemm_product* product = (const kiln_f32_gemm_product*)argument;
  const kiln_f32_gemm_block* whole = product->whole;
  const size_t outputs = box->m * box->n;
  double* totals = (double*)(void*)(scratch + product->sums_offset);
  kiln_f32_gemm_block block = *whole;
  block.c = (float*)(void*)(totals + outputs);
  block.ldc = box->n;
  block.bias = NULL;
  for (size_t i = 0; i < outputs; i++) totals[i] = 0;
  kiln_gemm_box part = *box;
  for (; part.k0 < box->k; part.k0 += part.k) {
    part.k = kiln_min(product->depth, box->k - part.k0);
    block.flags = whole->flags & KILN_GEMM_TRANSPOSE_A;
    if (block.flags != 0) kiln_f32_gemm_pack_a(product, &part, scratch);
    if (part.k0 % KILN_F32_GEMM_PART != 0) block.flags |= KILN_GEMM_ACCUMULATE;
    kiln_f32_gemm_run_box(product, block, &part, scratch);
    if ((part.k0 + part.k) % KILN_F32_GEMM_PART != 0 && part.k0 + part.k < box->k) continue;
    for (size_t i = 0; i < outputs; i++) totals[i] += (double)block.c[i];
  }
  kiln_f32_gemm_start_rows(whole, product->options, box->m0, box->m, box->n0, box->n);
  float* c = whole->c + box->m0 * whole->ldc + box->n0;
  for (size_t i = 0; i < box->m; i++) {
    for (size_t j = 0; j < box->n; j++) {
      const float old = (whole->flags & KILN_GEMM_ACCUMULATE) != 0 ? c[i * whole->ldc + j] : 0.0f;
      const float bias = whole->bias != NULL ? whole->bias[box->n0 + j] : 0.0f;
      c[i * whole->ldc + j] = (float)(totals[i * box->n + j] + (double)old + (double)bias);
    }
  }
  if ((whole->flags & KILN_GEMM_CLAMP) != 0)
    kiln_f32_gemm_clamp(product->kernel, whole, box->m, box->n, c);
}

KILN_COLD size_t kiln_f32_gemm_run_bytes(const kiln_kernel* kernel, size_t m, size_t n, size_t k,
                                         uint32_t flags, const kiln_parallel* parallel) {
  // Blocks are of equal size, so a larger product may have smaller ones. Use an upper bound.
  const kiln_f32_gemm_tiling tiling = kiln_f32_gemm_table_of(kernel)->tiling();
  const size_t depth = kiln_min(kiln_max(k, 1), KILN_F32_GEMM_DEPTH);
  size_t scratch_bytes = 0;
  if (kiln_f32_gemm_packs_b(m, n, k, flags)) {
    // A panel is padded by at most one row in 128.
    const size_t full_block =
        kiln_round_up(KILN_GEMM_BLOCK_BYTES + KILN_GEMM_BLOCK_BYTES / 128, KILN_ALIGNMENT);
    const size_t columns = kiln_round_up(kiln_min(n, full_block), tiling.lanes);
    scratch_bytes = kiln_min(kiln_f32_gemm_packed_bytes(columns, depth),
                             kiln_max(full_block, kiln_f32_gemm_packed_bytes(tiling.n, depth)));
  }
  if ((flags & KILN_GEMM_TRANSPOSE_A) != 0) {
    scratch_bytes += kiln_f32_gemm_packed_bytes(kiln_min(m, KILN_F32_GEMM_HEIGHT), depth);
  }
  if (kiln_f32_gemm_sums_in_parts(k, flags)) {
    const size_t most = kiln_max(KILN_F32_GEMM_PART_OUTPUTS, KILN_F32_GEMM_PART_HEIGHT * tiling.n);
    const size_t bytes = kiln_min(m * n, most) * KILN_F32_GEMM_PART_BYTES;
    scratch_bytes += kiln_round_up(bytes, KILN_ALIGNMENT);
  }
  return kiln_gemm_workspace_bound(m, n, k, parallel, scratch_bytes);
}

KILN_COLD kiln_status kiln_f32_gemm_run(const kiln_kernel* kernel, const kiln_f32_gemm_block* whole,
                                        const kiln_f32_gemm_options* options) {
#if KILN_HAS_F32_GEMM_DOT
  if (kiln_min(whole->m, whole->n) <= 16 && whole->k != 0 &&
      kiln_f32_gemm_dot_run(kernel, whole, options)) {
    return KILN_OK;
  }
#endif
  kiln_f32_gemm_product product = {kernel, whole, options, 0, 0, 0, 0};
  kiln_gemm_job job;
  kiln_f32_gemm_lay_out(whole->m, whole->n, whole->k, whole->flags, options->parallel, &product,
                        &job);
  job.product = &product;
  job.pack_a = NULL;
  job.multiply = kiln_f32_gemm_multiply;
  if (kiln_f32_gemm_sums_in_parts(whole->k, whole->flags)) {
    job.multiply = kiln_f32_gemm_multiply_in_parts;
  } else if ((whole->flags & KILN_GEMM_TRANSPOSE_A) != 0) {
    job.pack_a = kiln_f32_gemm_pack_a;
  }
  return kiln_gemm_run(&job, options->parallel, options->workspace, options->workspace_size);
}
