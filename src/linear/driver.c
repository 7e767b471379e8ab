// The linear layers' side of the blocking driver. A task takes one chunk at a time: it quantizes
// its rows of x, then streams its strips. If tasks have many rows in common, the threads work in
// rounds instead: they quantize a piece of x together, and then all multiply it.

#include "driver.h"

#include "../gemm/blocking.h"
#include "cover.h"

// Rows of a block: as records, for a panel of floats, and for floats without one. A panel is dear,
// and otherwise x should stay in the L2 cache.
#define KILN_LINEAR_HEIGHT 128
#define KILN_LINEAR_FLOAT_HEIGHT 1024
#define KILN_LINEAR_WIDENING_HEIGHT 144

// Columns of a block: a multiple of every patch and panel, whose weights stay in the L2 cache.
#define KILN_LINEAR_WIDTH 192
// One or two rows read each weight once, and their streams should be long.
#define KILN_LINEAR_ROW_WIDTH 3072
// A panel of floats should stay in the L2 cache.
#define KILN_LINEAR_FLOAT_WIDTH 96

// Fewer values of x are quantized in less time than threads take to meet. Two threads that lie far
// apart lose more by passing records than by quantizing them twice: 20% for Q8_0 on Zen 3.
#define KILN_LINEAR_SHARED_VALUES 8192
#define KILN_LINEAR_SHARING_THREADS 3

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
  // Null, or a round's records, chunk after chunk. Its boxes count k from `first_k`.
  char* records;
  size_t first_k, chunk_groups;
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

// Where a box's records are.
KILN_INLINE char* kiln_linear_records(const kiln_linear_product* product, const kiln_gemm_box* box,
                                      char* scratch) {
  if (product->records == NULL) return scratch;
  return product->records +
         product->chunk_groups * kiln_linear_group_bytes(product->table, box->k0) +
         box->m0 / KILN_LINEAR_GROUP * kiln_linear_group_bytes(product->table, box->k);
}

static void kiln_linear_quantize(const void* argument, const kiln_gemm_box* box, char* scratch) {
  const kiln_linear_product* product = (const kiln_linear_product*)argument;
  const kiln_linear_table* table = product->table;
  int32_t* largest = (int32_t*)(void*)(scratch + product->largest_offset);
  char* groups = kiln_linear_records(product, box, scratch);
  const size_t group_bytes = kiln_linear_group_bytes(table, box->k);
  const size_t records = box->m + (box->m % KILN_LINEAR_GROUP == KILN_LINEAR_GROUP - 1);
  for (size_t record = 0; record < records; record++) {
    const size_t i = kiln_min(record, box->m - 1);
    const float* row = product->x + (box->m0 + i) * product->ldx;
    if (box->k0 == 0) {
      largest[i] = table->largest != NULL ? table->largest(row, product->weights->k) : 0;
    }
    const int is_few = box->m - (i - i % KILN_LINEAR_GROUP) <= 2;
    (is_few ? table->quantize_few : table->quantize)(
        row + product->first_k + box->k0, box->k, largest[i], record % KILN_LINEAR_GROUP,
        (int32_t*)(void*)(groups + record / KILN_LINEAR_GROUP * group_bytes));
  }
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
  const size_t k0 = product->first_k + box->k0;
  kiln_linear_block block = KILN_ZEROED;
  block.m = box->m;
  block.n = box->n;
  block.k = box->k;
  block.y = product->y + box->m0 * product->ldy + box->n0;
  block.ldy = product->ldy;
  block.bias = k0 == 0 && options->bias != NULL ? options->bias + box->n0 : NULL;
  block.accumulates = k0 != 0 || (options->flags & KILN_GEMM_ACCUMULATE) != 0;
  if (box->k == 0) {
    kiln_linear_cover_empty(&block);
  } else {
    block.x = product->x + box->m0 * product->ldx + k0;
    if (product->table->quantize != NULL) block.x = kiln_linear_records(product, box, scratch);
    block.ldx = product->ldx;
    block.strip_bytes = weights->format->strip_bytes(box->k);
    block.weights = kiln_linear_strip(weights, box->n0, k0, block.strip_bytes);
    if (product->has_panel) block.panel = scratch + product->panel_offset;
    if (product->f32_gemm != NULL) {
      kiln_linear_cover_by_f32_gemm(product->table, product->f32_gemm, &block);
    } else {
      kiln_linear_cover(product->table, &block);
    }
  }
  if (k0 + box->k == weights->k) {
    kiln_epilogue_apply(product->epilogue, box->m, box->n, block.y, block.ldy);
  }
}

