#include "layout.h"

// Floats in a cache line.
#define KILN_F32_CONV1D_LINE (KILN_ALIGNMENT / sizeof(float))

// No part is larger, so a few can be added and turned into bytes without wrapping.
#define KILN_F32_CONV1D_MOST_FLOATS (KILN_MAX_BYTES / sizeof(float) / 2)

// An odd number of cache lines, so that rows which are read together do not evict each other.
static size_t kiln_f32_conv1d_stride(size_t floats) {
  return (kiln_divide_up(floats, KILN_F32_CONV1D_LINE) | 1) * KILN_F32_CONV1D_LINE;
}

static kiln_status kiln_f32_conv1d_lay_out_ring(kiln_f32_conv1d_layout* layout) {
  kiln_f32_conv1d_ring* ring = &layout->ring;
  const size_t channels = layout->in_channels;
  ring->reach = kiln_saturating_product(layout->taps - 1, layout->dilation);
  if (ring->reach > KILN_F32_CONV1D_MOST_FLOATS) return KILN_ERROR_SIZE_OVERFLOW;
  ring->is_depthwise = ring->reach != 0 && layout->groups == channels &&
                       layout->out_channels == channels && channels >= 16;
  // A chunk should stay in the cache, and yet repay the calls that it takes.
  ring->chunk = channels < 8 ? 256 : 64;
  ring->prefix = ring->length = ring->time_step = ring->channel_step = ring->floats = 0;
  if (ring->reach == 0) return KILN_OK;

  const size_t whole =
      ring->is_depthwise ? ring->reach : kiln_round_up(ring->reach, KILN_F32_CONV1D_LINE);
  ring->prefix = kiln_min(whole, ring->chunk);
  // A lap may end almost a chunk early, and must still be a chunk longer than the reach.
  ring->length = ring->prefix + (whole <= ring->chunk ? ring->chunk : whole + 2 * ring->chunk);
  ring->time_step = ring->is_depthwise ? kiln_f32_conv1d_stride(channels) : 1;
  ring->channel_step = ring->is_depthwise ? 1 : kiln_f32_conv1d_stride(ring->length);
  ring->floats = ring->is_depthwise ? kiln_saturating_product(ring->length, ring->time_step)
                                    : kiln_saturating_product(channels, ring->channel_step);
  if (ring->floats > KILN_F32_CONV1D_MOST_FLOATS) return KILN_ERROR_SIZE_OVERFLOW;
  if (ring->is_depthwise) ring->floats += 2 * KILN_F32_CONV1D_MOST_LANES;
  return KILN_OK;
}

static kiln_status kiln_f32_conv1d_lay_out_panels(kiln_f32_conv1d_layout* layout) {
  const size_t lanes = layout->lanes;
  const int is_depthwise = layout->ring.is_depthwise;
  const size_t groups = is_depthwise ? 1 : layout->groups;
  layout->inputs = layout->in_channels / layout->groups;
  layout->outputs = layout->out_channels / groups;
  layout->panel = is_depthwise ? lanes : kiln_min(kiln_max(lanes, 4), layout->outputs);
  size_t terms = kiln_saturating_product(layout->taps, layout->inputs);
  // Long panels get an odd length, or those that a patch reads together could share cache sets.
  if (terms >= 128) terms |= 1;
  size_t panels = kiln_divide_up(layout->outputs, layout->panel);
  if (is_depthwise) panels += panels % 2;
  layout->panel_step = kiln_saturating_product(terms, layout->panel);
  layout->group_step = kiln_saturating_product(panels, layout->panel_step);
  const size_t weights = kiln_saturating_product(groups, layout->group_step);
  if (weights > KILN_F32_CONV1D_MOST_FLOATS) return KILN_ERROR_SIZE_OVERFLOW;
  layout->weights_offset = kiln_round_up(layout->out_channels, KILN_F32_CONV1D_LINE);
  layout->floats = layout->weights_offset + weights + KILN_F32_CONV1D_MOST_LANES;
  return KILN_OK;
}

static void kiln_f32_conv1d_choose_lanes(kiln_f32_conv1d_layout* layout) {
  const size_t lanes = layout->lanes, pair = 2 * layout->panel;
  layout->stripe = KILN_F32_CONV1D_STRIPE - KILN_F32_CONV1D_STRIPE % pair;
  layout->per_lanes = kiln_divide_up(65536, lanes);
  layout->least_along_time = lanes;
  if (layout->ring.is_depthwise) {
    layout->least_along_time = SIZE_MAX;
  } else if (lanes > 1 && layout->outputs >= 4 * lanes) {
    // One vector of time has too few sums to hide their latency. And with very many terms, a
    // patch's samples would not stay in the L1 cache for the next outputs.
    layout->least_along_time = layout->taps * layout->inputs >= 384 ? SIZE_MAX : 2 * lanes;
  }
}

KILN_COLD kiln_status kiln_f32_conv1d_lay_out(const kiln_conv1d_shape* shape,
                                              const kiln_kernel* kernel,
                                              kiln_f32_conv1d_layout* layout) {
  if (shape == NULL) return KILN_ERROR_NULL_POINTER;
  KILN_TRY(KILN_CHECK_FLAGS(0, 0, shape->reserved));
  layout->in_channels = shape->in_channels;
  layout->out_channels = shape->out_channels;
  layout->groups = kiln_max(shape->groups, 1);
  layout->taps = shape->kernel;
  layout->dilation = kiln_max(shape->dilation, 1);
  if (shape->in_channels == 0 || shape->out_channels == 0 || shape->kernel == 0) {
    return KILN_ERROR_INVALID_ARGUMENT;
  }
  if (shape->in_channels % layout->groups != 0 || shape->out_channels % layout->groups != 0) {
    return KILN_ERROR_SHAPE_MISMATCH;
  }
  if (kiln_max(shape->in_channels, shape->out_channels) > KILN_F32_CONV1D_MOST_FLOATS) {
    return KILN_ERROR_SIZE_OVERFLOW;
  }
  KILN_TRY(kiln_f32_conv1d_lay_out_ring(layout));
  layout->kernel = kernel;
  layout->table = kiln_f32_conv1d_table_of(kernel);
  layout->lanes = layout->table->lanes();
  KILN_TRY(kiln_f32_conv1d_lay_out_panels(layout));
  kiln_f32_conv1d_choose_lanes(layout);
  return KILN_OK;
}

KILN_COLD void kiln_f32_conv1d_fill(const kiln_f32_conv1d_layout* layout, const float* weights,
                                    const float* bias, float* packed) {
  const size_t inputs = layout->inputs, taps = layout->taps, panel = layout->panel;
  for (size_t i = 0; i < layout->floats; i++) packed[i] = 0;
  if (bias != NULL) KILN_MEMCPY(packed, bias, layout->out_channels * sizeof(float));
  for (size_t channel = 0; channel < layout->out_channels; channel++) {
    const size_t group = channel / layout->outputs, output = channel % layout->outputs;
    float* to = packed + layout->weights_offset + group * layout->group_step +
                output / panel * layout->panel_step + output % panel;
    for (size_t input = 0; input < inputs; input++) {
      for (size_t tap = 0; tap < taps; tap++) to[(tap * inputs + input) * panel] = *weights++;
    }
  }
}
