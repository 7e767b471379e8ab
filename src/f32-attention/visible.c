// Finds out which keys each row sees, and hides the others.

#include "../runtime/unaligned.h"
#include "block.h"

KILN_INLINE const char* kiln_attention_mask_at(const kiln_attention_problem* problem,
                                               const kiln_attention_row* row, size_t position) {
  const kiln_attention_tensor* mask = &problem->mask;
  return mask->data + row->head * mask->head_bytes + row->query * mask->row_bytes +
         kiln_attention_bytes(mask->type, position);
}

// The strips in which the mask is not all -inf.
static uint32_t kiln_attention_unmasked(const kiln_attention_problem* problem,
                                        const kiln_attention_row* row, size_t position) {
  const int type = problem->mask.type;
  const size_t keys = kiln_min(problem->keys - position, KILN_ATTENTION_CHUNK);
  const size_t bytes = kiln_attention_bytes(type, KILN_ATTENTION_STRIP);
  const uint32_t hidden = type == KILN_ATTENTION_F32 ? 0xFF800000u : 0xFC00FC00u;
  const char* mask = kiln_attention_mask_at(problem, row, position);
  uint32_t strips = 0, last[KILN_ATTENTION_STRIP];
  for (size_t strip = 0; strip * 16 < keys; strip++, mask += bytes) {
    if (keys - strip * 16 < KILN_ATTENTION_STRIP) {
      for (size_t i = 0; i < KILN_ATTENTION_STRIP; i++) last[i] = hidden;
      KILN_MEMCPY(last, mask, kiln_attention_bytes(type, keys % 16));
      mask = (const char*)last;
    }
    uint32_t others = (uint32_t)kiln_load_word(mask) ^ hidden;
    for (size_t at = 0; others == 0 && at < bytes; at += 32) {
      for (size_t i = 0; i < 32; i += 4) others |= (uint32_t)kiln_load_word(mask + at + i) ^ hidden;
    }
    strips |= (uint32_t)(others != 0) << strip;
  }
  return strips;
}

// Sets each row's strips, and returns those of all.
static uint32_t kiln_attention_find_strips(const kiln_attention_block* block, size_t position) {
  const kiln_attention_problem* problem = block->problem;
  const int is_masked = problem->mask.data != NULL;
  const int varies = is_masked && problem->mask.head_bytes != 0;
  uint32_t all = 0, strips = 0;
  for (size_t r = 0; r < block->heads * block->rows; r++) {
    kiln_attention_row* row = &block->each[r];
    if (r == 0 || varies || row->query != row[-1].query) {
      strips = kiln_attention_bits_in(kiln_attention_visible(problem, row->query), position,
                                      KILN_ATTENTION_STRIP);
      if (is_masked && strips != 0) strips &= kiln_attention_unmasked(problem, row, position);
      all |= strips;
    }
    row->strips = (uint16_t)strips;
  }
  return all;
}

static uint32_t kiln_attention_indexed(const int32_t* indices, size_t position, uint32_t keys) {
  for (size_t i = 0; indices != NULL && keys >> i != 0; i++) {
    if (indices[position + i] < 0) keys &= ~((uint32_t)1 << i);
  }
  return keys;
}

static int kiln_attention_are_written(const uint8_t* is_written, kiln_attention_range keys) {
  size_t at = keys.first;
  uint64_t all = UINT64_C(0x0101010101010101), some;
  const uint64_t ones = all;
  for (; keys.end - at >= sizeof(some); at += sizeof(some)) {
    KILN_MEMCPY(&some, is_written + at, sizeof(some));
    all &= some;
  }
  for (; at < keys.end; at++) all &= ones - 1 + is_written[at];
  return all == ones;
}

// From the first of these strips to the last, and from the first row's first key to the last's
// last.
KILN_INLINE kiln_attention_range kiln_attention_span(const kiln_attention_block* block,
                                                     kiln_attention_range rows, uint32_t strips) {
  const kiln_attention_problem* problem = block->problem;
  const size_t position = block->chunk->position;
  kiln_attention_range keys = {0, 0};
  if (strips == 0) return keys;
  const size_t first = kiln_attention_visible(problem, block->each[rows.first].query).first;
  const size_t end = kiln_attention_visible(problem, block->each[rows.end - 1].query).end;
  keys.first = kiln_max(first, position) - position;
  keys.end = kiln_min(end - position, KILN_ATTENTION_CHUNK);
  while ((strips >> keys.first / 16 & 1) == 0) keys.first = (keys.first | 15) + 1;
  while ((strips >> (keys.end - 1) / 16 & 1) == 0) keys.end = (keys.end - 1) / 16 * 16;
  return keys;
}

void kiln_attention_list_keys(kiln_attention_chunk* chunk) {
  for (size_t strip = 0; strip < KILN_ATTENTION_STRIPS; strip++) {
    chunk->present[strip] = (uint16_t)kiln_attention_bits_in(chunk->keys, strip * 16, 1);
    chunk->stored[strip] = chunk->present[strip];
  }
  chunk->has_gaps = 1;
}

static void kiln_attention_find_gaps(const kiln_attention_block* block, uint32_t strips) {
  const kiln_attention_problem* problem = block->problem;
  kiln_attention_chunk* chunk = block->chunk;
  kiln_attention_list_keys(chunk);
  for (size_t strip = 0; strip < KILN_ATTENTION_STRIPS; strip++) {
    const size_t position = chunk->position + strip * KILN_ATTENTION_STRIP;
    uint32_t present = (strips >> strip & 1) != 0 ? chunk->present[strip] : 0;
    present = kiln_attention_indexed(problem->k.row_indices, position, present);
    present = kiln_attention_indexed(problem->v.row_indices, position, present);
    // A key without an index repeats another, which keeps the runs long.
    uint32_t stored = present != 0 ? chunk->stored[strip] : 0;
    for (size_t i = 0; problem->is_written != NULL && present >> i != 0; i++) {
      if (problem->is_written[position + i] == 0) stored &= ~((uint32_t)1 << i);
    }
    chunk->present[strip] = (uint16_t)present;
    chunk->stored[strip] = (uint16_t)stored;
  }
}

