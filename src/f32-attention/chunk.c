// The result of one chunk of keys, for each row of a block.

#include <float.h>

#include "../../gen/families.h"
#include "block.h"

// A chunk's sum of the largest floats fits, if its weights are divided by this.
#define KILN_ATTENTION_HEADROOM (2.0f * KILN_ATTENTION_CHUNK)

// The product for the band's first head, and then for each other.
static void kiln_attention_multiply(const kiln_attention_block* block,
                                    const kiln_attention_tensor* tensor, int type,
                                    kiln_linear_block* product) {
  if (block->heads > 1) product->m = block->rows;
  for (size_t left = block->heads;;) {
    block->problem->multiply[type](product);
    if (--left == 0) return;
    product->x = (const float*)product->x + product->m * product->ldx;
    product->y += product->m * product->ldy;
    product->weights += tensor->head_bytes;
  }
}

// For whole strips of keys, and one segment of their elements.
static void kiln_attention_score_run(const kiln_attention_block* block, kiln_attention_range rows,
                                     kiln_attention_range keys, kiln_attention_range segment,
                                     float* scores) {
  const kiln_attention_problem* problem = block->problem;
  const kiln_attention_tensor* k = &problem->k;
  if (problem->is_written == NULL && !block->packs) {
    kiln_attention_score_in_place(block, keys, segment, scores);
    return;
  }
  const int type = block->packs ? kiln_attention_packed_type(problem, k) : k->type;
  const size_t bytes = kiln_attention_bytes(type, 1);
  const size_t size = block->packs ? problem->key_size : k->size;
  const char* panel = block->packs ? block->key_panel
                                   : k->data + block->first_head * k->head_bytes +
                                         block->chunk->position * size * bytes;
  kiln_linear_block product = KILN_ZEROED;
  product.m = rows.end - rows.first;
  product.n = keys.end - keys.first;
  product.k = segment.end - segment.first;
  product.ldx = kiln_attention_stride(problem->key_size);
  product.x = block->q + rows.first * product.ldx + segment.first;
  product.weights = panel + (keys.first * size + segment.first * KILN_ATTENTION_STRIP) * bytes;
  product.strip_bytes = KILN_ATTENTION_STRIP * size * bytes;
  product.y = scores + keys.first;
  product.ldy = KILN_ATTENTION_SCORES;
  product.sum_length = KILN_ATTENTION_TERMS;
  kiln_attention_multiply(block, k, type, &product);
}

static void kiln_attention_add_run(const kiln_attention_block* block, kiln_attention_range rows,
                                   kiln_attention_range keys, float* sums, int is_first) {
  const kiln_attention_problem* problem = block->problem;
  const kiln_attention_tensor* v = &problem->v;
  if (problem->is_written == NULL && !block->packs) {
    kiln_attention_add_in_place(block, keys, sums, is_first);
    return;
  }
  const int type = block->packs ? kiln_attention_packed_type(problem, v) : v->type;
  const size_t bytes = kiln_attention_bytes(type, 1);
  const size_t position = block->packs ? 0 : block->chunk->position;
  const size_t capacity = block->packs ? KILN_ATTENTION_CHUNK : problem->capacity;
  const char* panel =
      block->packs ? block->value_panel : v->data + block->first_head * v->head_bytes;
  kiln_linear_block product = KILN_ZEROED;
  product.m = rows.end - rows.first;
  product.n = problem->value_size;
  product.k = keys.end - keys.first;
  product.x = block->scores + keys.first;
  product.ldx = KILN_ATTENTION_SCORES;
  product.weights = panel + kiln_attention_value_at(position + keys.first, v->size) * bytes;
  product.strip_bytes = kiln_attention_value_strip(position, capacity) * bytes;
  product.y = sums;
  product.ldy = kiln_attention_stride(problem->value_size);
  product.accumulates = !is_first;
  kiln_attention_multiply(block, v, type, &product);
}

KILN_INLINE kiln_attention_range kiln_attention_run_from(const kiln_attention_chunk* chunk,
                                                         size_t first, size_t end, int by_strips) {
  const kiln_attention_range rest = {first, end};
  return chunk->has_gaps ? kiln_attention_next_run(chunk, rest, by_strips) : rest;
}

static void kiln_attention_find_scores(const kiln_attention_block* block, kiln_attention_range rows,
                                       kiln_attention_range keys) {
  const kiln_attention_problem* problem = block->problem;
  const size_t size = problem->k.size;
  keys = kiln_attention_widened(keys);
  for (kiln_attention_range run = {0, keys.first};
       run = kiln_attention_run_from(block->chunk, run.end, keys.end, 1), run.first != keys.end;) {
    for (size_t first = 0; first < size; first += KILN_ATTENTION_SEGMENT) {
      const kiln_attention_range segment = {first, kiln_min(first + KILN_ATTENTION_SEGMENT, size)};
      kiln_attention_score_run(block, rows, run, segment,
                               first == 0 ? block->scores : block->more_scores);
      for (size_t r = 0; first != 0 && r < rows.end - rows.first; r++) {
        const size_t at = r * KILN_ATTENTION_SCORES + run.first;
        kiln_f32_vadd_chosen(problem->class_flags)(run.end - run.first, block->scores + at,
                                                   block->more_scores + at, block->scores + at);
      }
    }
  }
}

