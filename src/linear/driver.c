// The linear layers' side of the blocking driver. A task takes one chunk at a time: it quantizes
// its rows of x, then streams its strips.

#include "driver.h"

#include "../f32-gemm/kernel.h"
#include "../gemm/blocking.h"

// Rows of a block: as records, for a panel of floats, and for floats without one. A panel is dear,
// and otherwise x should stay in the L2 cache.
#define KILN_LINEAR_HEIGHT 128
#define KILN_LINEAR_FLOAT_HEIGHT 1024
#define KILN_LINEAR_WIDENING_HEIGHT 144

// Columns of a block: a multiple of every patch and panel, whose weights stay in the L2 cache.
#define KILN_LINEAR_WIDTH 192
// One row reads each weight once, and its streams should be long.
#define KILN_LINEAR_ROW_WIDTH 3072
// A panel of floats should stay in the L2 cache.
#define KILN_LINEAR_FLOAT_WIDTH 96

// From this many rows on, decoding into a panel pays.
#define KILN_LINEAR_PANEL_ROWS 8
#define KILN_LINEAR_FLOAT_PANEL_ROWS 24

// No kernel's `group_bytes` or `panel_bytes` is larger.
#define KILN_LINEAR_MOST_GROUP_BYTES 320
#define KILN_LINEAR_MOST_PANEL_BYTES 3648

typedef struct kiln_linear_product {
  const kiln_linear_weights* weights;
  const kiln_linear_table* table;
  const float* x;
  size_t ldx;
  float* y;
  size_t ldy;
  const kiln_epilogue* epilogue;
  const kiln_linear_options* options;
  const kiln_kernel* f32_gemm;  // If floats go through a panel.
  int has_panel;
  size_t largest_offset, panel_offset;  // In the scratch, after the records.
} kiln_linear_product;

static size_t kiln_linear_parts(size_t k) {
  return kiln_divide_up(kiln_min(k, KILN_LINEAR_CHUNK), KILN_LINEAR_PART);
}

static size_t kiln_linear_record_bytes(size_t m, size_t k, size_t group_bytes) {
  const size_t groups = kiln_divide_up(m, KILN_LINEAR_GROUP);
  return kiln_round_up(groups * kiln_linear_parts(k) * group_bytes, KILN_ALIGNMENT);
}

static size_t kiln_linear_largest_bytes(size_t m) {
  return kiln_round_up(m * sizeof(int32_t), KILN_ALIGNMENT);
}

static size_t kiln_linear_code_panel_bytes(size_t k, size_t part_bytes) {
  return kiln_linear_parts(k) * part_bytes + KILN_LINEAR_WIDTH * sizeof(float);
}

// An odd depth keeps the columns that a patch reads together out of each other's cache sets.
static size_t kiln_linear_float_panel_bytes(size_t n, size_t k) {
  const size_t columns = kiln_round_up(kiln_min(n, KILN_LINEAR_FLOAT_WIDTH), KILN_LINEAR_STRIP);
  return columns * (kiln_min(k, KILN_LINEAR_CHUNK) | 1) * sizeof(float);
}

static void kiln_linear_quantize(const void* argument, const kiln_gemm_box* box, char* scratch) {
  const kiln_linear_product* product = (const kiln_linear_product*)argument;
  const kiln_linear_table* table = product->table;
  int32_t* largest = (int32_t*)(void*)(scratch + product->largest_offset);
  const size_t group_bytes = kiln_linear_parts(box->k) * table->group_bytes;
  const size_t records = box->m + (box->m % KILN_LINEAR_GROUP == KILN_LINEAR_GROUP - 1);
  for (size_t record = 0; record < records; record++) {
    const size_t i = kiln_min(record, box->m - 1);
    const float* row = product->x + (box->m0 + i) * product->ldx;
    if (box->k0 == 0) {
      largest[i] = table->largest != NULL ? table->largest(row, product->weights->k) : 0;
    }
    table->quantize(row + box->k0, box->k, largest[i], record % KILN_LINEAR_GROUP,
                    (int32_t*)(void*)(scratch + record / KILN_LINEAR_GROUP * group_bytes));
  }
}

