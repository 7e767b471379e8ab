// The 8-bit side of the blocking driver: block sizes, each block's work, and the zero points.
//
// With a and b as packed, and their zero points za and zb shifted likewise, a block of depth k
// adds to C[i, j]
//
//   sum (a - za[i]) (b - zb[j])  =  sum a b  -  za[i] sum b  -  zb[j] sum (a - za[i]).
//
// The kernel takes the last two as outer products. With one za for all rows, the first of them is
// the same in every row, and is added to the bias.

#include "driver.h"

#include "../../gen/families.h"
#include "../gemm/blocking.h"
#include "dot/driver.h"

// The largest block.
#define KILN_I8_GEMM_WIDTH 2048
#define KILN_I8_GEMM_DEPTH 1024
#define KILN_I8_GEMM_HEIGHT 1024

// With this few rows of A, packing B takes most of the time. B is then packed in bands of so few
// rows that the hardware prefetches them all.
#define KILN_I8_GEMM_FEW_ROWS 8
#define KILN_I8_GEMM_BAND 64

// The most columns in a block of packed weights that is not widened. Its scratch fits the stack.
#define KILN_I8_GEMM_PACKED_WIDTH 256

// A dense B up to this width is read in place even if its rows do not fill a panel.
#define KILN_I8_GEMM_NARROW 64

typedef struct kiln_i8_gemm_product {
  const kiln_i8_gemm_problem* problem;
  const kiln_i8_gemm_options* options;
  kiln_i8_gemm_tiling tiling;
  int32_t a_shift, b_shift;  // What packing adds to every element.
  int a_centred, b_centred;  // Whether the packed zero point is 0 throughout.
  // Offsets into the scratch, in bytes. Each array of int32 has an element per row or per column.
  size_t a_at, row_zeros_at, row_sums_at;
  size_t panels_at, widened_at, offsets_at, column_sums_at, column_zeros_at;
} kiln_i8_gemm_product;

static size_t kiln_i8_gemm_reserve(kiln_gemm_job* job, size_t bytes) {
  const size_t at = job->scratch_bytes;
  job->scratch_bytes += kiln_round_up(bytes, KILN_ALIGNMENT);
  return at;
}

static int kiln_i8_gemm_widens(const kiln_i8_gemm_tiling* tiling, size_t rows) {
  return tiling->widens_from != 0 && rows >= tiling->widens_from;
}

static size_t kiln_i8_gemm_widest(const kiln_i8_gemm_tiling* tiling, size_t rows, int packed) {
  const int needs_no_b = packed && !kiln_i8_gemm_widens(tiling, rows);
  return needs_no_b ? KILN_I8_GEMM_PACKED_WIDTH : KILN_I8_GEMM_WIDTH;
}

// Sets the product's offsets into the scratch, and its size. A block of B has `b_elements`.
static void kiln_i8_gemm_lay_out(kiln_gemm_job* job, size_t b_elements, int packed,
                                 kiln_i8_gemm_product* product) {
  const kiln_i8_gemm_tiling* tiling = &product->tiling;
  const size_t rows = job->block_m * sizeof(int32_t);
  const size_t columns = job->block_n * sizeof(int32_t);
  const size_t a_bytes = kiln_i8_gemm_packed_a_bytes(tiling->a_format, job->block_m, job->block_k);
  const size_t widened_bytes =
      kiln_i8_gemm_widens(tiling, job->block_m)
          ? kiln_i8_gemm_widened_bytes(job->block_m, job->block_n, b_elements)
          : 0;
  job->scratch_bytes = 0;
  product->a_at = kiln_i8_gemm_reserve(job, a_bytes);
  product->row_zeros_at = kiln_i8_gemm_reserve(job, rows);
  product->row_sums_at = kiln_i8_gemm_reserve(job, rows);
  product->panels_at = kiln_i8_gemm_reserve(job, packed ? 0 : b_elements);
  product->widened_at = kiln_i8_gemm_reserve(job, widened_bytes);
  product->offsets_at = kiln_i8_gemm_reserve(job, columns);
  product->column_sums_at = kiln_i8_gemm_reserve(job, packed ? 0 : columns);
  product->column_zeros_at = kiln_i8_gemm_reserve(job, columns);
}

