// The public functions: their checks, the header of packed weights, and the choice of a method.

#include "transposed.h"

// The payload of packed weights starts with this, in whole cache lines. Then come the bias,
// likewise, and the weights.
typedef struct kiln_conv2d_header {
  kiln_conv2d_shape shape;
  uint32_t flags;  // KILN_FAST.
} kiln_conv2d_header;

#define KILN_CONV2D_BIAS_AT \
  (kiln_round_up(sizeof(kiln_conv2d_header), KILN_ALIGNMENT) / sizeof(float))

static size_t kiln_conv2d_weights_at(const kiln_conv2d_layer* layer) {
  return KILN_CONV2D_BIAS_AT + kiln_round_up(layer->window.out_channels, 16);
}

static float kiln_conv2d_infinity(void) {
  const uint32_t bits = 0x7F800000u;
  float infinity;
  KILN_MEMCPY(&infinity, &bits, sizeof(bits));
  return infinity;
}

static kiln_status kiln_conv2d_read_options(const kiln_conv_options* options,
                                            kiln_conv2d_layer* layer) {
  layer->options = kiln_conv_or_defaults(options);
  kiln_conv_options common = *layer->options;
  common.flags &= ~(uint32_t)KILN_FAST;
  kiln_conv_choices choices;
  KILN_TRY(kiln_conv_choose(&kiln_f32_conv2d_family, &common, &choices));
  layer->kernel = choices.kernel;
  layer->table = kiln_f32_conv2d_table_of(layer->kernel);
  layer->tiling = layer->table->tiling();
  layer->epilogue = choices.epilogue;
  const kiln_f32_conv2d_output output = {
      NULL, common.flags & KILN_GEMM_ACCUMULATE, common.min,
      common.activation == KILN_ACT_RELU ? kiln_conv2d_infinity() : common.max};
  layer->output = output;
  if (common.activation == KILN_ACT_RELU || common.activation == KILN_ACT_CLAMP) {
    layer->output.flags |= KILN_GEMM_CLAMP;
  }
  return KILN_OK;
}

static kiln_status kiln_conv2d_read_shape(uint32_t type, const kiln_conv2d_shape* shape,
                                          kiln_conv2d_layer* layer) {
  return type == KILN_CONV2D_PACKED ? kiln_window_of_convolution(shape, &layer->window)
                                    : kiln_window_of_transposed(shape, &layer->window);
}

// The shape alone decides on Winograd's, so that the bits do not depend on the ISA or the images.
// The others all give the same bits.
static const kiln_conv2d_method* kiln_conv2d_method_of(const kiln_conv2d_layer* layer,
                                                       uint32_t flags) {
  if (layer->window.group_inputs == 1 && layer->window.group_outputs == 1)
    return &kiln_conv2d_depthwise;
  if (kiln_conv2d_suits_lanes(layer)) return &kiln_conv2d_by_lanes;
  const int is_fast = (flags & KILN_FAST) != 0 && kiln_conv2d_suits_winograd(layer);
  return is_fast ? &kiln_conv2d_winograd : &kiln_conv2d_by_products;
}

static kiln_status kiln_conv2d_payload(uint32_t type, const kiln_conv2d_shape* shape,
                                       const kiln_conv_options* options, kiln_conv2d_layer* layer,
                                       size_t* bytes) {
  KILN_TRY(kiln_conv2d_read_options(options, layer));
  KILN_TRY(kiln_conv2d_read_shape(type, shape, layer));
  const size_t weights = type == KILN_CONV2D_PACKED
                             ? kiln_conv2d_method_of(layer, layer->options->flags)->bytes(layer)
                             : kiln_transposed_bytes(layer, kiln_conv2d_method_of(layer, 0));
  if (weights > KILN_MAX_BYTES / 2) return KILN_ERROR_SIZE_OVERFLOW;
  *bytes = kiln_conv2d_weights_at(layer) * sizeof(float) + weights;
  return KILN_OK;
}

static kiln_status kiln_conv2d_packed_size(uint32_t type, const kiln_conv2d_shape* shape,
                                           const kiln_conv_options* options, size_t* size) {
  kiln_conv2d_layer layer;
  size_t bytes = 0;
  KILN_TRY(kiln_conv2d_payload(type, shape, options, &layer, &bytes));
  return kiln_packed_bytes(bytes, size);
}

static kiln_status kiln_conv2d_pack(uint32_t type, const kiln_conv2d_shape* shape,
                                    const float* weights, const float* bias, void* packed,
                                    size_t packed_size, const kiln_conv_options* options) {
  kiln_conv2d_layer layer;
  size_t bytes = 0;
  void* payload = NULL;
  KILN_TRY(kiln_conv2d_payload(type, shape, options, &layer, &bytes));
  if (weights == NULL) return KILN_ERROR_NULL_POINTER;
  const size_t taps = layer.window.taps, terms = layer.window.group_inputs * taps;
  KILN_TRY(kiln_begin_packing(
      kiln_conv_header(type, layer.kernel, options), bytes,
      kiln_bytes_region(weights, shape->out_channels * terms * sizeof(float)),
      kiln_bytes_region(bias, shape->out_channels * sizeof(float)), packed, packed_size, &payload));
  // Before the zeroing, or Clang joins the shape's two copies into a call to memmove.
  const kiln_conv2d_header header = {*shape, layer.options->flags & KILN_FAST};
  float* floats = (float*)payload;
  for (size_t i = 0; i < bytes / sizeof(float); i++) floats[i] = 0;
  KILN_MEMCPY(payload, &header, sizeof(header));
  if (bias != NULL)
    KILN_MEMCPY(floats + KILN_CONV2D_BIAS_AT, bias, shape->out_channels * sizeof(float));
  floats += kiln_conv2d_weights_at(&layer);
  if (type == KILN_CONV2D_PACKED) {
    const kiln_conv2d_weights source = {
        weights, 0, layer.window.group_outputs * terms, terms, taps, shape->kernel[1], 1};
    kiln_conv2d_method_of(&layer, header.flags)->pack(&layer, &source, floats);
  } else {
    kiln_transposed_pack(&layer, kiln_conv2d_method_of(&layer, 0), weights, floats);
  }
  return KILN_OK;
}