// `m` rows and `n` columns of a block, from a group and a strip on.
static kiln_linear_block kiln_linear_within(const kiln_linear_product* product,
                                            kiln_linear_block block, size_t row, size_t m,
                                            size_t column, size_t n) {
  const size_t row_bytes =
      product->table->quantize == NULL
          ? block.ldx * sizeof(float)
          : kiln_linear_parts(block.k) * product->table->group_bytes / KILN_LINEAR_GROUP;
  block.m = m;
  block.n = n;
  block.x = (const char*)block.x + row * row_bytes;
  block.weights += column / KILN_LINEAR_STRIP * block.strip_bytes;
  block.y += row * block.ldy + column;
  if (block.bias != NULL) block.bias += column;
  return block;
}

static void kiln_linear_direct(const kiln_linear_product* product, const kiln_linear_block* block,
                               size_t row, size_t column, size_t n) {
  if (row == block->m || n == 0) return;
  const kiln_linear_block part =
      kiln_linear_within(product, *block, row, block->m - row, column, n);
  product->table->run(&part);
}

// Kernels take whole strips, so the last few columns go through a copy.
static void kiln_linear_edge(const kiln_linear_product* product, const kiln_linear_block* block,
                             size_t column) {
  const size_t n = block->n - column;
  float y[KILN_LINEAR_GROUP * KILN_LINEAR_STRIP] = {0}, bias[KILN_LINEAR_STRIP] = {0};
  for (size_t j = 0; j < n && block->bias != NULL; j++) bias[j] = block->bias[column + j];
  for (size_t row = 0; row < block->m; row += KILN_LINEAR_GROUP) {
    const size_t m = kiln_min(KILN_LINEAR_GROUP, block->m - row);
    kiln_linear_block copy = kiln_linear_within(product, *block, row, m, column, KILN_LINEAR_STRIP);
    float* real = copy.y;
    for (size_t i = 0; i < m && block->accumulates; i++) {
      for (size_t j = 0; j < n; j++) y[i * KILN_LINEAR_STRIP + j] = real[i * block->ldy + j];
    }
    copy.y = y;
    copy.ldy = KILN_LINEAR_STRIP;
    if (copy.bias != NULL) copy.bias = bias;
    product->table->run(&copy);
    for (size_t i = 0; i < m; i++) {
      for (size_t j = 0; j < n; j++) real[i * block->ldy + j] = y[i * KILN_LINEAR_STRIP + j];
    }
  }
}

static void kiln_linear_cover(const kiln_linear_product* product, const kiln_linear_block* block) {
  const kiln_linear_table* table = product->table;
  const size_t whole = block->n - block->n % KILN_LINEAR_STRIP;
  size_t column = 0;
  if (product->has_panel && block->m >= KILN_LINEAR_GROUP) {
    const size_t m = block->m - block->m % KILN_LINEAR_GROUP, n = table->panel_columns;
    for (; whole - column >= n; column += n) {
      const kiln_linear_block panel = kiln_linear_within(product, *block, 0, m, column, n);
      table->expand(&panel);
      table->multiply(&panel);
      kiln_linear_direct(product, block, m, column, n);
    }
  }
  kiln_linear_direct(product, block, 0, column, whole - column);
  if (whole != block->n) kiln_linear_edge(product, block, whole);
}