// Cuts m rows and k terms into tasks. Each spends `row_cost` multiply-adds on each of its x.
static void kiln_linear_plan(kiln_gemm_job* job, const kiln_linear_product* product, size_t m,
                             size_t k, size_t row_cost) {
  // Measured on Zen 3. With few rows, short streams of weights cost more.
  const int is_tall = m >= KILN_LINEAR_PANEL_ROWS;
  const size_t unit = kiln_max(is_tall ? product->table->panel_columns : 0, KILN_LINEAR_STRIP);
  kiln_grid_init(&job->grid, m, product->weights->n, k, KILN_LINEAR_GROUP, unit,
                 row_cost + (is_tall ? 0 : 8), product->options->parallel);
  job->block_m = kiln_gemm_block_size(job->grid.task_m, KILN_LINEAR_HEIGHT, KILN_LINEAR_GROUP);
  job->block_n = KILN_LINEAR_WIDTH;
  if (job->grid.task_m <= 2) {
    job->block_n =
        kiln_gemm_block_size(job->grid.task_n, KILN_LINEAR_ROW_WIDTH, KILN_LINEAR_PATCH_WIDTH);
  }
  job->k = k;
  job->block_k = KILN_LINEAR_CHUNK;
  job->scratch_bytes = 0;
  job->product = product;
  job->pack_a = NULL;
  job->multiply = kiln_linear_multiply;
}

static void kiln_linear_plan_floats(kiln_gemm_job* job, kiln_linear_product* product, size_t m) {
  kiln_linear_plan(job, product, m, product->weights->k, KILN_FETCH_COST);
  if (job->grid.task_m < KILN_LINEAR_FLOAT_PANEL_ROWS || product->table->expand == NULL) {
    // Each few rows read the block again, and each block reads all of x's.
    job->block_m = kiln_min(job->grid.task_m, KILN_LINEAR_WIDENING_HEIGHT);
    if (job->grid.task_m > KILN_LINEAR_GROUP) job->block_n = KILN_LINEAR_PATCH_WIDTH;
    return;
  }
  const kiln_kernel* kernel = product->weights->kernel;
  const kiln_cpu_features features =
      product->options->kernel != NULL ? kernel->features : kiln_cpu_detect();
  product->f32_gemm = kiln_family_best(product->weights->format->product, features,
                                       kiln_linear_class_flags(kernel));
  product->has_panel = 1;
  job->block_m =
      kiln_gemm_block_size(job->grid.task_m, KILN_LINEAR_FLOAT_HEIGHT, KILN_LINEAR_GROUP);
  job->block_n = KILN_LINEAR_FLOAT_WIDTH;
  job->scratch_bytes = kiln_linear_float_panel_bytes(job->grid.n, job->k);
}

// A task's scratch has `records` bytes, then room for so many rows' largest values and a panel.
static size_t kiln_linear_lay_out(kiln_linear_product* product, size_t records, size_t rows) {
  const kiln_linear_table* table = product->table;
  product->has_panel = table->multiply != NULL && rows >= KILN_LINEAR_PANEL_ROWS;
  product->largest_offset = records;
  product->panel_offset = records + kiln_linear_largest_bytes(rows);
  if (!product->has_panel) return product->panel_offset;
  return product->panel_offset +
         kiln_linear_code_panel_bytes(product->weights->k, table->panel_bytes);
}

typedef struct kiln_linear_rounds {
  kiln_linear_product product;
  size_t m, threads;
  size_t height, depth;  // Of a round.
  size_t scratch_bytes;  // For each thread. The records follow the last.
} kiln_linear_rounds;

static void kiln_linear_run_in(const kiln_linear_rounds* rounds, const kiln_gemm_job* job,
                               char* memory) {
  const kiln_tasks tasks = {kiln_gemm_run_task, job, job->grid.tasks,
                            kiln_min(job->grid.threads, rounds->threads), rounds->scratch_bytes};
  kiln_run_tasks_in(&tasks, rounds->product.options->parallel, memory);
}

