// The rows that go through the keys together. A row is one head of one query, so heads that share
// keys share their loads.
//
// Keys are taken in chunks, at fixed positions. For each, a row has a softmax of its own, and a
// result: its weighted values, their total weight and its top score. Those are merged in order, in
// double. A row's arithmetic depends only on which keys it sees: to the others, it adds exact
// zeros.
#ifndef KILN_F32_ATTENTION_BLOCK_H_
#define KILN_F32_ATTENTION_BLOCK_H_

#include "panels.h"

#define KILN_ATTENTION_STRIPS (KILN_ATTENTION_CHUNK / KILN_ATTENTION_STRIP)
#define KILN_ATTENTION_WHOLE_STRIP 0xFFFFu
// A band is the rows that have their scores at one time. It is so many of one head, which is a
// multiple of the linear layers' patches; or up to so many of several heads that each have few.
#define KILN_ATTENTION_BAND 12
#define KILN_ATTENTION_FEW_ROWS 32
// A longer key's score is the sum of such segments' scores. One long sum would lose too much.
#define KILN_ATTENTION_SEGMENT 256
// Prefetching looks up to so many keys past the last.
#define KILN_ATTENTION_AHEAD (3 * (size_t)KILN_ATTENTION_VALUES)

typedef struct kiln_attention_range {
  size_t first, end;
} kiln_attention_range;

typedef struct kiln_attention_row {
  size_t query, head;
  double weight;    // Of all that has been merged.
  float reference;  // The score that has a weight of 1.
  uint16_t strips;  // A bit for each strip of this chunk in which it may see a key.
  uint8_t has_totals, is_doubtful;
} kiln_attention_row;

// Some rows' results for one chunk.
typedef struct kiln_attention_results {
  float* sums;  // Of weighted values.
  kiln_attention_softmax* facts;
} kiln_attention_results;

// Its keys count from `position`.
typedef struct kiln_attention_chunk {
  size_t position;
  kiln_attention_range keys;  // From the first that some row may see, to the last.
  // Whether any of those is missing or unwritten. Only then do these have a bit for each key.
  int has_gaps;
  uint16_t present[KILN_ATTENTION_STRIPS];  // Some row may see it, and it has an index.
  uint16_t stored[KILN_ATTENTION_STRIPS];   // Its value goes into the sums.
} kiln_attention_chunk;

typedef struct kiln_attention_block {
  const kiln_attention_problem* problem;
  size_t first_head, heads;  // KV heads. If there are several, the block is one band.
  size_t first_row, rows;    // Of each.
  size_t band;
  int packs;  // Whether it packs each chunk of the caller's keys and values, or widens the cache's.
  // Whether it is one row, which must neither touch hidden values nor overflow.
  int is_careful;

  // In a thread's scratch memory.
  kiln_attention_chunk* chunk;
  kiln_attention_row* each;
  float *q, *scores;
  float* more_scores;  // For a further segment.
  kiln_attention_results results;
  double* totals;
  // Only for the caller's keys and values.
  const char** rows_at;
  char *stage, *key_panel, *value_panel;
} kiln_attention_block;

// The keys that the causal flag and the window leave to a query.
KILN_INLINE kiln_attention_range kiln_attention_visible(const kiln_attention_problem* problem,
                                                        size_t query) {
  const kiln_attention_options* options = problem->options;
  kiln_attention_range range = {0, problem->keys};
  if ((options->flags & KILN_ATTENTION_CAUSAL) != 0) range.end -= problem->queries - 1 - query;
  if (options->window != 0 && range.end > options->window)
    range.first = range.end - options->window;
  return range;
}

// Of rows of q and of results. A power of two would put them in the same cache sets.
KILN_INLINE size_t kiln_attention_stride(size_t size) { return size + KILN_ATTENTION_STRIP; }

KILN_INLINE kiln_attention_results kiln_attention_results_from(
    const kiln_attention_problem* problem, kiln_attention_results results, size_t row) {
  results.sums += row * kiln_attention_stride(problem->value_size);
  results.facts += row;
  return results;
}

// The keys of the strips that a range meets.
KILN_INLINE kiln_attention_range kiln_attention_widened(kiln_attention_range keys) {
  keys.first -= keys.first % KILN_ATTENTION_STRIP;
  keys.end = kiln_attention_whole_strips(keys.end);
  return keys;
}

// A bit for each of 16 units from `position` on that meets the range.
KILN_INLINE uint32_t kiln_attention_bits_in(kiln_attention_range range, size_t position,
                                            const size_t unit) {
  if (range.end <= position || range.first >= range.end) return 0;
  const size_t first = kiln_min((kiln_max(range.first, position) - position) / unit, 16);
  const size_t end = kiln_min((range.end - position - 1) / unit + 1, 16);
  return ((uint32_t)1 << end) - ((uint32_t)1 << first);
}

// visible.c

// Fills in the block's chunk, and each row's strips, for the keys from `position` on.
KILN_INTERNAL void kiln_attention_find_keys(const kiln_attention_block* block, size_t position);

// Narrows the chunk's keys to those that these rows may see.
KILN_INTERNAL kiln_attention_range kiln_attention_keys_of(const kiln_attention_block* block,
                                                          kiln_attention_range rows);

// Gives a chunk without gaps its bits.
KILN_INTERNAL void kiln_attention_list_keys(kiln_attention_chunk* chunk);

// The first run of stored keys among these, or of whole strips that have any. It may be empty.
KILN_INTERNAL kiln_attention_range kiln_attention_next_run(const kiln_attention_chunk* chunk,
                                                           kiln_attention_range keys,
                                                           int by_strips);

// Caps and masks the scores of a band, for these keys' strips.
KILN_INTERNAL void kiln_attention_adjust(const kiln_attention_block* block,
                                         kiln_attention_range rows, kiln_attention_range keys);

// source.c: the caller's keys and values

// Finds the chunk's rows. If the block packs, that fills its panels.
KILN_INTERNAL void kiln_attention_fetch(const kiln_attention_block* block);

// The scores of whole strips of keys, for one segment of their elements.
KILN_INTERNAL void kiln_attention_score_in_place(const kiln_attention_block* block,
                                                 kiln_attention_range keys,
                                                 kiln_attention_range segment, float* scores);

KILN_INTERNAL void kiln_attention_add_in_place(const kiln_attention_block* block,
                                               kiln_attention_range keys, float* sums,
                                               int is_first);

// chunk.c

// Stores each row's result for the chunk at `position`. With null, it merges them instead.
KILN_INTERNAL void kiln_attention_take_chunk(const kiln_attention_block* block, size_t position,
                                             const kiln_attention_results* results);

// totals.c

// Finds each row's query and head. It has merged only its sink.
KILN_INTERNAL void kiln_attention_start_rows(const kiln_attention_block* block);

// `results` has one for each of these rows, which are at most a band. Its sums count `gain` times.
KILN_INTERNAL void kiln_attention_merge(const kiln_attention_block* block,
                                        kiln_attention_range rows, kiln_attention_results results,
                                        float gain);

// Writes a row of y, by way of `spare`. Returns whether it is finite.
KILN_INTERNAL int kiln_attention_finish(const kiln_attention_block* block, size_t row,
                                        float* spare);

#endif  // KILN_F32_ATTENTION_BLOCK_H_
