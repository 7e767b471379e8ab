// A few rows at a time walk their KV head's pages, with a running softmax. A row is one head of one
// query, so heads that share keys share their loads. Each row's arithmetic depends only on which
// keys it sees: to the others, it adds exact zeros.

#include <float.h>

#include "../../gen/families.h"
#include "../gemm/blocking.h"
#include "../runtime/sqrt.h"
#include "cache.h"

// Rows of a tile: a multiple of the kernels' patches.
#define KILN_ATTENTION_ROWS 12
// A score's terms are summed in spans of this length, which keeps large scores accurate.
#define KILN_ATTENTION_SPAN 32
// The stride of a tile's scores. A power of two would put them in the same cache sets.
#define KILN_ATTENTION_SCORES (KILN_KV_PAGE + KILN_LINEAR_STRIP)
// The fewest multiply-adds that are worth a task.
#define KILN_ATTENTION_TASK_WORK ((size_t)1 << 16)

typedef struct kiln_attention_call {
  kiln_kv_cache cache;
  size_t queries, keys, group;  // A group is the heads of one KV head.
  const float* q;
  size_t ldq;
  float* y;
  size_t ldy;
  const kiln_attention_options* options;
  float scale;
  size_t tile_rows, tiles, tasks;  // Tiles for each KV head.
  kiln_linear_ukernel* multiply;
  kiln_f32_online_softmax_ukernel_fn soften;
  kiln_f32_vadd_ukernel_fn add;
  kiln_f32_vexp_ukernel_fn exponentiate;
  kiln_f32_vscal_ukernel_fn rescale;
} kiln_attention_call;

typedef struct kiln_attention_span {
  size_t first, end;
} kiln_attention_span;

typedef struct kiln_attention_tile {
  size_t head, rows;
  size_t query[KILN_ATTENTION_ROWS];
  size_t column[KILN_ATTENTION_ROWS];  // Of the row's head, in q and y.
  float top[KILN_ATTENTION_ROWS];      // The largest score so far.
  // Each row has `stride` floats in q and in sums. Its last sum is the softmax's denominator.
  size_t stride;
  float *q, *sums, *scores;
} kiln_attention_tile;

static size_t kiln_attention_stride(size_t head_size) {
  return kiln_kv_whole_strips(head_size) + KILN_LINEAR_STRIP;
}

static size_t kiln_attention_scratch_bytes(size_t rows, size_t head_size) {
  return rows * (2 * kiln_attention_stride(head_size) + KILN_ATTENTION_SCORES) * sizeof(float);
}

static kiln_attention_span kiln_attention_visible(const kiln_attention_call* call, size_t query) {
  kiln_attention_span span = {0, call->keys};
  const size_t window = call->options->window;
  if ((call->options->flags & KILN_ATTENTION_CAUSAL) != 0) span.end -= call->queries - 1 - query;
  if (window != 0 && span.end > window) span.first = span.end - window;
  return span;
}

static void kiln_attention_clear(float* x, size_t first, size_t end) {
  for (size_t i = first; i < end; i++) x[i] = 0;
}