static void kiln_i8_gemm_choose_blocks(size_t m, size_t n, size_t k, int packed,
                                       const kiln_parallel* parallel, kiln_i8_gemm_product* product,
                                       kiln_gemm_job* job) {
  const kiln_i8_gemm_tiling* tiling = &product->tiling;
  const int is_stream = m <= KILN_I8_GEMM_FEW_ROWS && n >= KILN_GEMM_STREAM_COST && !packed;
  kiln_grid_init(&job->grid, m, n, k, is_stream ? m : tiling->m, tiling->n > 16 ? tiling->n : 16,
                 is_stream ? KILN_GEMM_STREAM_COST : 4 * KILN_FETCH_COST, parallel);
  job->k = k;
  job->block_m =
      kiln_min(m, kiln_gemm_block_size(job->grid.task_m, KILN_I8_GEMM_HEIGHT, tiling->m));
  const int streams_b = !packed && job->block_m <= KILN_I8_GEMM_FEW_ROWS;
  const size_t band = n <= KILN_I8_GEMM_NARROW / 2 ? 2 * KILN_I8_GEMM_BAND : KILN_I8_GEMM_BAND;
  const size_t depth = streams_b ? band : KILN_I8_GEMM_DEPTH;
  job->block_k = kiln_gemm_block_size(k, depth, KILN_I8_GEMM_DEPTH_UNIT);

  const size_t element_bytes = kiln_i8_gemm_widens(tiling, job->block_m) ? 2 : 1;
  const size_t width = kiln_min(KILN_GEMM_BLOCK_BYTES / element_bytes / job->block_k,
                                kiln_i8_gemm_widest(tiling, job->block_m, packed));
  job->block_n = kiln_gemm_block_size(job->grid.task_n, width, tiling->n);
  kiln_i8_gemm_lay_out(job, job->block_n * job->block_k, packed, product);
}

static int32_t* kiln_i8_gemm_array(char* scratch, size_t at) {
  return (int32_t*)(void*)(scratch + at);
}

// The part of an operand from [row, column] on, to be packed with this shift.
static kiln_i8_gemm_source kiln_i8_gemm_part(const kiln_i8_gemm_operand* operand, size_t row,
                                             size_t column, int32_t shift) {
  const kiln_i8_gemm_source source = {
      operand->data + row * operand->row_step + column * operand->column_step, operand->row_step,
      operand->column_step, (uint8_t)(shift != 0 ? 0x80 : 0)};
  return source;
}

// Whether the box's rows of A already are what packing would make them.
static int kiln_i8_gemm_reads_a(const kiln_i8_gemm_product* product, const kiln_gemm_box* box) {
  const kiln_i8_gemm_a_format format = product->tiling.a_format;
  return (format == KILN_I8_GEMM_A_U8 || format == KILN_I8_GEMM_A_S8) && product->a_shift == 0 &&
         product->b_centred && product->problem->a.column_step == 1 &&
         box->k % KILN_I8_GEMM_DEPTH_UNIT == 0;
}

// Packs rows of A, and stores -za and sum (a - za) for each.
static void kiln_i8_gemm_prepare_a(const void* argument, const kiln_gemm_box* box, char* scratch) {
  const kiln_i8_gemm_product* product = (const kiln_i8_gemm_product*)argument;
  const kiln_i8_gemm_operand* a = &product->problem->a;
  const kiln_i8_gemm_source source = kiln_i8_gemm_part(a, box->m0, box->k0, product->a_shift);
  int32_t* zeros = kiln_i8_gemm_array(scratch, product->row_zeros_at);
  int32_t* sums = product->b_centred ? NULL : kiln_i8_gemm_array(scratch, product->row_sums_at);
  if (!kiln_i8_gemm_reads_a(product, box)) {
    kiln_i8_gemm_pack_a(product->tiling.a_format, box->m, box->k, &source, scratch + product->a_at,
                        sums);
  }
  for (size_t i = 0; i < box->m; ++i) {
    zeros[i] = -(kiln_i8_gemm_zero_point(a, box->m0 + i) + product->a_shift);
    if (sums != NULL) sums[i] += zeros[i] * (int32_t)box->k;
  }
}

