// The checks, the header of packed weights, and the choice of a method.

#include "conv2d.h"

#include "../../gen/families.h"
#include "../conv/bytes/output.h"
#include "../conv/options.h"
#include "../runtime/scales.h"
#include "layer.h"

// The payload of packed weights starts with this, in whole cache lines. Then come the panels'
// terms, likewise, and their weights.
typedef struct kiln_i8_conv2d_header {
  kiln_conv2d_shape shape;
  kiln_i8_conv2d_facts facts;
  float y_scale;
  int32_t y_zero_point;
  kiln_rounding rounding;
} kiln_i8_conv2d_header;

typedef struct kiln_i8_conv2d_layout {
  const kiln_i8_conv2d_method* method;
  size_t group_outputs;  // That share panels.
  size_t group_panels;
  size_t terms_at, weights_at, bytes;
} kiln_i8_conv2d_layout;

static kiln_status kiln_i8_conv2d_read_options(const kiln_conv_options* options,
                                               kiln_i8_conv2d_layer* layer) {
  const uint32_t orders = KILN_CONV_OHWI | KILN_CONV_HWIO;
  layer->options = options = kiln_conv_or_defaults(options);
  KILN_TRY(KILN_CHECK_FLAGS(options->flags, KILN_REPRODUCIBLE | orders, options->reserved));
  if ((options->flags & orders) == orders) return KILN_ERROR_INVALID_ARGUMENT;
  KILN_TRY(kiln_check_parallel(options->parallel));
  const kiln_activation activation = options->activation;
  if (activation == KILN_ACT_CLAMP) {
    if (!(options->min <= options->max)) return KILN_ERROR_INVALID_RANGE;
  } else if (activation != KILN_ACT_DEFAULT && activation != KILN_ACT_IDENTITY &&
             activation != KILN_ACT_RELU) {
    return KILN_ERROR_UNKNOWN_ACTIVATION;
  } else if (options->min != 0 || options->max != 0) {
    return KILN_ERROR_INVALID_ARGUMENT;
  }
  if (options->slope != 0) return KILN_ERROR_INVALID_ARGUMENT;
  KILN_TRY(kiln_choose_or_verify(&kiln_i8_conv2d_family, options->kernel, options->flags,
                                 &layer->kernel));
  layer->table = (const kiln_i8_conv2d_table*)layer->kernel->private_table;
  return KILN_OK;
}

static kiln_status kiln_i8_conv2d_lay_out(const kiln_conv2d_shape* shape,
                                          kiln_i8_conv2d_layer* layer,
                                          kiln_i8_conv2d_layout* layout) {
  const kiln_window* window = &layer->window;
  const size_t width = layer->table->tiling.width;
  KILN_TRY(kiln_window_of_convolution(shape, &layer->window));
  const int is_depthwise = window->group_inputs == 1 && window->group_outputs < width &&
                           (window->groups != 1 || window->group_outputs == 1);
  layout->method = is_depthwise ? &kiln_i8_conv2d_depthwise : &kiln_i8_conv2d_by_products;
  layout->group_outputs =
      layout->method->mixes_groups ? window->out_channels : window->group_outputs;
  layout->group_panels = kiln_divide_up(layout->group_outputs, width);
  const size_t panels = window->out_channels / layout->group_outputs * layout->group_panels;
  const size_t terms = kiln_saturating_product(panels, KILN_I8_TERMS * width * sizeof(int32_t));
  const size_t weights = kiln_saturating_product(panels, layout->method->panel_bytes(layer));
  if ((terms | weights) > KILN_MAX_BYTES / 4) return KILN_ERROR_SIZE_OVERFLOW;
  layout->terms_at = kiln_round_up(sizeof(kiln_i8_conv2d_header), KILN_ALIGNMENT);
  layout->weights_at = layout->terms_at + kiln_round_up(terms, KILN_ALIGNMENT);
  layout->bytes = layout->weights_at + weights;
  return KILN_OK;
}