static void kiln_linear_cover_by_f32_gemm(const kiln_linear_product* product,
                                          const kiln_linear_block* block) {
  kiln_linear_block strips = *block;
  strips.n = kiln_round_up(block->n, KILN_LINEAR_STRIP);
  // If the two kernels' vectors differ, a row-major panel suits both.
  const size_t lanes = kiln_f32_gemm_table_of(product->f32_gemm)->tiling().lanes;
  strips.panel_row_step = lanes == product->table->lanes ? lanes : strips.n;
  strips.panel_column_step = lanes == product->table->lanes ? block->k | 1 : 1;
  product->table->expand(&strips);

  kiln_f32_gemm_block gemm = KILN_ZEROED;
  kiln_f32_gemm_set_a_and_c(&gemm, block->m, block->n, block->k, (const float*)block->x, block->ldx,
                            block->y, block->ldy);
  gemm.b = (const float*)block->panel;
  gemm.b_row_step = strips.panel_row_step;
  gemm.b_column_step = strips.panel_column_step;
  gemm.bias = block->bias;
  gemm.flags = block->accumulates ? KILN_GEMM_ACCUMULATE : 0;
  kiln_f32_gemm_table_of(product->f32_gemm)->run(&gemm);
}

// With k = 0, only the old y and the bias are left.
static void kiln_linear_cover_empty(const kiln_linear_block* block) {
  for (size_t i = 0; i < block->m; i++) {
    float* y = block->y + i * block->ldy;
    for (size_t j = 0; j < block->n; j++) {
      if (!block->accumulates) y[j] = 0;
      if (block->bias != NULL) y[j] += block->bias[j];
    }
  }
}

static void kiln_linear_multiply(const void* argument, const kiln_gemm_box* box, char* scratch) {
  const kiln_linear_product* product = (const kiln_linear_product*)argument;
  const kiln_linear_weights* weights = product->weights;
  const kiln_linear_options* options = product->options;
  kiln_linear_block block = KILN_ZEROED;
  block.m = box->m;
  block.n = box->n;
  block.k = box->k;
  block.y = product->y + box->m0 * product->ldy + box->n0;
  block.ldy = product->ldy;
  block.bias = box->k0 == 0 && options->bias != NULL ? options->bias + box->n0 : NULL;
  block.accumulates = box->k0 != 0 || (options->flags & KILN_GEMM_ACCUMULATE) != 0;
  if (box->k == 0) {
    kiln_linear_cover_empty(&block);
  } else {
    const float* rows = product->x + box->m0 * product->ldx + box->k0;
    block.x = product->table->quantize != NULL ? (const void*)scratch : (const void*)rows;
    block.ldx = product->ldx;
    block.strip_bytes = weights->format->strip_bytes(box->k);
    block.weights = kiln_linear_strip(weights, box->n0, box->k0, block.strip_bytes);
    block.panel = scratch + product->panel_offset;
    (product->f32_gemm != NULL ? kiln_linear_cover_by_f32_gemm : kiln_linear_cover)(product,
                                                                                    &block);
  }
  if (box->k0 + box->k == weights->k) {
    kiln_epilogue_apply(product->epilogue, box->m, box->n, block.y, block.ldy);
  }
}

static void kiln_linear_blocks_of_floats(kiln_linear_product* product, kiln_gemm_job* job) {
  job->block_m =
      kiln_gemm_block_size(job->grid.task_m, KILN_LINEAR_FLOAT_HEIGHT, KILN_LINEAR_GROUP);
  job->scratch_bytes = 0;
  if (job->grid.task_m < KILN_LINEAR_FLOAT_PANEL_ROWS || product->table->expand == NULL) {
    // Each few rows read the block again, and each block reads all of x's.
    job->block_m = kiln_min(job->grid.task_m, KILN_LINEAR_WIDENING_HEIGHT);
    if (job->grid.task_m > KILN_LINEAR_GROUP) job->block_n = KILN_LINEAR_WIDTH / 3;
    return;
  }
  const kiln_kernel* kernel = product->weights->kernel;
  const kiln_cpu_features features =
      product->options->kernel != NULL ? kernel->features : kiln_cpu_detect();
  product->f32_gemm = kiln_family_best(product->weights->format->product, features,
                                       kiln_linear_class_flags(kernel));
  job->block_n = KILN_LINEAR_FLOAT_WIDTH;
  job->scratch_bytes = kiln_linear_float_panel_bytes(job->grid.n, job->k);
}

