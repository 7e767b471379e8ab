#include "key_order.h"

#include <string.h>

// Kiln takes keys in chunks of this length, so numbers that differ by a multiple give the same
// bits.
enum { CHUNK = 256 };
enum { HIDDEN = 0xFC00 };  // -inf in f16.

static bool is_input(const struct ggml_tensor* tensor, enum ggml_type type) {
  return tensor->op == GGML_OP_NONE && tensor->type == type && tensor->data != NULL;
}

static ggml_kiln_positions* positions_for(ggml_kiln_positions** all, const void* cache,
                                          size_t cells) {
  for (ggml_kiln_positions* each = *all; each != NULL; each = each->next) {
    if (each->cache == cache && each->cells == cells) return each;
  }
  ggml_kiln_positions* positions = malloc(sizeof(*positions) + cells * sizeof(int32_t));
  if (positions == NULL) return NULL;
  positions->next = *all;
  positions->cache = cache;
  positions->cells = cells;
  memset(positions->of_cell, -1, cells * sizeof(int32_t));
  return *all = positions;
}

// The cells are those of the node that stores the keys, and the positions those of any RoPE.
const ggml_kiln_positions* ggml_kiln_note_positions(ggml_kiln_positions** all,
                                                    const struct ggml_cgraph* graph, int node) {
  const struct ggml_tensor *k = graph->nodes[node]->src[1], *cache = k->view_src;
  const struct ggml_tensor *cells = NULL, *tokens = NULL;
  if (cache == NULL || k->nb[1] == 0) return NULL;
  for (int i = node; cells == NULL && i >= 0; i--) {
    const struct ggml_tensor* each = graph->nodes[i];
    if (each->op == GGML_OP_SET_ROWS && each->view_src == cache && each->view_offs == 0 &&
        each->nb[1] == k->nb[1] && is_input(each->src[1], GGML_TYPE_I64)) {
      cells = each->src[1];
    }
  }
  for (int i = 0; cells != NULL && tokens == NULL && i < graph->n_nodes; i++) {
    const struct ggml_tensor* each = graph->nodes[i];
    if (each->op == GGML_OP_ROPE && each->ne[2] == cells->ne[0] &&
        is_input(each->src[1], GGML_TYPE_I32)) {
      tokens = each->src[1];
    }
  }
  if (tokens == NULL) return NULL;
  ggml_kiln_positions* positions =
      positions_for(all, cache->data, HOST(ggml_nbytes)(cache) / k->nb[1]);
  for (int64_t i = 0; positions != NULL && i < cells->ne[0]; i++) {
    const uint64_t cell = ((const uint64_t*)cells->data)[i];
    if (cell < positions->cells) positions->of_cell[cell] = ((const int32_t*)tokens->data)[i];
  }
  return positions;
}

// Keys with the numbers from `first` on, each as its column of the mask.
typedef struct key_list {
  size_t first, count;
  int32_t* columns;
} key_list;

// One slice of an attention node.
typedef struct slice {
  ggml_kiln_key_order* order;
  int64_t index;
  size_t columns;
  const int32_t* rows;       // Of each column, or null if it is the column.
  const int32_t* positions;  // Of each of `cells` rows, or null.
  size_t cells;
  key_list* seen;  // By each query, without its columns.
} slice;

static const uint16_t* mask_of(const slice* at, int64_t query) {
  return ggml_kiln_row(at->order->mask, query, 0, at->index % at->order->mask->ne[3]);
}

static int32_t row_of(const slice* at, int32_t column) {
  return at->rows != NULL ? at->rows[column] : column;
}

static int32_t position_of(const slice* at, int32_t column) {
  const size_t row = (size_t)row_of(at, column);
  return row < at->cells ? at->positions[row] : -1;
}

// Renumbers the keys by position, if they have every position of a range, once.
static bool sort_by_position(const slice* at, key_list shown, key_list* sorted) {
  int32_t lowest = INT32_MAX;
  for (size_t i = 0; i < shown.count; i++) {
    const int32_t position = position_of(at, shown.columns[i]);
    lowest = position < lowest ? position : lowest;
  }
  if (lowest < 0 || shown.count == 0) return false;
  memset(sorted->columns, -1, shown.count * sizeof(int32_t));
  for (size_t i = 0; i < shown.count; i++) {
    const size_t place = (size_t)(position_of(at, shown.columns[i]) - lowest);
    if (place >= shown.count || sorted->columns[place] >= 0) return false;
    sorted->columns[place] = shown.columns[i];
  }
  sorted->first = (size_t)lowest;
  sorted->count = shown.count;
  return true;
}

// `room` is for two lists.
static key_list keys_of(const slice* at, int64_t query, int32_t* room) {
  const uint16_t* mask = mask_of(at, query);
  key_list shown = {0, 0, room}, sorted = {0, 0, room + at->columns};
  for (int32_t column = 0; (size_t)column < at->columns; column++) {
    if (mask[column] != HIDDEN && row_of(at, column) >= 0) room[shown.count++] = column;
  }
  return sort_by_position(at, shown, &sorted) ? sorted : shown;
}