kiln_status kiln_i8_conv2d_packed_size(const kiln_conv2d_shape* shape,
                                       const kiln_conv_options* options, size_t* size) {
  kiln_i8_conv2d_layer layer;
  kiln_i8_conv2d_layout layout;
  KILN_TRY(kiln_i8_conv2d_read_options(options, &layer));
  KILN_TRY(kiln_i8_conv2d_lay_out(shape, &layer, &layout));
  return kiln_packed_bytes(layout.bytes, size);
}

static kiln_status kiln_i8_conv2d_check_scales(const kiln_requantization* given, size_t outputs) {
  if (given->weight_scale_count != 1 && given->weight_scale_count != outputs) {
    return KILN_ERROR_SHAPE_MISMATCH;
  }
  if (given->weight_scales == NULL) return KILN_ERROR_NULL_POINTER;
  for (size_t i = 0; i < given->weight_scale_count; i++) {
    if (!kiln_is_scale(given->weight_scales[i])) return KILN_ERROR_INVALID_SCALE;
  }
  return KILN_OK;
}

static kiln_i8_weights kiln_i8_conv2d_weights(const kiln_i8_conv2d_layer* layer, const void* data,
                                              int are_signed) {
  const size_t inputs = layer->window.group_inputs, outputs = layer->window.out_channels;
  const size_t taps = layer->window.taps;
  kiln_i8_weights weights = {(const uint8_t*)data, inputs * taps, taps, 1, are_signed ? 128 : 0};
  if ((layer->options->flags & KILN_CONV_OHWI) != 0) {
    weights.input_step = 1;
    weights.tap_step = inputs;
  } else if ((layer->options->flags & KILN_CONV_HWIO) != 0) {
    weights.output_step = 1;
    weights.input_step = outputs;
    weights.tap_step = inputs * outputs;
  }
  return weights;
}

// Finds the weights' range, and checks each sum on the images that make it largest and smallest. A
// value of x can lie `below` and 255 - `below` from its zero point.
static kiln_status kiln_i8_conv2d_survey(kiln_i8_conv2d_layer* layer,
                                         const kiln_i8_weights* weights, const int32_t* bias,
                                         int32_t below) {
  kiln_i8_conv2d_facts* facts = &layer->facts;
  facts->lowest = facts->highest = 0;
  for (size_t output = 0; output < layer->window.out_channels; output++) {
    int64_t positive = 0, total = 0;
    for (size_t input = 0; input < layer->window.group_inputs; input++) {
      for (size_t tap = 0; tap < layer->window.taps; tap++) {
        const int32_t weight = kiln_i8_weight(weights, output, input, tap) - facts->weight_zero;
        positive += weight > 0 ? weight : 0;
        total += weight;
        if (weight < facts->lowest) facts->lowest = weight;
        if (weight > facts->highest) facts->highest = weight;
      }
    }
    const int64_t darkest = (bias != NULL ? bias[output] : 0) - total * below;
    if (darkest + positive * 255 > INT32_MAX || darkest + (total - positive) * 255 < INT32_MIN) {
      return KILN_ERROR_SUM_OVERFLOW;
    }
  }
  return KILN_OK;
}

static void kiln_i8_conv2d_set_scale(const kiln_requantization* given, size_t output,
                                     int32_t* terms, size_t width) {
  const float scale = given->weight_scales[given->weight_scale_count != 1 ? output : 0];
  if (given->rounding == KILN_ROUND_TFLITE) {
    const double ratio = (double)given->x_scale * (double)scale / (double)given->y_scale;
    kiln_i8_set_ratio(terms, width, kiln_i8_ratio_of(ratio, 1));
  } else {
    kiln_i8_set_scale(terms, width, given->x_scale * scale / given->y_scale, given->rounding);
  }
}