static void kiln_linear_run_rounds(const void* argument, size_t only_task, char* memory) {
  const kiln_linear_rounds* rounds = (const kiln_linear_rounds*)argument;
  kiln_linear_product product = rounds->product;
  const size_t k = product.weights->k;
  product.records = memory + rounds->threads * rounds->scratch_bytes;
  (void)only_task;
  for (size_t row = 0; row < rounds->m; row += rounds->height) {
    const size_t m = kiln_min(rounds->height, rounds->m - row);
    product.x = rounds->product.x + row * product.ldx;
    product.y = rounds->product.y + row * product.ldy;
    product.chunk_groups = kiln_divide_up(m, KILN_LINEAR_GROUP);
    for (product.first_k = 0; product.first_k < k; product.first_k += rounds->depth) {
      kiln_gemm_job multiplying;
      kiln_linear_plan(&multiplying, &product, m, kiln_min(rounds->depth, k - product.first_k), 1);
      kiln_gemm_job quantizing = multiplying;
      kiln_grid* grid = &quantizing.grid;
      grid->task_m = kiln_divide_up(product.chunk_groups, 2 * rounds->threads) * KILN_LINEAR_GROUP;
      grid->n = grid->task_n = grid->columns = 1;
      grid->threads = grid->tasks = kiln_divide_up(m, grid->task_m);
      quantizing.multiply = kiln_linear_quantize;
      kiln_linear_run_in(rounds, &quantizing, memory);
      kiln_linear_run_in(rounds, &multiplying, memory);
    }
  }
}

// The records of all threads together take the room that each would have had.
static kiln_status kiln_linear_run_in_rounds(const kiln_linear_product* product, size_t m,
                                             size_t threads) {
  const kiln_linear_options* options = product->options;
  const size_t k = product->weights->k, rows = kiln_min(m, KILN_LINEAR_HEIGHT);
  const size_t room = threads * kiln_linear_record_bytes(rows, k, KILN_LINEAR_MOST_GROUP_BYTES);
  const size_t chunk = kiln_linear_record_bytes(rows, k, product->table->group_bytes);
  kiln_linear_rounds rounds = {*product, m, threads, 0, 0, 0};
  rounds.depth = kiln_gemm_block_size(k, room / chunk * KILN_LINEAR_CHUNK, KILN_LINEAR_CHUNK);
  const size_t group = kiln_linear_group_bytes(product->table, kiln_min(k, rounds.depth));
  rounds.height = kiln_gemm_block_size(m, room / group * KILN_LINEAR_GROUP, KILN_LINEAR_GROUP);
  rounds.scratch_bytes = kiln_linear_lay_out(&rounds.product, 0, rows);
  const size_t records = kiln_round_up(rounds.height / KILN_LINEAR_GROUP * group, KILN_ALIGNMENT);
  const kiln_tasks all = {kiln_linear_run_rounds, &rounds, 1, 1,
                          threads * rounds.scratch_bytes + records};
  return kiln_run_tasks(&all, NULL, options->workspace, options->workspace_size);
}

kiln_status kiln_linear_run(const kiln_linear_weights* weights, size_t m, const float* x,
                            size_t ldx, float* y, size_t ldy, const kiln_epilogue* epilogue,
                            const kiln_linear_options* options) {
  const kiln_linear_table* table = kiln_linear_table_of(weights->kernel);
  if ((options->flags & KILN_FAST) != 0 && table->fast != NULL) table = table->fast;
  kiln_linear_product product = {weights, table, x, ldx, y,    ldy, epilogue, options,
                                 NULL,    0,     0, 0,   NULL, 0,   0};
  const size_t k = weights->k;
  kiln_gemm_job job;
  if (table->quantize == NULL) {
    kiln_linear_plan_floats(&job, &product, m);
  } else {
    if (options->parallel != NULL && m >= KILN_LINEAR_PANEL_ROWS &&
        m * k >= KILN_LINEAR_SHARED_VALUES) {
      const size_t threads = kiln_grid_threads(m, weights->n, k, options->parallel);
      if (threads >= KILN_LINEAR_SHARING_THREADS)
        return kiln_linear_run_in_rounds(&product, m, threads);
    }
    kiln_linear_plan(&job, &product, m, k, 24);
    const size_t records = kiln_linear_record_bytes(job.block_m, k, table->group_bytes);
    job.scratch_bytes =
        kiln_linear_lay_out(&product, records, kiln_min(job.block_m, job.grid.task_m));
    if (k != 0) job.pack_a = kiln_linear_quantize;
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