static void kiln_linear_blocks_of_codes(kiln_linear_product* product, kiln_gemm_job* job) {
  const kiln_linear_table* table = product->table;
  job->block_m = kiln_gemm_block_size(job->grid.task_m, KILN_LINEAR_HEIGHT, KILN_LINEAR_GROUP);
  product->has_panel = table->multiply != NULL && job->grid.task_m >= KILN_LINEAR_PANEL_ROWS;
  product->largest_offset = kiln_linear_record_bytes(job->block_m, job->k, table->group_bytes);
  product->panel_offset = product->largest_offset + kiln_linear_largest_bytes(job->block_m);
  job->scratch_bytes =
      product->panel_offset +
      (product->has_panel ? kiln_linear_code_panel_bytes(job->k, table->panel_bytes) : 0);
}

kiln_status kiln_linear_run(const kiln_linear_weights* weights, size_t m, const float* x,
                            size_t ldx, float* y, size_t ldy, const kiln_epilogue* epilogue,
                            const kiln_linear_options* options) {
  const kiln_linear_table* table = kiln_linear_table_of(weights->kernel);
  if ((options->flags & KILN_FAST) != 0 && table->fast != NULL) table = table->fast;
  kiln_linear_product product = {weights, table, x, ldx, y, ldy, epilogue, options, NULL, 0, 0, 0};
  kiln_gemm_job job;
  const size_t unit = kiln_max(table->panel_columns, KILN_LINEAR_STRIP);
  // Measured on Zen 3. With few rows, short streams of weights add to the quantizing.
  const size_t row_cost =
      (table->quantize == NULL ? 8u : 24u) + (m < KILN_LINEAR_PANEL_ROWS ? 8u : 0u);
  kiln_grid_init(&job.grid, m, weights->n, weights->k, KILN_LINEAR_GROUP,
                 m < KILN_LINEAR_PANEL_ROWS ? KILN_LINEAR_STRIP : unit, row_cost,
                 options->parallel);
  job.block_n = job.grid.task_m == 1 ? kiln_gemm_block_size(job.grid.task_n, KILN_LINEAR_ROW_WIDTH,
                                                            KILN_LINEAR_WIDTH / 3)
                                     : KILN_LINEAR_WIDTH;
  job.k = weights->k;
  job.block_k = KILN_LINEAR_CHUNK;
  job.product = &product;
  job.pack_a = NULL;
  job.multiply = kiln_linear_multiply;
  if (table->quantize == NULL) {
    kiln_linear_blocks_of_floats(&product, &job);
  } else {
    kiln_linear_blocks_of_codes(&product, &job);
    if (weights->k != 0) job.pack_a = kiln_linear_quantize;
  }
  return kiln_gemm_run(&job, options->parallel, options->workspace, options->workspace_size);
}

size_t kiln_linear_run_bytes(size_t m, size_t n, size_t k, const kiln_parallel* parallel) {
  const size_t rows = kiln_round_up(kiln_min(m, KILN_LINEAR_HEIGHT), KILN_LINEAR_GROUP);
  size_t bytes = kiln_linear_record_bytes(rows, k, KILN_LINEAR_MOST_GROUP_BYTES) +
                 kiln_linear_largest_bytes(rows);
  if (m >= KILN_LINEAR_PANEL_ROWS) {
    bytes += kiln_linear_code_panel_bytes(k, KILN_LINEAR_MOST_PANEL_BYTES);
  }
  if (m >= KILN_LINEAR_FLOAT_PANEL_ROWS) {
    bytes = kiln_max(bytes, kiln_linear_float_panel_bytes(n, k));
  }
  return kiln_gemm_workspace_bound(m, n, k, parallel, bytes);
}