static kiln_packed_header kiln_i8_conv2d_tag(kiln_i8_conv2d_signs signs,
                                             const kiln_i8_conv2d_layer* layer) {
  return kiln_conv_header(KILN_I8_CONV2D_PACKED + (uint32_t)signs, layer->kernel, layer->options);
}

kiln_status kiln_i8_conv2d_pack(kiln_i8_conv2d_signs signs, const kiln_conv2d_shape* shape,
                                const void* data, const int32_t* bias,
                                const kiln_requantization* given, void* packed, size_t packed_size,
                                const kiln_conv_options* options) {
  const int is_signed = signs == KILN_I8_CONV2D_QS8, are_signed = signs != KILN_I8_CONV2D_QU8;
  kiln_i8_conv2d_layer layer;
  kiln_i8_conv2d_layout layout;
  KILN_TRY(kiln_i8_conv2d_read_options(options, &layer));
  KILN_TRY(kiln_i8_conv2d_lay_out(shape, &layer, &layout));
  KILN_TRY(kiln_i8_check_images(given, is_signed));
  const size_t outputs = shape->out_channels, width = layer.table->tiling.width;
  KILN_TRY(kiln_i8_conv2d_check_scales(given, outputs));
  if (!kiln_i8_holds(are_signed, given->weight_zero_point)) return KILN_ERROR_INVALID_ARGUMENT;
  if (data == NULL) return KILN_ERROR_NULL_POINTER;

  const int32_t below = given->x_zero_point - kiln_i8_lowest(is_signed);
  layer.facts.flip = is_signed != layer.table->tiling.is_signed ? 128 : 0;
  layer.facts.x_zero = kiln_i8_lowest(layer.table->tiling.is_signed) + below;
  layer.facts.weight_zero = given->weight_zero_point - (are_signed ? 0 : 128);
  const kiln_i8_weights weights = kiln_i8_conv2d_weights(&layer, data, are_signed);
  KILN_TRY(kiln_i8_conv2d_survey(&layer, &weights, bias, below));

  size_t needed = 0;
  void* payload = NULL;
  KILN_TRY(kiln_packed_bytes(layout.bytes, &needed));
  const kiln_region buffers[4] = {
      kiln_bytes_region(packed, kiln_min(needed, packed_size)),
      kiln_bytes_region(given->weight_scales, given->weight_scale_count * sizeof(float)),
      kiln_bytes_region(given, sizeof(*given)), kiln_bytes_region(shape, sizeof(*shape))};
  KILN_TRY(kiln_find_overlap(buffers, 1, 4));
  KILN_TRY(kiln_begin_packing(
      kiln_i8_conv2d_tag(signs, &layer), layout.bytes,
      kiln_bytes_region(data, outputs * layer.window.group_inputs * layer.window.taps),
      kiln_bytes_region(bias, outputs * sizeof(int32_t)), packed, packed_size, &payload));
  const kiln_i8_conv2d_header header = {*shape, layer.facts, given->y_scale, given->y_zero_point,
                                        given->rounding};
  int8_t* bytes = (int8_t*)payload;
  for (size_t i = 0; i < layout.bytes; i++) bytes[i] = 0;
  KILN_MEMCPY(payload, &header, sizeof(header));
  for (size_t output = 0; output < outputs; output++) {
    const size_t within = output % layout.group_outputs, lane = within % width;
    const size_t panel = output / layout.group_outputs * layout.group_panels + within / width;
    int32_t* terms =
        (int32_t*)(void*)(bytes + layout.terms_at) + panel * KILN_I8_TERMS * width + lane;
    const uint32_t excess =
        layout.method->pack(&layer, &weights, output, panel, lane, bytes + layout.weights_at);
    terms[KILN_I8_BIAS] = (int32_t)((bias != NULL ? (uint32_t)bias[output] : 0) - excess);
    kiln_i8_conv2d_set_scale(given, output, terms, width);
  }
  return KILN_OK;
}

