// Gives each query its keys in an order that does not depend on the batch.
//
// Kiln's bits depend on the numbers of a query's keys. llama.cpp's cache may mix sequences in one
// list, drop the keys before a sliding window, and reuse cells out of order. So queries are put in
// groups, each with a list of its own in which a key's number is its position. Where positions are
// unknown, a query's keys are counted from 0 instead. Either way, it sees what the mask shows.
#ifndef GGML_KILN_KEY_ORDER_H_
#define GGML_KILN_KEY_ORDER_H_

#include "growing.h"
#include "kiln.h"
#include "tensors.h"

// The position that was last written to each cell of a cache, or -1. It is only a hint: loading a
// state or shifting a context outdates it.
typedef struct ggml_kiln_positions {
  struct ggml_kiln_positions* next;
  const void* cache;
  size_t cells;
  int32_t of_cell[];
} ggml_kiln_positions;

// Queries that follow each other in one slice, with their keys.
typedef struct ggml_kiln_group {
  int64_t slice, first_query, queries;
  size_t keys;
  // The keys are rows from `first_row` on, or else have indices from `first_index` on.
  bool has_indices;
  size_t first_row, first_index;
  // The mask is the node's from `first_column` on, or else a dense copy from `first_entry` on.
  bool has_mask;
  size_t first_column, first_entry;
} ggml_kiln_group;

// For all the layers of one graph that share a mask.
typedef struct ggml_kiln_key_order {
  const struct ggml_tensor *mask, *rows;
  const ggml_kiln_positions* positions;  // May be null.
  bool is_known;
  size_t groups, indices, entries;  // How many of each.
  ggml_kiln_memory each_group, each_index, each_entry;
} ggml_kiln_key_order;

// Notes the positions that a graph writes to the keys of its attention node. It must come before
// the graph runs, while the inputs are whole. Returns null if there are none.
const ggml_kiln_positions* ggml_kiln_note_positions(ggml_kiln_positions** all,
                                                    const struct ggml_cgraph* graph, int node);

// Finds the groups of an attention node.
kiln_status ggml_kiln_order_keys(ggml_kiln_key_order* order, const struct ggml_tensor* node,
                                 ggml_kiln_memory* scratch);

#endif  // GGML_KILN_KEY_ORDER_H_