// Turns the scores of the keys in `all` into weights, and rescales the sums to the new tops.
static void kiln_attention_weigh(const kiln_attention_call* call, kiln_attention_tile* tile,
                                 kiln_attention_span all) {
  const kiln_attention_options* options = call->options;
  const size_t mask_stride = options->mask_stride != 0 ? options->mask_stride : call->keys;
  float fall[KILN_ATTENTION_ROWS], total[KILN_ATTENTION_ROWS], factor[KILN_ATTENTION_ROWS];
  for (size_t r = 0; r < tile->rows; r++) {
    const kiln_attention_span own = kiln_attention_visible(call, tile->query[r]);
    const size_t first = kiln_min(kiln_max(own.first, all.first), all.end);
    const size_t n = kiln_max(kiln_min(own.end, all.end), first) - first;
    float* scores = tile->scores + r * KILN_ATTENTION_SCORES;
    float* seen = scores + (first - all.first);
    if (options->mask != NULL)
      call->add(n, seen, options->mask + tile->query[r] * mask_stride + first, seen);
    const float previous = tile->top[r];
    call->soften(n, seen, previous, seen, &tile->top[r], &total[r]);
    fall[r] = previous - tile->top[r];
    kiln_attention_clear(scores, 0, first - all.first);
    kiln_attention_clear(scores, first - all.first + n, all.end - all.first);
  }
  call->exponentiate(tile->rows, fall, factor);
  const size_t last = tile->stride - KILN_LINEAR_STRIP;
  for (size_t r = 0; r < tile->rows; r++) {
    float* sums = tile->sums + r * tile->stride;
    // Without a denominator yet, there is nothing to rescale.
    if (fall[r] != 0 && sums[last] != 0) call->rescale(tile->stride, sums, factor[r], sums);
    sums[last] += total[r];
  }
}

// The keys of `span` lie in one page, and start a strip.
static void kiln_attention_page(const kiln_attention_call* call, kiln_attention_tile* tile,
                                kiln_attention_span span) {
  const kiln_kv_cache* cache = &call->cache;
  kiln_linear_block block = KILN_LINEAR_ZEROED;
  block.m = tile->rows;
  block.n = kiln_kv_whole_strips(span.end - span.first);
  block.k = cache->shape.head_size;
  block.x = tile->q;
  block.ldx = tile->stride;
  block.weights = kiln_kv_key(cache, tile->head, span.first);
  block.strip_bytes = kiln_kv_key_strip_bytes(cache);
  block.y = tile->scores;
  block.ldy = KILN_ATTENTION_SCORES;
  block.span = KILN_ATTENTION_SPAN;
  call->multiply(&block);

  kiln_attention_weigh(call, tile, span);

  block.n = kiln_kv_whole_strips(cache->shape.head_size);
  block.k = span.end - span.first;
  block.x = tile->scores;
  block.ldx = KILN_ATTENTION_SCORES;
  block.weights = kiln_kv_value(cache, tile->head, span.first);
  block.strip_bytes = kiln_kv_value_strip_bytes(cache, span.first);
  block.y = tile->sums;
  block.ldy = tile->stride;
  block.accumulates = 1;
  block.span = KILN_KV_PAGE;
  call->multiply(&block);
}

static void kiln_attention_run_tile(const kiln_attention_call* call, size_t index, float* scratch) {
  const size_t n = call->cache.shape.head_size, first_row = index % call->tiles * call->tile_rows;
  kiln_attention_tile tile;
  tile.head = index / call->tiles;
  tile.rows = kiln_min(call->tile_rows, call->queries * call->group - first_row);
  tile.stride = kiln_attention_stride(n);
  tile.q = scratch;
  tile.sums = tile.q + tile.rows * tile.stride;
  tile.scores = tile.sums + tile.rows * tile.stride;
  kiln_attention_clear(tile.sums, 0, tile.rows * tile.stride);
  for (size_t r = 0; r < tile.rows; r++) {
    tile.query[r] = (first_row + r) / call->group;
    tile.column[r] = (tile.head * call->group + (first_row + r) % call->group) * n;
    tile.top[r] = -FLT_MAX;
    call->rescale(n, call->q + tile.query[r] * call->ldq + tile.column[r], call->scale,
                  tile.q + r * tile.stride);
  }

  const size_t first = kiln_attention_visible(call, first_row / call->group).first;
  const size_t end = kiln_attention_visible(call, (first_row + tile.rows - 1) / call->group).end;
  kiln_attention_span span = {0, first - first % KILN_LINEAR_STRIP};
  while (span.end < end) {
    span.first = span.end;
    span.end = kiln_min(span.first - span.first % KILN_KV_PAGE + KILN_KV_PAGE, end);
    kiln_attention_page(call, &tile, span);
  }

  // Adding zeros settles the sign of a zero, which hidden keys could change.
  kiln_attention_clear(tile.q, 0, n);
  for (size_t r = 0; r < tile.rows; r++) {
    float* sums = tile.sums + r * tile.stride;
    float* y = call->y + tile.query[r] * call->ldy + tile.column[r];
    const float total = sums[tile.stride - KILN_LINEAR_STRIP];
    if (total != 0) call->rescale(n, sums, 1 / total, sums);
    call->add(n, total != 0 ? sums : tile.q, tile.q, y);
  }
}

