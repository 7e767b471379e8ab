// Flash attention, on the host's own cache.

#include <math.h>
#include <string.h>

#include "ops.h"

enum { Q, K, V, MASK, SINKS, ROWS, SOURCES };
// The last two are hints: the precision, and the most keys that a query sees.
enum { SCALE, MAX_BIAS, SOFTCAP, PARAMETERS = 5 };
enum { LARGEST_HEAD = 1024 };

static float parameter(const int32_t* parameters, int index) {
  float value;
  memcpy(&value, parameters + index, sizeof(value));
  return value;
}

static bool is_readable(const struct ggml_tensor* tensor) {
  const enum ggml_type type = tensor->type;
  const bool is_known = type == GGML_TYPE_F32 || type == GGML_TYPE_F16 || type == GGML_TYPE_BF16 ||
                        type == GGML_TYPE_Q8_0 || type == GGML_TYPE_Q4_0;
  return is_known && !ggml_kiln_is_empty(tensor) && ggml_kiln_has_rows(tensor) &&
         tensor->ne[0] <= LARGEST_HEAD;
}

bool ggml_kiln_takes_attention(const struct ggml_tensor* node) {
  if (node->op != GGML_OP_FLASH_ATTN_EXT || node->src[SOURCES] != NULL) return false;
  for (size_t i = PARAMETERS; i < sizeof(node->op_params) / sizeof(int32_t); i++) {
    if (node->op_params[i] != 0) return false;
  }
  const struct ggml_tensor *q = node->src[Q], *k = node->src[K], *v = node->src[V];
  const struct ggml_tensor *mask = node->src[MASK], *rows = node->src[ROWS];
  const float scale = parameter(node->op_params, SCALE);
  const float softcap = parameter(node->op_params, SOFTCAP);
  return node->type == GGML_TYPE_F32 && q->type == GGML_TYPE_F32 && is_readable(q) &&
         is_readable(k) && is_readable(v) && k->ne[1] == v->ne[1] && k->ne[2] == v->ne[2] &&
         q->ne[2] % k->ne[2] == 0 && scale != 0 && isfinite(scale) && isfinite(softcap) &&
         softcap >= 0 && (rows == NULL || ggml_kiln_has_rows(rows)) &&
         (mask == NULL || (mask->type == GGML_TYPE_F16 && ggml_kiln_has_rows(mask) &&
                           (mask->ne[2] == 1 || mask->ne[2] == q->ne[2])));
}

// ALiBi's: a geometric series for the largest power of two of the heads, and for the others the odd
// terms of the series of twice as many.
static void fill_slopes(float max_bias, size_t heads, float* slopes) {
  size_t even = 1;
  while (2 * even <= heads) even *= 2;
  for (size_t head = 0; head < heads; head++) {
    const double steps = head < even ? (double)head + 1 : (double)(head - even) + 0.5;
    slopes[head] = (float)exp2(-(double)max_bias * steps / (double)even);
  }
}

// Of the tensor's slice for that one of q's.
static kiln_heads heads_of(const struct ggml_tensor* node, int source, int64_t slice,
                           size_t first_row, size_t rows) {
  const struct ggml_tensor* tensor = node->src[source];
  slice = source == MASK ? slice % tensor->ne[3] : slice / (node->ne[3] / tensor->ne[3]);
  return (kiln_heads){.data = ggml_kiln_row(tensor, (int64_t)first_row, 0, slice),
                      .type = (kiln_storage)tensor->type,
                      .heads = (size_t)tensor->ne[2],
                      .rows = rows,
                      .size = (size_t)tensor->ne[0],
                      .head_bytes = tensor->nb[2],
                      .row_bytes = tensor->nb[1]};
}

// `indices` and `entries` are null unless the group has them.
static kiln_status attend_group(const struct ggml_tensor* node, const ggml_kiln_group* group,
                                const int32_t* indices, const uint16_t* entries,
                                const kiln_attention_options* options) {
  const size_t first_query = (size_t)group->first_query, queries = (size_t)group->queries;
  const size_t first_row = indices != NULL ? 0 : group->first_row;
  const kiln_heads q = heads_of(node, Q, group->slice, first_query, queries);
  kiln_heads k = heads_of(node, K, group->slice, first_row, group->keys);
  kiln_heads v = heads_of(node, V, group->slice, first_row, group->keys);
  if (indices != NULL) {
    k.row_indices = v.row_indices = indices;
    k.stored_rows = v.stored_rows = (size_t)node->src[K]->ne[1];
  }
  kiln_heads mask = {.data = entries, .type = KILN_STORAGE_F16, .heads = 1, .rows = queries};
  if (entries == NULL && node->src[MASK] != NULL) {
    mask = heads_of(node, MASK, group->slice, first_query, queries);
    mask.data = (const uint16_t*)mask.data + group->first_column;
  }
  mask.size = group->keys;
  return kiln_f32_attention_strided(&q, &k, &v, mask.data != NULL ? &mask : NULL,
                                    ggml_kiln_row(node, 0, group->first_query, group->slice),
                                    node->nb[2] / sizeof(float), options);
}

kiln_status ggml_kiln_attend(const ggml_kiln_call* call) {
  const struct ggml_tensor *node = call->node, *q = node->src[Q], *rows = node->src[ROWS];
  ggml_kiln_key_order* order = call->order;
  if (order != NULL && !order->is_known)
    GGML_KILN_TRY(ggml_kiln_order_keys(order, node, call->list));

  const size_t heads = (size_t)q->ne[2];
  const size_t size = (size_t)(q->ne[0] > node->ne[0] ? q->ne[0] : node->ne[0]);
  kiln_attention_options options = {.scale = parameter(call->parameters, SCALE),
                                    .softcap = parameter(call->parameters, SOFTCAP),
                                    .parallel = call->parallel};
  GGML_KILN_TRY(kiln_f32_attention_workspace_size((size_t)q->ne[1], heads, size, &options,
                                                  &options.workspace_size));
  float* slopes = ggml_kiln_reserve(call->scratch, heads * sizeof(float) + options.workspace_size);
  if (slopes == NULL) return KILN_ERROR_OUT_OF_MEMORY;
  options.workspace = slopes + heads;
  if (node->src[SINKS] != NULL) options.sinks = node->src[SINKS]->data;
  if (node->src[MASK] != NULL && parameter(call->parameters, MAX_BIAS) > 0) {
    fill_slopes(parameter(call->parameters, MAX_BIAS), heads, slopes);
    options.slopes = slopes;
  }

  for (size_t i = 0; order != NULL && i < order->groups; i++) {
    const ggml_kiln_group* group = (const ggml_kiln_group*)order->each_group.data + i;
    const int32_t* indices = order->each_index.data;
    const uint16_t* entries = order->each_entry.data;
    GGML_KILN_TRY(attend_group(node, group,
                               group->has_indices ? indices + group->first_index : NULL,
                               group->has_mask ? entries + group->first_entry : NULL, &options));
  }
  for (int64_t slice = 0; order == NULL && slice < q->ne[3]; slice++) {
    const ggml_kiln_group whole = {
        .slice = slice,
        .queries = q->ne[1],
        .keys = (size_t)(rows != NULL ? rows->ne[0] : node->src[K]->ne[1])};
    GGML_KILN_TRY(attend_group(node, &whole, rows != NULL ? ggml_kiln_row(rows, slice, 0, 0) : NULL,
                               NULL, &options));
  }
  return KILN_OK;
}