// Sets the block's B, packing it if need be. Returns the column sums, or null if this block needs
// none.
static const int32_t* kiln_i8_gemm_prepare_b(const kiln_i8_gemm_product* product,
                                             const kiln_gemm_box* box, char* scratch,
                                             kiln_i8_gemm_block* block) {
  const kiln_i8_gemm_problem* problem = product->problem;
  if (problem->panels != NULL) {
    block->b_column_step = kiln_i8_gemm_padded_depth(problem->k);
    block->b = problem->panels + box->n0 * block->b_column_step + box->k0 * product->tiling.n;
    // These sums cover all of K, so only its first block adds them.
    return product->a_centred || box->k0 > 0 ? NULL : problem->column_sums + box->n0;
  }
  const kiln_i8_gemm_source source =
      kiln_i8_gemm_part(&problem->b, box->k0, box->n0, product->b_shift);
  block->b_column_step = block->k;
  int8_t* panels = (int8_t*)(scratch + product->panels_at);
  const size_t spare = kiln_round_up(box->n, product->tiling.n) - box->n;
  const int is_ready = source.flip == 0 && box->k == block->k;
  const int is_narrow = source.row_step == box->n && box->n <= KILN_I8_GEMM_NARROW;
  if (box->m <= product->tiling.in_place_rows && source.column_step == 1 &&
      (is_narrow || (is_ready && spare == 0))) {
    block->b = (const int8_t*)source.data;
    // The kernel reads on into the next row, so the last rows need a copy with room behind it.
    if (!is_ready || spare > (problem->k - box->k0 - box->k) * box->n) {
      kiln_i8_gemm_copy_b(&source, box->k * box->n, block->k * box->n + spare, panels);
      block->b = panels;
    }
    block->ldb = source.row_step;
    block->minus_a_zeros =
        product->a_centred ? NULL : kiln_i8_gemm_array(scratch, product->row_zeros_at);
    return NULL;
  }
  kiln_i8_gemm_pack_b(&product->tiling, box->n, box->k, &source, panels);
  block->b = panels;
  if (product->a_centred) return NULL;
  int32_t* sums = kiln_i8_gemm_array(scratch, product->column_sums_at);
  kiln_i8_gemm_sum_columns(problem->kernel, box->n, box->k, block->b, sums);
  return sums;
}

static void kiln_i8_gemm_add_term(kiln_i8_gemm_block* block, const int32_t* row_factors,
                                  const int32_t* column_factors) {
  block->row_factors[block->terms] = row_factors;
  block->column_factors[block->terms] = column_factors;
  block->terms++;
}

// Sets the block's offsets and outer products: the bias, and what the zero points add.
static void kiln_i8_gemm_prepare_terms(const kiln_i8_gemm_product* product,
                                       const kiln_gemm_box* box, const int32_t* column_sums,
                                       char* scratch, kiln_i8_gemm_block* block) {
  const kiln_i8_gemm_problem* problem = product->problem;
  const size_t padded_n = kiln_round_up(box->n, product->tiling.n);
  const int32_t* row_zeros = kiln_i8_gemm_array(scratch, product->row_zeros_at);
  int32_t* offsets = kiln_i8_gemm_array(scratch, product->offsets_at);
  for (size_t j = 0; j < padded_n; ++j) offsets[j] = 0;
  if (product->options->bias != NULL && box->k0 == 0) {
    KILN_MEMCPY(offsets, product->options->bias + box->n0, box->n * sizeof(int32_t));
  }
  block->offsets = offsets;
  block->terms = 0;

  if (column_sums != NULL && problem->a.zero_points != NULL) {
    kiln_i8_gemm_add_term(block, row_zeros, column_sums);
  } else if (column_sums != NULL) {
    const uint32_t zero = (uint32_t)row_zeros[0];
    for (size_t j = 0; j < box->n; ++j) {
      offsets[j] = (int32_t)((uint32_t)offsets[j] + zero * (uint32_t)column_sums[j]);
    }
  }
  if (!product->b_centred) {
    int32_t* zeros = kiln_i8_gemm_array(scratch, product->column_zeros_at);
    for (size_t j = 0; j < box->n; ++j) {
      zeros[j] = -(kiln_i8_gemm_zero_point(&problem->b, box->n0 + j) + product->b_shift);
    }
    for (size_t j = box->n; j < padded_n; ++j) zeros[j] = 0;
    kiln_i8_gemm_add_term(block, kiln_i8_gemm_array(scratch, product->row_sums_at), zeros);
  }
}

// On a B in place the kernel writes whole panels, so C goes through a copy.
KILN_NOINLINE static void kiln_i8_gemm_run_narrow(const kiln_i8_gemm_product* product,
                                                  kiln_i8_gemm_block block) {
  int32_t sums[KILN_I8_GEMM_FEW_ROWS * KILN_I8_GEMM_NARROW];
  int32_t* c = block.c;
  const size_t n = block.n, ldc = block.ldc;
  const int accumulates = (block.flags & KILN_GEMM_ACCUMULATE) != 0;
  block.n = block.ldc = kiln_round_up(n, product->tiling.n);
  block.c = sums;
  block.flags = 0;
  kiln_i8_gemm_table_of(product->problem->kernel)->run(&block);
  for (size_t i = 0; i < block.m; ++i, c += ldc) {
    for (size_t j = 0; j < n; ++j) {
      c[j] = (int32_t)((uint32_t)sums[i * block.n + j] + (accumulates ? (uint32_t)c[j] : 0));
    }
  }
}