// Tasks take turns, since later queries may see more keys.
static void kiln_attention_task(const void* argument, const kiln_gemm_box* box, char* scratch) {
  const kiln_attention_call* call = (const kiln_attention_call*)argument;
  for (size_t i = box->m0; i < call->tiles * call->cache.shape.heads; i += call->tasks) {
    kiln_attention_run_tile(call, i, (float*)(void*)scratch);
  }
}

static kiln_status kiln_attention_run(kiln_attention_call* call) {
  const kiln_attention_options* options = call->options;
  const size_t heads = call->cache.shape.heads, rows = call->queries * call->group;
  const size_t seen = options->window != 0 ? kiln_min(options->window, call->keys) : call->keys;
  const size_t work = kiln_saturating_product(heads * rows * call->cache.shape.head_size, seen);
  const size_t threads =
      kiln_min(kiln_thread_count(options->parallel), kiln_max(work / KILN_ATTENTION_TASK_WORK, 1));
  // With more threads than KV heads, they share a head's rows.
  const size_t share =
      threads <= heads ? rows : kiln_divide_up(rows, kiln_divide_up(threads, heads));
  call->tile_rows = kiln_min(KILN_ATTENTION_ROWS, share);
  call->tiles = kiln_divide_up(rows, call->tile_rows);
  call->tasks = kiln_min(threads, call->tiles * heads);

  // To the blocking driver, each task is one row with nothing to block.
  kiln_gemm_plan plan = KILN_LINEAR_ZEROED;
  plan.m = plan.row_tasks = call->tasks;
  plan.n = plan.column_tasks = plan.task_m = plan.task_n = plan.block_m = plan.block_n = 1;
  plan.scratch_bytes = kiln_attention_scratch_bytes(call->tile_rows, call->cache.shape.head_size);
  const kiln_gemm_job job = {&plan, call, NULL, kiln_attention_task};
  return kiln_gemm_run(&job, options->parallel, options->workspace, options->workspace_size);
}

static const kiln_attention_options kiln_attention_defaults = {0,    0,    0, NULL, 0,
                                                               NULL, NULL, 0, NULL, {0, 0, 0, 0}};

kiln_status kiln_attention_check_options(const kiln_attention_options* options) {
  if (options == NULL) return KILN_OK;
  KILN_TRY(kiln_check_flags(options->flags, KILN_REPRODUCIBLE | KILN_ATTENTION_CAUSAL,
                            options->reserved));
  const int is_causal = (options->flags & KILN_ATTENTION_CAUSAL) != 0;
  if (options->scale - options->scale != 0 || (options->window != 0 && !is_causal)) {
    return KILN_ERROR_INVALID_ARGUMENT;
  }
  return kiln_check_parallel(options->parallel);
}

// The other kernels are of the class of the product's.
static kiln_status kiln_attention_choose(kiln_attention_call* call) {
  const int is_f32 = call->cache.shape.element_bytes == sizeof(float);
  const kiln_kernel* kernel =
      kiln_choose_or_verify(is_f32 ? &kiln_linear_f32_family : &kiln_linear_f16_family,
                            call->options->kernel, call->options->flags);
  if (kernel == NULL) return KILN_ERROR_UNUSABLE_KERNEL;
  const uint32_t flags = kiln_linear_class_flags(kernel);
  call->multiply = kiln_linear_table_of(kernel)->run;
  call->soften = kiln_f32_online_softmax_chosen(flags);
  call->add = kiln_f32_vadd_chosen(flags);
  call->exponentiate = kiln_f32_vexp_chosen(flags);
  call->rescale = kiln_f32_vscal_chosen(flags);
  return KILN_OK;
}

