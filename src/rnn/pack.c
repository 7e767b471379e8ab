#include "../../gen/families.h"
#include "small.h"

// Far beyond any memory, and small enough for the header's fields and their small multiples.
#define KILN_RNN_MAX_SIZE ((size_t)1 << 24)
#define KILN_RNN_LINE_FLOATS (KILN_ALIGNMENT / sizeof(float))

// Reserves whole cache lines at the end of `*size`, and returns their offset.
KILN_INLINE size_t kiln_rnn_append(size_t* size, size_t bytes) {
  const size_t at = *size;
  const size_t limit = KILN_MAX_BYTES / 4;
  const int fits = at <= limit / sizeof(float) && bytes <= limit;
  *size = fits ? at + kiln_round_up(bytes / sizeof(float), KILN_RNN_LINE_FLOATS) : SIZE_MAX;
  return at;
}

kiln_rnn_parts kiln_rnn_parts_of(const kiln_rnn_layer* layer) {
  const kiln_kernel* kernel = kiln_choose(&kiln_f32_gemm_family, layer->flags);
  const size_t hidden = layer->hidden_size;
  const size_t gates = layer->gate_blocks * hidden;
  kiln_rnn_parts parts;
  parts.recurrent = kiln_f32_panels_layout(kernel, layer->recurrent_blocks * hidden, hidden);
  parts.rest = parts.input = parts.recurrent;
  parts.rest.n = gates - parts.recurrent.n;
  parts.input.n = gates;
  parts.input.k = layer->input_size;
  parts.input.column_step = kiln_f32_panels_step(layer->input_size);

  parts.size = 0;
  kiln_rnn_append(&parts.size, kiln_f32_panels_bytes(&parts.input));
  parts.recurrent_at = kiln_rnn_append(&parts.size, kiln_f32_panels_bytes(&parts.recurrent));
  parts.rest_at = kiln_rnn_append(&parts.size, kiln_f32_panels_bytes(&parts.rest));
  parts.bias_at = kiln_rnn_append(&parts.size, (2 * gates + 3 * hidden) * sizeof(float));
  return parts;
}

kiln_status kiln_rnn_describe(size_t input_size, size_t hidden_size, kiln_rnn_layout layout,
                              kiln_rnn_direction direction, const uint32_t reserved[8],
                              kiln_rnn_recipe* recipe) {
  if (hidden_size == 0 || (uint32_t)layout > KILN_LAYOUT_PADDLE ||
      (uint32_t)direction > KILN_RNN_BIDIRECTIONAL) {
    return KILN_ERROR_INVALID_ARGUMENT;
  }
  if (input_size > KILN_RNN_MAX_SIZE || hidden_size > KILN_RNN_MAX_SIZE) {
    return KILN_ERROR_SIZE_OVERFLOW;
  }
  for (size_t i = 0; i < 8; i++) {
    if (reserved[i] != 0) return KILN_ERROR_UNKNOWN_FLAG;
  }
  const kiln_rnn_layer described = {
      0, 0, direction, (uint32_t)input_size, (uint32_t)hidden_size, 0, 0, 0, 0, 0, 0, {0}, {0}};
  recipe->header = described;
  recipe->layout = layout;
  return KILN_OK;
}

// The lanes of the kernel for small layers that would run it, or 0 if there is none.
static size_t kiln_rnn_small_lanes_for(const kiln_rnn_recipe* recipe) {
  if (recipe->small_kernels == NULL || !kiln_rnn_has_small_shape(&recipe->header)) return 0;
  return kiln_rnn_small_lanes(kiln_rnn_small_kernel(recipe->small_kernels, &recipe->header));
}

kiln_status kiln_rnn_size(const kiln_rnn_recipe* recipe, size_t* size) {
  if (size == NULL) return KILN_ERROR_NULL_POINTER;
  const kiln_rnn_layer* header = &recipe->header;
  // Room for either layout, since only the weights tell whether there are peepholes.
  size_t floats = kiln_rnn_parts_of(header).size;
  const size_t lanes = kiln_rnn_small_lanes_for(recipe);
  if (lanes != 0) floats = kiln_max(floats, kiln_rnn_small_floats(header, lanes));
  if (floats > KILN_MAX_BYTES / 4 / sizeof(float)) return KILN_ERROR_SIZE_OVERFLOW;
  *size = sizeof(*header) + KILN_ALIGNMENT + kiln_rnn_directions(header) * floats * sizeof(float);
  return KILN_OK;
}

static kiln_status kiln_rnn_check_weights(const kiln_rnn_layer* header, kiln_rnn_layout layout,
                                          const kiln_f32_rnn_weights* weights) {
  if ((weights->input == NULL && header->input_size != 0) || weights->recurrent == NULL) {
    return KILN_ERROR_NULL_POINTER;
  }
  if ((weights->recurrent_bias != NULL && layout != KILN_LAYOUT_PYTORCH) ||
      (weights->peephole != NULL && header->tag != KILN_RNN_LSTM_TAG)) {
    return KILN_ERROR_INVALID_ARGUMENT;
  }
  const void* const* reserved = weights->reserved;
  return reserved[0] || reserved[1] || reserved[2] ? KILN_ERROR_UNKNOWN_FLAG : KILN_OK;
}

