// Reads a chunk of the caller's keys and values, wherever their rows lie.
//
// The block lists its first head's keys, in whole strips, then its values, then some rows to
// prefetch last. A key that is not present repeats another of its strip.

#include "block.h"

static void kiln_attention_list_rows(const kiln_attention_block* block,
                                     const kiln_attention_tensor* tensor, const char** rows) {
  const kiln_attention_chunk* chunk = block->chunk;
  const kiln_attention_range keys = kiln_attention_widened(chunk->keys);
  const char* data = tensor->data + block->first_head * tensor->head_bytes;
  const size_t row_bytes = tensor->row_bytes;
  const int32_t* indices = tensor->row_indices;
  for (size_t first = keys.first; first < keys.end; first += 16, rows += 16) {
    const uint32_t present = chunk->has_gaps ? chunk->present[first / 16]
                                             : kiln_attention_bits_in(chunk->keys, first, 1);
    const size_t position = chunk->position + first;
    if (present == KILN_ATTENTION_WHOLE_STRIP && indices == NULL) {
      const char* row = data + position * row_bytes;
      KILN_REPEAT_8(i, 0, rows[i] = row + i * row_bytes; rows[8 + i] = row + (8 + i) * row_bytes;)
      continue;
    }
    const char* row = data;
    for (size_t i = 16; i-- != 0;) {
      const size_t key = position + i;
      if ((present >> i & 1) != 0) {
        row = data + (indices != NULL ? (size_t)indices[key] : key) * row_bytes;
      }
      rows[i] = row;
    }
    for (size_t i = 15; i != 0 && present >> i == 0; i--) rows[i] = row;
  }
}

// The rows from one key on, which the block's heads take in turn.
typedef struct kiln_attention_turn {
  const char* const* rows;
  size_t count, head_bytes, size;
  // If they are one piece of memory for all heads or for each: one head's bytes, and else 0.
  size_t piece_bytes;
  int are_side_by_side;
  const char* lines[KILN_ATTENTION_VALUES];  // The first of the next turn's piece.
} kiln_attention_turn;

KILN_INLINE void kiln_attention_start_turn(const kiln_attention_block* block, const int is_values,
                                           size_t key, size_t count, kiln_attention_turn* turn) {
  const kiln_attention_problem* problem = block->problem;
  const kiln_attention_tensor* tensor = is_values ? &problem->v : &problem->k;
  const kiln_attention_range keys = kiln_attention_widened(block->chunk->keys);
  const size_t bytes = kiln_attention_bytes(tensor->type, tensor->size);
  turn->rows = block->rows_at + (is_values ? keys.end - keys.first : 0) + (key - keys.first);
  turn->count = count;
  turn->head_bytes = tensor->head_bytes;
  turn->size = is_values ? problem->value_size : problem->key_size;
  turn->are_side_by_side = tensor->head_bytes == bytes && tensor->row_bytes == block->heads * bytes;
  const uintptr_t next = (uintptr_t)turn->rows[count];
  const int follow = (uintptr_t)turn->rows[2 * count - 1] - next == (count - 1) * tensor->row_bytes;
  turn->piece_bytes =
      follow && (turn->are_side_by_side || tensor->row_bytes == bytes) ? count * bytes : 0;
  for (size_t i = 0; i < count; i += 8) {
    KILN_REPEAT_8(j, 0, turn->lines[i + j] = (const char*)(next + 64 * (i + j));)
  }
}

// Memory serves a piece fastest in order, so then each head prefetches its share of the next one.
// Otherwise it prefetches for the head after the next: its own later rows might share cache sets
// with these.
KILN_INLINE kiln_attention_source kiln_attention_source_of(const kiln_attention_block* block,
                                                           const kiln_attention_turn* turn,
                                                           size_t head) {
  kiln_attention_source source;
  source.rows = source.later = turn->rows;
  source.offset = head * turn->head_bytes;
  source.size = turn->size;
  source.count = turn->count;
  if (turn->piece_bytes != 0) {
    source.later = turn->lines;
    source.later_offset = turn->are_side_by_side ? head * turn->piece_bytes : source.offset;
    source.later_pace = turn->count;
    return source;
  }
  for (head += 2; head >= block->heads; head -= block->heads) source.later += turn->count;
  source.later_offset = head * turn->head_bytes;
  source.later_pace = 1;
  return source;
}

// Kernels read whole strips of elements. If the rows have only `size`, this copies up to 16 of
// them, and adds zeros.
static void kiln_attention_stage(const kiln_attention_block* block, int type, size_t size,
                                 kiln_attention_source* source, const char** copies) {
  const size_t whole = kiln_attention_bytes(type, source->size);
  const size_t last = kiln_attention_bytes(type, KILN_ATTENTION_STRIP);
  for (size_t i = 0; i < source->count; i++) {
    char* copy = block->stage + i * whole;
    for (size_t at = whole - last; at < whole; at += 32) {
      for (size_t j = 0; j < 32; j++) copy[at + j] = 0;
    }
    KILN_MEMCPY(copy, source->rows[i] + source->offset, kiln_attention_bytes(type, size));
    copies[i] = copy;
  }
  source->rows = copies;
  source->offset = 0;
}