static kiln_status kiln_conv2d_run(uint32_t type, size_t batch, size_t height, size_t width,
                                   const float* x, const void* packed, float* y,
                                   const kiln_conv_options* options) {
  kiln_conv2d_layer layer;
  kiln_conv2d_header header;
  const void* payload = NULL;
  kiln_region weights;
  KILN_TRY(kiln_conv2d_read_options(options, &layer));
  KILN_TRY(
      kiln_open_packed(kiln_conv_header(type, layer.kernel, options), packed, &payload, &weights));
  KILN_MEMCPY(&header, payload, sizeof(header));
  KILN_TRY(kiln_conv2d_read_shape(type, &header.shape, &layer));
  KILN_TRY(type == KILN_CONV2D_PACKED
               ? kiln_window_fit(height, width, 0, &layer.window)
               : kiln_window_fit_transposed(&header.shape, height, width, &layer.window));
  const kiln_region workspace =
      kiln_bytes_region(layer.options->workspace, layer.options->workspace_size);
  KILN_TRY(kiln_window_bind(batch, x, y, sizeof(float), &workspace, &weights, &layer.window));
  if (batch == 0) return KILN_OK;
  layer.output.bias = (const float*)payload + KILN_CONV2D_BIAS_AT;
  layer.weights = (const float*)payload + kiln_conv2d_weights_at(&layer);
  if (type != KILN_CONV2D_PACKED)
    return kiln_transposed_run(&layer, kiln_conv2d_method_of(&layer, 0), batch);
  const kiln_conv2d_method* method = kiln_conv2d_method_of(&layer, header.flags);
  if (method == &kiln_conv2d_by_products) kiln_window_flatten(&layer.window);
  return method->run(&layer);
}

kiln_status kiln_f32_conv_transpose2d_packed_size(const kiln_conv2d_shape* shape,
                                                  const kiln_conv_options* options, size_t* size) {
  return kiln_conv2d_packed_size(KILN_CONV_TRANSPOSE2D_PACKED, shape, options, size);
}

kiln_status kiln_f32_conv_transpose2d_pack(const kiln_conv2d_shape* shape, const float* weights,
                                           const float* bias, void* packed, size_t packed_size,
                                           const kiln_conv_options* options) {
  return kiln_conv2d_pack(KILN_CONV_TRANSPOSE2D_PACKED, shape, weights, bias, packed, packed_size,
                          options);
}

kiln_status kiln_f32_conv_transpose2d(size_t batch, size_t height, size_t width, const float* x,
                                      const void* packed, float* y,
                                      const kiln_conv_options* options) {
  return kiln_conv2d_run(KILN_CONV_TRANSPOSE2D_PACKED, batch, height, width, x, packed, y, options);
}

kiln_status kiln_f32_conv2d_packed_size(const kiln_conv2d_shape* shape,
                                        const kiln_conv_options* options, size_t* size) {
  return kiln_conv2d_packed_size(KILN_CONV2D_PACKED, shape, options, size);
}

kiln_status kiln_f32_conv2d_pack(const kiln_conv2d_shape* shape, const float* weights,
                                 const float* bias, void* packed, size_t packed_size,
                                 const kiln_conv_options* options) {
  return kiln_conv2d_pack(KILN_CONV2D_PACKED, shape, weights, bias, packed, packed_size, options);
}

kiln_status kiln_f32_conv2d(size_t batch, size_t height, size_t width, const float* x,
                            const void* packed, float* y, const kiln_conv_options* options) {
  return kiln_conv2d_run(KILN_CONV2D_PACKED, batch, height, width, x, packed, y, options);
}

kiln_status kiln_f32_conv2d_workspace_size(const kiln_conv2d_shape* shape, size_t batch,
                                           size_t height, size_t width,
                                           const kiln_conv_options* options, size_t* size) {
  kiln_conv2d_layer layer;
  kiln_window* window = &layer.window;
  KILN_TRY(kiln_conv2d_read_options(options, &layer));
  KILN_TRY(kiln_window_of_convolution(shape, window));
  KILN_TRY(kiln_window_fit(height, width, 0, window));
  window->pixels = kiln_saturating_product(
      batch, kiln_saturating_product(window->down.outputs, window->across.outputs));
  const size_t bytes = kiln_saturating_product(
      kiln_max(kiln_conv2d_products_scratch(), kiln_conv2d_winograd_scratch(&layer)),
      kiln_thread_count(layer.options->parallel));
  return kiln_report_size(kiln_min(bytes, KILN_MAX_BYTES) + KILN_ALIGNMENT, size);
}