// A query joins a group if its keys agree with the group's, and leave no gap.
static bool extend(key_list* group, key_list own, size_t room) {
  if (own.count == 0) return true;
  if (group->count == 0) group->first = own.first;
  const size_t start = own.first - group->first;
  if (own.first < group->first || start > group->count || start + own.count > room) return false;
  const size_t known = own.count < group->count - start ? own.count : group->count - start;
  if (memcmp(group->columns + start, own.columns, known * sizeof(int32_t)) != 0) return false;
  memcpy(group->columns + start + known, own.columns + known,
         (own.count - known) * sizeof(int32_t));
  group->count += own.count - known;
  return true;
}

static bool copy_mask(const slice* at, key_list keys, ggml_kiln_group* group) {
  ggml_kiln_key_order* order = at->order;
  const size_t lead = group->keys - keys.count;
  group->first_entry = order->entries;
  order->entries += (size_t)group->queries * group->keys;
  uint16_t* to = ggml_kiln_reserve(&order->each_entry, order->entries * sizeof(*to));
  if (to == NULL) return false;
  to += group->first_entry;
  for (int64_t i = 0; i < group->queries; i++, to += group->keys) {
    const uint16_t* from = mask_of(at, group->first_query + i);
    const key_list seen = at->seen[group->first_query + i];
    for (size_t key = 0; key < group->keys; key++) to[key] = HIDDEN;
    for (size_t key = seen.first - keys.first, left = seen.count; left != 0; key++, left--) {
      to[lead + key] = from[keys.columns[key]];
    }
  }
  return true;
}

// Its list starts a chunk, so it may need some hidden keys first.
static bool add_group(const slice* at, key_list keys, int64_t first_query, int64_t end) {
  ggml_kiln_key_order* order = at->order;
  const size_t lead = keys.count != 0 ? keys.first % CHUNK : 0;
  ggml_kiln_group group = {.slice = at->index,
                           .first_query = first_query,
                           .queries = end - first_query,
                           .keys = lead + keys.count};
  if (keys.count != 0) {
    const int32_t column = keys.columns[0], row = row_of(at, column);
    group.has_mask = (size_t)column < lead;
    group.has_indices = (size_t)row < lead;
    for (int32_t i = 1; (size_t)i < keys.count; i++) {
      group.has_mask |= keys.columns[i] != column + i;
      group.has_indices |= row_of(at, keys.columns[i]) != row + i;
    }
    // Only the indices hide a column that has no row.
    group.has_indices |= lead != 0 && !group.has_mask && at->rows != NULL;
    group.first_column = (size_t)column - lead;
    group.first_row = (size_t)row - lead;
  }
  if (group.has_indices) {
    group.first_index = order->indices;
    order->indices += group.keys;
    int32_t* to = ggml_kiln_reserve(&order->each_index, order->indices * sizeof(*to));
    if (to == NULL) return false;
    to += group.first_index;
    memset(to, -1, lead * sizeof(*to));
    for (size_t i = 0; i < keys.count; i++) to[lead + i] = row_of(at, keys.columns[i]);
  }
  if (group.has_mask && !copy_mask(at, keys, &group)) return false;
  ggml_kiln_group* groups = ggml_kiln_reserve(&order->each_group, ++order->groups * sizeof(group));
  if (groups != NULL) groups[order->groups - 1] = group;
  return groups != NULL;
}

kiln_status ggml_kiln_order_keys(ggml_kiln_key_order* order, const struct ggml_tensor* node,
                                 ggml_kiln_memory* scratch) {
  const struct ggml_tensor *q = node->src[0], *k = node->src[1];
  const ggml_kiln_positions* positions = order->positions;
  slice at = {.order = order,
              .columns = (size_t)(order->rows != NULL ? order->rows->ne[0] : k->ne[1])};
  at.seen = ggml_kiln_reserve(
      scratch, (size_t)q->ne[1] * sizeof(key_list) + 3 * at.columns * sizeof(int32_t));
  if (at.seen == NULL) return KILN_ERROR_OUT_OF_MEMORY;
  int32_t* room = (int32_t*)(void*)(at.seen + q->ne[1]);
  order->groups = order->indices = order->entries = 0;
  for (; at.index < q->ne[3]; at.index++) {
    if (order->rows != NULL) at.rows = ggml_kiln_row(order->rows, at.index, 0, 0);
    if (positions != NULL) {
      const char* first = ggml_kiln_row(k, 0, 0, at.index / (q->ne[3] / k->ne[3]));
      const size_t cell = (size_t)(first - (const char*)positions->cache) / k->nb[1];
      at.cells = cell < positions->cells ? positions->cells - cell : 0;
      at.positions = positions->of_cell + (positions->cells - at.cells);
    }
    key_list keys = {0, 0, room + 2 * at.columns};
    int64_t first = 0;
    for (int64_t query = 0; query < q->ne[1]; query++) {
      at.seen[query] = keys_of(&at, query, room);
      if (extend(&keys, at.seen[query], at.columns)) continue;
      if (!add_group(&at, keys, first, query)) return KILN_ERROR_OUT_OF_MEMORY;
      first = query;
      keys.count = 0;
      extend(&keys, at.seen[query], at.columns);
    }
    if (!add_group(&at, keys, first, q->ne[1])) return KILN_ERROR_OUT_OF_MEMORY;
  }
  order->is_known = true;
  return KILN_OK;
}