static void kiln_attention_pack(const kiln_attention_block* block, const int is_values) {
  const kiln_attention_problem* problem = block->problem;
  const kiln_attention_chunk* chunk = block->chunk;
  const kiln_attention_tensor* tensor = is_values ? &problem->v : &problem->k;
  const kiln_attention_reader* reader = &problem->table->readers[tensor->type];
  const size_t bytes = kiln_attention_bytes(kiln_attention_packed_type(problem, tensor), 1);
  const kiln_attention_range keys = kiln_attention_widened(chunk->keys);
  const char* copies[KILN_ATTENTION_STRIP];
  for (size_t key = keys.first; key < keys.end; key += KILN_ATTENTION_STRIP) {
    if (chunk->has_gaps && chunk->stored[key / 16] == 0) continue;
    kiln_attention_turn turn;
    kiln_attention_start_turn(block, is_values, key, KILN_ATTENTION_STRIP, &turn);
    kiln_attention_source source = kiln_attention_source_of(block, &turn, 0);
    if (tensor->size != source.size) {
      kiln_attention_stage(block, tensor->type, tensor->size, &source, copies);
    }
    if (is_values) {
      reader->pack_values(&source, block->value_panel + key * KILN_ATTENTION_STRIP * bytes,
                          bytes * KILN_ATTENTION_STRIP * KILN_ATTENTION_CHUNK);
    } else {
      reader->pack_keys(&source, block->key_panel + key * source.size * bytes);
    }
  }
}

void kiln_attention_fetch(const kiln_attention_block* block) {
  const kiln_attention_problem* problem = block->problem;
  const kiln_attention_range keys = kiln_attention_widened(block->chunk->keys);
  const size_t n = keys.end - keys.first;
  const char** rows = block->rows_at;
  kiln_attention_list_rows(block, &problem->k, rows);
  kiln_attention_list_rows(block, &problem->v, rows + n);
  // A guess at the next chunk's first keys.
  const int goes_on = problem->keys - block->chunk->position > KILN_ATTENTION_CHUNK;
  const size_t ahead = goes_on ? (KILN_ATTENTION_CHUNK - keys.first) * problem->k.row_bytes : 0;
  for (size_t i = 0; i < KILN_ATTENTION_AHEAD; i++) {
    rows[2 * n + i] = (const char*)((uintptr_t)rows[i] + ahead);
  }
  for (int is_values = 0; block->packs && is_values < 2; is_values++) {
    kiln_attention_pack(block, is_values);
  }
}

// All heads take each strip in turn, because a runtime's cache often has them side by side.
void kiln_attention_score_in_place(const kiln_attention_block* block, kiln_attention_range keys,
                                   kiln_attention_range segment, float* scores) {
  const kiln_attention_problem* problem = block->problem;
  const kiln_attention_tensor* k = &problem->k;
  const kiln_attention_reader* reader = &problem->table->readers[k->type];
  const size_t ldq = kiln_attention_stride(problem->key_size), size = segment.end - segment.first;
  const size_t offset = kiln_attention_bytes(k->type, segment.first);
  const char* copies[KILN_ATTENTION_STRIP];
  for (size_t key = keys.first; key < keys.end; key += KILN_ATTENTION_STRIP) {
    kiln_attention_turn turn;
    kiln_attention_start_turn(block, 0, key, KILN_ATTENTION_STRIP, &turn);
    for (size_t head = 0, row = 0; head < block->heads; head++, row += block->rows) {
      kiln_attention_source source = kiln_attention_source_of(block, &turn, head);
      source.offset += offset;
      source.later_offset += offset * source.later_pace;
      source.size = kiln_attention_whole_strips(size);
      if (size != source.size) kiln_attention_stage(block, k->type, size, &source, copies);
      reader->score(&source, block->rows, block->q + row * ldq + segment.first, ldq,
                    scores + row * KILN_ATTENTION_SCORES + key);
    }
  }
}

void kiln_attention_add_in_place(const kiln_attention_block* block, kiln_attention_range keys,
                                 float* sums, int is_first) {
  const kiln_attention_problem* problem = block->problem;
  const kiln_attention_tensor* v = &problem->v;
  kiln_attention_add* const* add = problem->table->readers[v->type].add;
  const size_t stride = kiln_attention_stride(problem->value_size);
  const int is_ragged = v->size != problem->value_size;
  const size_t most = is_ragged ? KILN_ATTENTION_STRIP : KILN_ATTENTION_VALUES;
  const char* copies[KILN_ATTENTION_STRIP];
  for (size_t key = keys.first; key < keys.end; key += most, is_first = 0) {
    kiln_attention_turn turn;
    kiln_attention_start_turn(block, 1, key, most, &turn);
    for (size_t head = 0, row = 0; head < block->heads; head++) {
      kiln_attention_source source = kiln_attention_source_of(block, &turn, head);
      source.count = kiln_min(keys.end - key, most);
      if (is_ragged) kiln_attention_stage(block, v->type, v->size, &source, copies);
      for (size_t left = block->rows, rows; left != 0; left -= rows, row += rows) {
        rows = KILN_PIECE(left, KILN_ATTENTION_PATCH_ROWS);
        add[rows - 1](&source, block->scores + row * KILN_ATTENTION_SCORES + key,
                      sums + row * stride, stride, is_first);
      }
    }
  }
}