// The byte for a limit in real units.
static int32_t kiln_i8_conv2d_limit(const kiln_i8_conv2d_header* header, int32_t lowest,
                                    float limit) {
  const float steps = limit / header->y_scale;
  // Twice the quotient, rounded toward zero, tells on which side of a tie it is.
  const int32_t halves = steps > 256 ? 512 : steps < -256 ? -512 : (int32_t)(2 * steps);
  const int32_t byte = header->y_zero_point + (halves + (halves < 0 ? -1 : 1)) / 2;
  return byte < lowest ? lowest : byte > lowest + 255 ? lowest + 255 : byte;
}

kiln_status kiln_i8_conv2d(kiln_i8_conv2d_signs signs, size_t batch, size_t height, size_t width,
                           const void* x, const void* packed, void* y,
                           const kiln_conv_options* options) {
  kiln_i8_conv2d_layer layer;
  kiln_i8_conv2d_layout layout;
  kiln_i8_conv2d_header header;
  const void* payload = NULL;
  kiln_region weights;
  KILN_TRY(kiln_i8_conv2d_read_options(options, &layer));
  options = layer.options;
  KILN_TRY(kiln_open_packed(kiln_i8_conv2d_tag(signs, &layer), packed, &payload, &weights));
  KILN_MEMCPY(&header, payload, sizeof(header));
  KILN_TRY(kiln_i8_conv2d_lay_out(&header.shape, &layer, &layout));
  KILN_TRY(kiln_window_fit(height, width, 0, &layer.window));
  const kiln_region workspace = kiln_bytes_region(options->workspace, options->workspace_size);
  KILN_TRY(kiln_window_bind(batch, x, y, 1, &workspace, &weights, &layer.window));
  if (batch == 0) return KILN_OK;

  const int32_t lowest = kiln_i8_lowest(signs == KILN_I8_CONV2D_QS8);
  int32_t low = options->activation == KILN_ACT_RELU ? header.y_zero_point : lowest;
  int32_t high = lowest + 255;
  if (options->activation == KILN_ACT_CLAMP) {
    low = kiln_i8_conv2d_limit(&header, lowest, options->min);
    high = kiln_i8_conv2d_limit(&header, lowest, options->max);
  }
  const void* terms = (const char*)payload + layout.terms_at;
  layer.output = kiln_i8_output_between((const int32_t*)terms, header.rounding, header.y_zero_point,
                                        low, high);
  layer.facts = header.facts;
  layer.weights = (const int8_t*)payload + layout.weights_at;
  for (size_t i = 0; i < KILN_I8_WIDEST_PANEL; i++) {
    layer.padding[i] = (int8_t)(header.facts.x_zero ^ header.facts.flip);
  }
  return kiln_i8_winograd_pays(&layer) ? kiln_i8_winograd_run(&layer) : layout.method->run(&layer);
}

kiln_status kiln_i8_conv2d_workspace_size(const kiln_conv2d_shape* shape, size_t batch,
                                          size_t height, size_t width,
                                          const kiln_conv_options* options, size_t* size) {
  kiln_i8_conv2d_layer layer;
  kiln_window* window = &layer.window;
  KILN_TRY(kiln_i8_conv2d_read_options(options, &layer));
  KILN_TRY(kiln_window_of_convolution(shape, window));
  KILN_TRY(kiln_window_fit(height, width, 0, window));
  window->pixels = kiln_saturating_product(
      batch, kiln_saturating_product(window->down.outputs, window->across.outputs));
  size_t bytes = kiln_max(kiln_i8_conv2d_by_products.scratch_bytes(&layer),
                          kiln_i8_conv2d_depthwise.scratch_bytes(&layer));
  bytes = kiln_max(bytes, kiln_i8_winograd_scratch(&layer));
  return kiln_report_size(kiln_workspace_bytes(kiln_thread_count(layer.options->parallel), bytes),
                          size);
}