static int kiln_attention_are_indexed(const int32_t* indices, size_t position,
                                      kiln_attention_range keys) {
  int32_t signs = 0;
  for (size_t i = keys.first; indices != NULL && i < keys.end; i++) signs |= indices[position + i];
  return signs >= 0;
}

void kiln_attention_find_keys(const kiln_attention_block* block, size_t position) {
  const kiln_attention_problem* problem = block->problem;
  kiln_attention_chunk* chunk = block->chunk;
  const kiln_attention_range rows = {0, block->rows};
  const uint32_t strips = kiln_attention_find_strips(block, position);
  chunk->position = position;
  chunk->keys = kiln_attention_span(block, rows, strips);
  chunk->has_gaps = 0;
  const int is_whole =
      problem->is_written != NULL
          ? kiln_attention_are_written(problem->is_written + position, chunk->keys)
          : kiln_attention_are_indexed(problem->k.row_indices, position, chunk->keys) &&
                kiln_attention_are_indexed(problem->v.row_indices, position, chunk->keys);
  if (!is_whole || strips != kiln_attention_bits_in(chunk->keys, 0, KILN_ATTENTION_STRIP)) {
    kiln_attention_find_gaps(block, strips);
  }
}

kiln_attention_range kiln_attention_keys_of(const kiln_attention_block* block,
                                            kiln_attention_range rows) {
  uint32_t strips = 0;
  for (size_t r = rows.first; r < rows.end; r++) strips |= block->each[r].strips;
  return kiln_attention_span(block, rows, strips);
}

kiln_attention_range kiln_attention_next_run(const kiln_attention_chunk* chunk,
                                             kiln_attention_range keys, int by_strips) {
  size_t ends[2], at = keys.first;
  for (uint32_t is_inside = 0; is_inside < 2; is_inside++) {
    while (at < keys.end) {
      uint32_t bits = chunk->stored[at / 16];
      if (by_strips && bits != 0) bits = KILN_ATTENTION_WHOLE_STRIP;
      const uint32_t others = (bits ^ is_inside * KILN_ATTENTION_WHOLE_STRIP) >> at % 16;
      if ((others & 1) != 0) break;
      at = others == 0 ? (at | 15) + 1 : at + 1;
    }
    ends[is_inside] = kiln_min(at, keys.end);
  }
  const kiln_attention_range run = {ends[0], ends[1]};
  return run;
}

static void kiln_attention_add_mask(const kiln_attention_problem* problem,
                                    const kiln_attention_row* row, size_t position, size_t n,
                                    float* scores) {
  const int type = problem->mask.type;
  const float slope = problem->options->slopes != NULL ? problem->options->slopes[row->head] : 1;
  if (n > problem->keys - position) {
    union {
      float f32[KILN_ATTENTION_STRIP];
      uint16_t f16[KILN_ATTENTION_STRIP];
    } last = {{0}};
    n -= KILN_ATTENTION_STRIP;
    KILN_MEMCPY(&last, kiln_attention_mask_at(problem, row, position + n),
                kiln_attention_bytes(type, problem->keys - position - n));
    problem->table->mask[type](KILN_ATTENTION_STRIP, &last, slope, scores + n);
  }
  problem->table->mask[type](n, kiln_attention_mask_at(problem, row, position), slope, scores);
}

void kiln_attention_adjust(const kiln_attention_block* block, kiln_attention_range rows,
                           kiln_attention_range keys) {
  const kiln_attention_problem* problem = block->problem;
  const kiln_f32_attention_table* table = problem->table;
  const kiln_attention_chunk* chunk = block->chunk;
  const uint32_t infinity_bits = 0xFF800000u;
  float hidden;
  KILN_MEMCPY(&hidden, &infinity_bits, sizeof(hidden));
  keys = kiln_attention_widened(keys);
  const size_t n = keys.end - keys.first, position = chunk->position;
  float* scores = block->scores;
  for (size_t r = rows.first; r < rows.end; r++, scores += KILN_ATTENTION_SCORES) {
    const kiln_attention_row* row = &block->each[r];
    const kiln_attention_range seen = kiln_attention_visible(problem, row->query);
    for (size_t key = keys.first; chunk->has_gaps && key < keys.end; key += 16) {
      const uint32_t stored = chunk->stored[key / 16];
      if (stored != KILN_ATTENTION_WHOLE_STRIP) table->hide(stored, 0, scores + key);
    }
    if (problem->options->softcap != 0) {
      table->cap(n, problem->options->softcap, scores + keys.first);
    }
    if (problem->mask.data != NULL) {
      kiln_attention_add_mask(problem, row, position + keys.first, n, scores + keys.first);
    }
    // Without gaps, only strips at the ends have keys to hide.
    size_t first = keys.first, end = keys.end;
    for (; first < end && (chunk->has_gaps || position + first < seen.first); first += 16) {
      uint32_t kept = kiln_attention_bits_in(seen, position + first, 1);
      if (chunk->has_gaps) kept &= chunk->present[first / 16];
      if (kept != KILN_ATTENTION_WHOLE_STRIP) table->hide(kept, hidden, scores + first);
    }
    for (; first < end && position + end > seen.end; end -= 16) {
      table->hide(kiln_attention_bits_in(seen, position + end - 16, 1), hidden, scores + end - 16);
    }
  }
}