kiln_status kiln_f32_attention(size_t queries, size_t keys, size_t heads, const float* q,
                               size_t ldq, const void* cache, float* y, size_t ldy,
                               const kiln_attention_options* options) {
  kiln_attention_call call;
  if (options == NULL) options = &kiln_attention_defaults;
  KILN_TRY(kiln_attention_check_options(options));
  KILN_TRY(kiln_kv_open(cache, &call.cache));
  const kiln_kv_header* shape = &call.cache.shape;
  if (keys > shape->capacity) return KILN_ERROR_BEYOND_CAPACITY;
  const int is_causal = (options->flags & KILN_ATTENTION_CAUSAL) != 0;
  if (heads % shape->heads != 0 || (is_causal && queries > keys)) return KILN_ERROR_SHAPE_MISMATCH;
  const size_t width = kiln_saturating_product(heads, shape->head_size);
  if (width == SIZE_MAX) return KILN_ERROR_SIZE_OVERFLOW;
  KILN_TRY(kiln_check_matrix(queries, width, 0, q, ldq, sizeof(float)));
  KILN_TRY(kiln_check_matrix(queries, width, 0, y, ldy, sizeof(float)));
  const size_t mask_rows = options->mask != NULL ? queries : 0;
  const size_t stride = options->mask_stride != 0 ? options->mask_stride : keys;
  KILN_TRY(kiln_check_matrix(mask_rows, keys, 0, options->mask, stride, sizeof(float)));
  // One query sees all keys, causal or not.
  KILN_TRY(kiln_check_given(shape->given, kiln_attention_given(options) |
                                              kiln_given_if(queries <= 1, KILN_GIVEN_CAUSAL)));
  call.options = options;
  KILN_TRY(kiln_attention_choose(&call));
  if (queries == 0 || heads == 0) return KILN_OK;
  const kiln_region buffers[] = {
      kiln_bytes_region(options->workspace, options->workspace_size),
      kiln_rows_region(y, queries, width, ldy, sizeof(float)),
      kiln_rows_region(q, queries, width, ldq, sizeof(float)),
      kiln_bytes_region(cache, shape->bytes),
      kiln_matrix_region(options->mask, mask_rows, keys, 0, stride, sizeof(float))};
  KILN_TRY(KILN_CHECK_OVERLAP(buffers, 2));

  call.queries = queries;
  call.keys = keys;
  call.group = heads / shape->heads;
  call.q = q;
  call.ldq = ldq;
  call.y = y;
  call.ldy = ldy;
  call.scale =
      options->scale != 0 ? options->scale : 1 / kiln_sqrt_of_float((float)shape->head_size);
  return kiln_attention_run(&call);
}

kiln_status kiln_f32_attention_workspace_size(size_t queries, size_t heads, size_t head_size,
                                              const kiln_attention_options* options, size_t* size) {
  if (options == NULL) options = &kiln_attention_defaults;
  KILN_TRY(kiln_attention_check_options(options));
  if (size == NULL) return KILN_ERROR_NULL_POINTER;
  if (head_size > KILN_KV_MOST_HEAD_SIZE) return KILN_ERROR_INVALID_ARGUMENT;
  const size_t rows = kiln_saturating_product(queries, heads);
  const size_t each = kiln_attention_scratch_bytes(kiln_min(rows, KILN_ATTENTION_ROWS), head_size);
  const size_t bytes =
      kiln_saturating_product(kiln_min(rows, kiln_thread_count(options->parallel)), each);
  if (bytes > KILN_MAX_BYTES - KILN_ALIGNMENT) return KILN_ERROR_SIZE_OVERFLOW;
  *size = each <= KILN_GEMM_STACK_BYTES ? 0 : bytes + KILN_ALIGNMENT;
  return KILN_OK;
}