static void kiln_i8_gemm_multiply(const void* argument, const kiln_gemm_box* box, char* scratch) {
  const kiln_i8_gemm_product* product = (const kiln_i8_gemm_product*)argument;
  const kiln_i8_gemm_problem* problem = product->problem;
  kiln_i8_gemm_block block;
  block.m = box->m;
  block.n = box->n;
  block.k = kiln_i8_gemm_padded_depth(box->k);
  block.a = scratch + product->a_at;
  block.lda = block.k;
  if (kiln_i8_gemm_reads_a(product, box)) {
    block.a = problem->a.data + box->m0 * problem->a.row_step + box->k0;
    block.lda = problem->a.row_step;
  }
  block.ldb = 0;
  block.c = problem->c + box->m0 * problem->ldc + box->n0;
  block.ldc = problem->ldc;
  block.flags = box->k0 > 0 ? KILN_GEMM_ACCUMULATE : product->options->flags;
  block.scratch = scratch + product->widened_at;
  block.new_a = box->new_a;
  const int32_t* column_sums = kiln_i8_gemm_prepare_b(product, box, scratch, &block);
  kiln_i8_gemm_prepare_terms(product, box, column_sums, scratch, &block);
  if (block.ldb != 0 && block.n % product->tiling.n != 0) {
    kiln_i8_gemm_run_narrow(product, block);
  } else {
    kiln_i8_gemm_table_of(problem->kernel)->run(&block);
  }
}

size_t kiln_i8_gemm_run_bytes(const kiln_kernel* kernel, size_t m, size_t n, size_t k, int packed,
                              const kiln_parallel* parallel) {
  kiln_i8_gemm_product product;
  kiln_gemm_job job;
  product.tiling = kiln_i8_gemm_table_of(kernel)->tiling();
  // Blocks are of equal size, so a larger product may have smaller ones. Use an upper bound.
  job.block_m = kiln_min(m, KILN_I8_GEMM_HEIGHT);
  job.block_k = kiln_i8_gemm_padded_depth(kiln_min(kiln_max(k, 1), KILN_I8_GEMM_DEPTH));
  const size_t widest = kiln_i8_gemm_widest(&product.tiling, job.block_m, packed);
  job.block_n = kiln_round_up(kiln_min(n, widest), product.tiling.n);
  // A widened block has half the elements but 3 bytes for each, so it also covers an unwidened one.
  const size_t element_bytes = kiln_i8_gemm_widens(&product.tiling, job.block_m) ? 2 : 1;
  const size_t full_block =
      kiln_max(KILN_GEMM_BLOCK_BYTES / element_bytes, product.tiling.n * job.block_k);
  kiln_i8_gemm_lay_out(&job, kiln_min(job.block_n * job.block_k, full_block), packed, &product);
  return kiln_gemm_workspace_bound(m, n, k, parallel, job.scratch_bytes);
}

kiln_status kiln_i8_gemm_run(const kiln_i8_gemm_problem* problem,
                             const kiln_i8_gemm_options* options) {
#if KILN_HAS_I8_GEMM_DOT
  if (kiln_i8_gemm_dot_run(problem, options)) return KILN_OK;
#endif
  const kiln_i8_gemm_operand* a = &problem->a;
  const kiln_i8_gemm_operand* b = &problem->b;
  kiln_i8_gemm_product product;
  product.problem = problem;
  product.options = options;
  product.tiling = kiln_i8_gemm_table_of(problem->kernel)->tiling();
  product.a_shift = 128 * ((product.tiling.a_format == KILN_I8_GEMM_A_U8) - a->is_unsigned);
  product.b_shift = -128 * b->is_unsigned;
  product.a_centred = a->zero_points == NULL && a->zero_point + product.a_shift == 0;
  product.b_centred = b->zero_points == NULL && b->zero_point + product.b_shift == 0;

  kiln_gemm_job job;
  kiln_i8_gemm_choose_blocks(problem->m, problem->n, problem->k, problem->panels != NULL,
                             options->parallel, &product, &job);
  job.product = &product;
  job.pack_a = kiln_i8_gemm_prepare_a;
  job.multiply = kiln_i8_gemm_multiply;
  return kiln_gemm_run(&job, options->parallel, options->workspace, options->workspace_size);
}
