// A few rows at a time walk their KV head's pages, with a running softmax. A row is one head of one
// query, so heads that share keys share their loads. Each row's arithmetic depends only on which
// keys it sees: to the others, it adds exact zeros.

#include <float.h>

#include "../../gen/families.h"
#include "../runtime/sqrt.h"
#include "../runtime/tasks.h"
#include "cache.h"
#include "options.h"

// Rows of a band, which go through the keys together: a multiple of the kernels' patches.
#define KILN_ATTENTION_ROWS 12
// A score's terms are summed so many at a time, which keeps large scores accurate.
#define KILN_ATTENTION_SUM_LENGTH 32
// The stride of a band's scores. A power of two would put them in the same cache sets.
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
  size_t band_rows, bands, tasks;  // Bands for each KV head.
  kiln_linear_ukernel* multiply;
  kiln_f32_online_softmax_ukernel_fn soften;
  kiln_f32_vadd_ukernel_fn add;
  kiln_f32_vexp_ukernel_fn exponentiate;
  kiln_f32_vscal_ukernel_fn rescale;
} kiln_attention_call;

typedef struct kiln_attention_keys {
  size_t first, end;
} kiln_attention_keys;

typedef struct kiln_attention_band {
  size_t head, rows;
  size_t query[KILN_ATTENTION_ROWS];
  size_t column[KILN_ATTENTION_ROWS];  // Of the row's head, in q and y.
  float top[KILN_ATTENTION_ROWS];      // The largest score so far.
  // Each row has `stride` floats in q and in sums. Its last sum is the softmax's denominator.
  size_t stride;
  float *q, *sums, *scores;
} kiln_attention_band;

static size_t kiln_attention_stride(size_t head_size) {
  return kiln_kv_whole_strips(head_size) + KILN_LINEAR_STRIP;
}

static size_t kiln_attention_scratch_bytes(size_t rows, size_t head_size) {
  return rows * (2 * kiln_attention_stride(head_size) + KILN_ATTENTION_SCORES) * sizeof(float);
}

static kiln_attention_keys kiln_attention_visible(const kiln_attention_call* call, size_t query) {
  kiln_attention_keys range = {0, call->keys};
  const size_t window = call->options->window;
  if ((call->options->flags & KILN_ATTENTION_CAUSAL) != 0) range.end -= call->queries - 1 - query;
  if (window != 0 && range.end > window) range.first = range.end - window;
  return range;
}

static void kiln_attention_clear(float* x, size_t first, size_t end) {
  for (size_t i = first; i < end; i++) x[i] = 0;
}

// Turns the scores of the keys in `all` into weights, and rescales the sums to the new tops.
static void kiln_attention_weigh(const kiln_attention_call* call, kiln_attention_band* band,
                                 kiln_attention_keys all) {
  const kiln_attention_options* options = call->options;
  const size_t mask_stride = options->mask_stride != 0 ? options->mask_stride : call->keys;
  float fall[KILN_ATTENTION_ROWS], total[KILN_ATTENTION_ROWS], factor[KILN_ATTENTION_ROWS];
  for (size_t r = 0; r < band->rows; r++) {
    const kiln_attention_keys own = kiln_attention_visible(call, band->query[r]);
    const size_t first = kiln_min(kiln_max(own.first, all.first), all.end);
    const size_t n = kiln_max(kiln_min(own.end, all.end), first) - first;
    float* scores = band->scores + r * KILN_ATTENTION_SCORES;
    float* seen = scores + (first - all.first);
    if (options->mask != NULL)
      call->add(n, seen, options->mask + band->query[r] * mask_stride + first, seen);
    const float previous = band->top[r];
    call->soften(n, seen, previous, seen, &band->top[r], &total[r]);
    fall[r] = previous - band->top[r];
    kiln_attention_clear(scores, 0, first - all.first);
    kiln_attention_clear(scores, first - all.first + n, all.end - all.first);
  }
  call->exponentiate(band->rows, fall, factor);
  const size_t last = band->stride - KILN_LINEAR_STRIP;
  for (size_t r = 0; r < band->rows; r++) {
    float* sums = band->sums + r * band->stride;
    // Without a denominator yet, there is nothing to rescale.
    if (fall[r] != 0 && sums[last] != 0) call->rescale(band->stride, sums, factor[r], sums);
    sums[last] += total[r];
  }
}

// The keys of `range` lie in one page, and start a strip.
static void kiln_attention_page(const kiln_attention_call* call, kiln_attention_band* band,
                                kiln_attention_keys range) {
  const kiln_kv_cache* cache = &call->cache;
  kiln_linear_block block = KILN_ZEROED;
  block.m = band->rows;
  block.n = kiln_kv_whole_strips(range.end - range.first);
  block.k = cache->shape.head_size;
  block.x = band->q;
  block.ldx = band->stride;
  block.weights = kiln_kv_key(cache, band->head, range.first);
  block.strip_bytes = kiln_kv_key_strip_bytes(cache);
  block.y = band->scores;
  block.ldy = KILN_ATTENTION_SCORES;
  block.sum_length = KILN_ATTENTION_SUM_LENGTH;
  call->multiply(&block);

  kiln_attention_weigh(call, band, range);

  block.n = kiln_kv_whole_strips(cache->shape.head_size);
  block.k = range.end - range.first;
  block.x = band->scores;
  block.ldx = KILN_ATTENTION_SCORES;
  block.weights = kiln_kv_value(cache, band->head, range.first);
  block.strip_bytes = kiln_kv_value_strip_bytes(cache, range.first);
  block.y = band->sums;
  block.ldy = band->stride;
  block.accumulates = 1;
  block.sum_length = KILN_KV_PAGE;
  call->multiply(&block);
}