static kiln_status kiln_rnn_check_sources(const kiln_rnn_recipe* recipe,
                                          const kiln_f32_rnn_weights* weights, kiln_region layer) {
  const kiln_rnn_layer* header = &recipe->header;
  const size_t block = header->hidden_size * sizeof(float), gates = header->gate_blocks * block;
  const kiln_region buffers[6] = {
      layer,
      kiln_bytes_region(weights->input, gates * header->input_size),
      kiln_bytes_region(weights->recurrent, gates * header->hidden_size),
      kiln_bytes_region(weights->bias, recipe->double_bias ? 2 * gates : gates),
      kiln_bytes_region(weights->recurrent_bias, gates),
      kiln_bytes_region(weights->peephole, 3 * block)};
  return kiln_find_overlap(buffers, 1, 6);
}

// Packs gate columns from `first` on, out of a [k, gates] matrix or its transpose.
static void kiln_rnn_pack_matrix(const kiln_f32_panels* layout, const float* from, size_t first,
                                 size_t gates, int transposed, float* to) {
  if (layout->n == 0 || layout->k == 0) return;
  const size_t column_step = transposed ? layout->k : 1;
  kiln_f32_panels_pack(layout, 0, layout->n, from + first * column_step, transposed ? 1 : gates,
                       column_step, to);
}

static void kiln_rnn_pack_direction(const kiln_rnn_recipe* recipe, const kiln_rnn_parts* parts,
                                    const kiln_f32_rnn_weights* weights, float* to) {
  const kiln_rnn_layer* header = &recipe->header;
  const size_t hidden = header->hidden_size;
  const size_t gates = parts->input.n;
  const int transposed = kiln_rnn_is_transposed(recipe);
  for (size_t i = 0; i < parts->size; i++) to[i] = 0;
  kiln_rnn_pack_matrix(&parts->input, weights->input, 0, gates, transposed, to);
  kiln_rnn_pack_matrix(&parts->recurrent, weights->recurrent, 0, gates, transposed,
                       to + parts->recurrent_at);
  kiln_rnn_pack_matrix(&parts->rest, weights->recurrent, parts->recurrent.n, gates, transposed,
                       to + parts->rest_at);

  // An LSTM only ever needs the sum of the two biases. A GRU's reset gate comes between them.
  float* bias = to + parts->bias_at;
  float* second_bias = header->tag == KILN_RNN_LSTM_TAG ? bias : bias + gates;
  const float* second = kiln_rnn_second_bias(recipe, weights);
  for (size_t i = 0; i < gates; i++) {
    if (weights->bias != NULL) bias[i] = weights->bias[i];
    if (second != NULL) second_bias[i] += second[i];
  }

  for (size_t block = 0; block < 3 && weights->peephole != NULL; block++) {
    const size_t source = recipe->layout == KILN_LAYOUT_ONNX ? (3 - block) % 3 : block;
    KILN_MEMCPY(bias + 2 * gates + block * hidden, weights->peephole + source * hidden,
                hidden * sizeof(float));
  }
}

kiln_status kiln_rnn_pack(const kiln_rnn_recipe* recipe, const kiln_f32_rnn_weights* weights,
                          void* layer, size_t layer_size) {
  size_t needed = 0;
  KILN_TRY(kiln_rnn_size(recipe, &needed));
  if (weights == NULL || layer == NULL) return KILN_ERROR_NULL_POINTER;
  if ((uintptr_t)layer % sizeof(float) != 0) return KILN_ERROR_MISALIGNED;
  if (layer_size < needed) return KILN_ERROR_BUFFER_TOO_SMALL;
  kiln_rnn_layer header = recipe->header;
  const size_t directions = kiln_rnn_directions(&header);
  for (size_t d = 0; d < directions; d++) {
    KILN_TRY(kiln_rnn_check_weights(&header, recipe->layout, &weights[d]));
    KILN_TRY(kiln_rnn_check_sources(recipe, &weights[d], kiln_bytes_region(layer, needed)));
    header.has_peephole |= weights[d].peephole != NULL;
  }

  const kiln_rnn_parts parts = kiln_rnn_parts_of(&header);
  const size_t small_lanes = header.has_peephole ? 0 : kiln_rnn_small_lanes_for(recipe);
  if (small_lanes != 0) header.flags |= KILN_RNN_IS_SMALL;
  header.lanes = (uint32_t)(small_lanes != 0 ? small_lanes : parts.input.lanes);
  kiln_rnn_layer* packed = (kiln_rnn_layer*)layer;
  header.weights_offset = (uint32_t)(sizeof(header) + kiln_padding(packed + 1));
  KILN_MEMCPY(header.bytes, &needed, sizeof(needed));
  *packed = header;
  float* to = (float*)layer + header.weights_offset / sizeof(float);
  for (size_t d = 0; d < directions; d++) {
    if (small_lanes != 0) {
      to = kiln_rnn_pack_small(recipe, small_lanes, &weights[d], to);
    } else {
      kiln_rnn_pack_direction(recipe, &parts, &weights[d], to + d * parts.size);
    }
  }
  return KILN_OK;
}