static void kiln_attention_find_sums(const kiln_attention_block* block, kiln_attention_range rows,
                                     kiln_attention_range keys, float* sums) {
  int is_first = 1;
  for (kiln_attention_range run = {0, keys.first};
       run = kiln_attention_run_from(block->chunk, run.end, keys.end, 0), run.first != keys.end;) {
    kiln_attention_add_run(block, rows, run, sums, is_first);
    is_first = 0;
  }
  if (!is_first) return;
  const size_t count = (rows.end - rows.first) * kiln_attention_stride(block->problem->value_size);
  for (size_t i = 0; i < count; i++) sums[i] = 0;
}

// Leaves the values that the one row cannot see out of its sums.
KILN_COLD static void kiln_attention_drop_hidden(const kiln_attention_block* block) {
  kiln_attention_chunk* chunk = block->chunk;
  if (!chunk->has_gaps) kiln_attention_list_keys(chunk);
  for (size_t key = chunk->keys.first; key < chunk->keys.end; key++) {
    if (block->scores[key] < -FLT_MAX) chunk->stored[key / 16] &= (uint16_t)~(1u << key % 16);
  }
}

// Returns the gain that the sums need.
static float kiln_attention_take_band(const kiln_attention_block* block, kiln_attention_range rows,
                                      kiln_attention_range keys, kiln_attention_results results) {
  const kiln_attention_problem* problem = block->problem;
  const kiln_attention_range whole = kiln_attention_widened(keys);
  const size_t n = whole.end - whole.first;
  float* scores = block->scores + whole.first;
  kiln_attention_find_scores(block, rows, keys);
  kiln_attention_adjust(block, rows, keys);
  if (block->is_careful) kiln_attention_drop_hidden(block);
  problem->table->soften(rows.end - rows.first, n, scores, results.facts);
  kiln_attention_find_sums(block, rows, keys, results.sums);
  if (!block->is_careful || problem->table->is_within(problem->value_size, results.sums, FLT_MAX)) {
    return 1;
  }
  kiln_f32_vscal_chosen(problem->class_flags)(n, scores, 1 / KILN_ATTENTION_HEADROOM, scores);
  kiln_attention_find_sums(block, rows, keys, results.sums);
  return KILN_ATTENTION_HEADROOM;
}

// Fills the panels from the written strips of an f16 cache.
static void kiln_attention_widen(const kiln_attention_block* block) {
  const kiln_attention_problem* problem = block->problem;
  const kiln_attention_chunk* chunk = block->chunk;
  const kiln_attention_tensor *k = &problem->k, *v = &problem->v;
  const uint16_t* keys =
      (const uint16_t*)(const void*)(k->data + block->first_head * k->head_bytes);
  const uint16_t* values =
      (const uint16_t*)(const void*)(v->data + block->first_head * v->head_bytes);
  const size_t strip = kiln_attention_value_strip(chunk->position, problem->capacity);
  const kiln_attention_range all = kiln_attention_widened(chunk->keys);
  for (kiln_attention_range run = {0, all.first};
       run = kiln_attention_run_from(chunk, run.end, all.end, 1), run.first != all.end;) {
    for (size_t key = run.first; key < run.end; key += KILN_ATTENTION_STRIP) {
      kiln_f16_to_f32(KILN_ATTENTION_STRIP * k->size, keys + (chunk->position + key) * k->size,
                      (float*)(void*)block->key_panel + key * problem->key_size);
    }
    const uint16_t* from = values + kiln_attention_value_at(chunk->position + run.first, v->size);
    float* to = (float*)(void*)block->value_panel + run.first * KILN_ATTENTION_STRIP;
    for (size_t i = 0; i < problem->value_size / KILN_ATTENTION_STRIP; i++) {
      kiln_f16_to_f32((run.end - run.first) * KILN_ATTENTION_STRIP, from + i * strip,
                      to + i * KILN_ATTENTION_CHUNK * KILN_ATTENTION_STRIP);
    }
  }
}

void kiln_attention_take_chunk(const kiln_attention_block* block, size_t position,
                               const kiln_attention_results* results) {
  const kiln_attention_problem* problem = block->problem;
  const kiln_attention_chunk* chunk = block->chunk;
  const size_t count = block->heads * block->rows;
  kiln_attention_find_keys(block, position);
  if (problem->is_written == NULL && chunk->keys.end != 0) kiln_attention_fetch(block);
  if (problem->is_written != NULL && block->packs) kiln_attention_widen(block);
  for (kiln_attention_range rows = {0, 0}; rows.end < count; rows.first = rows.end) {
    rows.end = kiln_min(rows.first + block->band, count);
    const kiln_attention_results own =
        results != NULL ? kiln_attention_results_from(problem, *results, rows.first)
                        : block->results;
    const kiln_attention_range keys =
        count <= block->band ? chunk->keys : kiln_attention_keys_of(block, rows);
    if (keys.end == 0) {
      for (size_t r = 0; r < rows.end - rows.first; r++) own.facts[r].weight = 0;
      continue;
    }
    const float gain = kiln_attention_take_band(block, rows, keys, own);
    if (results == NULL) kiln_attention_merge(block, rows, own, gain);
  }
}