static void kiln_attention_run_band(const kiln_attention_call* call, size_t index, float* scratch) {
  const size_t n = call->cache.shape.head_size, first_row = index % call->bands * call->band_rows;
  kiln_attention_band band;
  band.head = index / call->bands;
  band.rows = kiln_min(call->band_rows, call->queries * call->group - first_row);
  band.stride = kiln_attention_stride(n);
  band.q = scratch;
  band.sums = band.q + band.rows * band.stride;
  band.scores = band.sums + band.rows * band.stride;
  kiln_attention_clear(band.sums, 0, band.rows * band.stride);
  for (size_t r = 0; r < band.rows; r++) {
    band.query[r] = (first_row + r) / call->group;
    band.column[r] = (band.head * call->group + (first_row + r) % call->group) * n;
    band.top[r] = -FLT_MAX;
    call->rescale(n, call->q + band.query[r] * call->ldq + band.column[r], call->scale,
                  band.q + r * band.stride);
  }

  const size_t first = kiln_attention_visible(call, first_row / call->group).first;
  const size_t end = kiln_attention_visible(call, (first_row + band.rows - 1) / call->group).end;
  kiln_attention_keys range = {0, first - first % KILN_LINEAR_STRIP};
  while (range.end < end) {
    range.first = range.end;
    range.end = kiln_min(range.first - range.first % KILN_KV_PAGE + KILN_KV_PAGE, end);
    kiln_attention_page(call, &band, range);
  }

  // Adding zeros settles the sign of a zero, which hidden keys could change.
  kiln_attention_clear(band.q, 0, n);
  for (size_t r = 0; r < band.rows; r++) {
    float* sums = band.sums + r * band.stride;
    float* y = call->y + band.query[r] * call->ldy + band.column[r];
    const float total = sums[band.stride - KILN_LINEAR_STRIP];
    if (total != 0) call->rescale(n, sums, 1 / total, sums);
    call->add(n, total != 0 ? sums : band.q, band.q, y);
  }
}

// Tasks take turns, since later queries may see more keys.
static void kiln_attention_task(const void* argument, size_t task, char* scratch) {
  const kiln_attention_call* call = (const kiln_attention_call*)argument;
  for (size_t i = task; i < call->bands * call->cache.shape.heads; i += call->tasks) {
    kiln_attention_run_band(call, i, (float*)(void*)scratch);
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
  call->band_rows = kiln_min(KILN_ATTENTION_ROWS, share);
  call->bands = kiln_divide_up(rows, call->band_rows);
  const size_t each = threads == 1 ? 1 : kiln_tasks_per_thread(work, threads);
  call->tasks = kiln_min(threads * each, call->bands * heads);
  const kiln_tasks tasks = {
      kiln_attention_task, call, call->tasks, kiln_min(threads, call->tasks),
      kiln_attention_scratch_bytes(call->band_rows, call->cache.shape.head_size)};
  return kiln_run_tasks(&tasks, options->parallel, options->workspace, options->workspace_size);
}

static const kiln_attention_options kiln_attention_defaults = KILN_ZEROED;

// The other kernels are of the class of the product's.
static kiln_status kiln_attention_choose(kiln_attention_call* call) {
  const int is_f32 = call->cache.shape.element_bytes == sizeof(float);
  const kiln_kernel* kernel;
  KILN_TRY(kiln_choose_or_verify(is_f32 ? &kiln_linear_f32_family : &kiln_linear_f16_family,
                                 call->options->kernel, call->options->flags, &kernel));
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
  kiln_region in, out, mask;
  KILN_TRY(kiln_open_matrix(queries, width, 0, q, ldq, sizeof(float), &in));
  KILN_TRY(kiln_open_matrix(queries, width, 0, y, ldy, sizeof(float), &out));
  const size_t mask_rows = options->mask != NULL ? queries : 0;
  const size_t stride = options->mask_stride != 0 ? options->mask_stride : keys;
  KILN_TRY(kiln_open_matrix(mask_rows, keys, 0, options->mask, stride, sizeof(float), &mask));
  // One query sees all keys, causal or not.
  KILN_TRY(kiln_check_given(shape->given, kiln_attention_given(options) |
                                              kiln_given_if(queries <= 1, KILN_GIVEN_CAUSAL)));
  call.options = options;
  KILN_TRY(kiln_attention_choose(&call));
  if (queries == 0 || heads == 0) return KILN_OK;
  const kiln_region buffers[5] = {kiln_bytes_region(options->workspace, options->workspace_size),
                                  out, in, kiln_bytes_region(cache, shape->bytes), mask};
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
  if (head_size > KILN_KV_MOST_HEAD_SIZE) return KILN_ERROR_INVALID_ARGUMENT;
  const size_t rows = kiln_saturating_product(queries, heads);
  const size_t each = kiln_attention_scratch_bytes(kiln_min(rows, KILN_ATTENTION_ROWS), head_size);
  return kiln_report_size(
      kiln_workspace_bytes(kiln_min(rows, kiln_thread_count(options->parallel)), each), size);
}
