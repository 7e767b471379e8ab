// Groups that are too small for a product. As in a depthwise layer, each lane has an output
// channel, and it picks its own group's inputs out of a vector of x. The weights are [tap, input,
// channel], after each channel's first input.

#include "layer.h"

// Products are faster if a group has more outputs than this and than a vector holds, or over twice
// as many inputs.
#define KILN_CONV2D_SMALL_GROUP 8

// The most inputs between those of a vector's first lane and its last.
static size_t kiln_conv2d_lanes_reach(const kiln_conv2d_layer* layer) {
  const size_t lanes = layer->tiling.lanes, outputs = layer->window.group_outputs;
  if (outputs % lanes == 0) return 0;
  const size_t groups =
      lanes % outputs == 0 ? lanes / outputs - 1 : kiln_divide_up(lanes - 1, outputs);
  return groups * layer->window.group_inputs;
}

// Its index in the table's `groups`.
static size_t kiln_conv2d_lanes_kernel(const kiln_conv2d_layer* layer) {
  const size_t reach = kiln_conv2d_lanes_reach(layer);
  return reach == 0 ? 0 : reach < 4 && layer->table->groups[1] != NULL ? 1 : 2;
}

// The inputs that a vector picks from.
static size_t kiln_conv2d_lanes_span(const kiln_conv2d_layer* layer) {
  const size_t spans[3] = {1, 4, layer->tiling.lanes};
  return spans[kiln_conv2d_lanes_kernel(layer)];
}

int kiln_conv2d_suits_lanes(const kiln_conv2d_layer* layer) {
  const kiln_window* window = &layer->window;
  const size_t span = kiln_conv2d_lanes_span(layer), inputs = window->group_inputs;
  const int is_small = inputs == 1 || (inputs <= 2 * KILN_CONV2D_SMALL_GROUP &&
                                       window->group_outputs <=
                                           kiln_max(KILN_CONV2D_SMALL_GROUP, layer->tiling.lanes));
  return window->groups != 1 && is_small &&
         layer->table->groups[kiln_conv2d_lanes_kernel(layer)] != NULL &&
         kiln_conv2d_lanes_reach(layer) < span && window->in_channels >= span + inputs - 1 &&
         window->in_channels <= INT32_MAX;
}

static size_t kiln_conv2d_lanes_bytes(const kiln_conv2d_layer* layer) {
  const kiln_window* window = &layer->window;
  return ((window->taps * window->group_inputs + 1) * window->out_channels + KILN_WINDOW_OVERRUN) *
         sizeof(float);
}

static void kiln_conv2d_lanes_pack(const kiln_conv2d_layer* layer,
                                   const kiln_conv2d_weights* weights, float* to) {
  const kiln_window* window = &layer->window;
  const size_t inputs = window->group_inputs, outputs = window->group_outputs,
               columns = window->across.kernel;
  for (size_t channel = 0; channel < window->out_channels; channel++) {
    const int32_t first = (int32_t)(channel / outputs * inputs);
    KILN_MEMCPY(to + channel, &first, sizeof(first));
    for (size_t term = 0; term < window->taps * inputs; term++) {
      const size_t tap = term / inputs;
      to[(term + 1) * window->out_channels + channel] =
          kiln_conv2d_weight(weights, channel / outputs, channel % outputs, term % inputs,
                             tap / columns, tap % columns);
    }
  }
}

static void kiln_conv2d_lanes_box(const void* argument, const kiln_box* box) {
  const kiln_conv2d_layer* layer = (const kiln_conv2d_layer*)argument;
  const kiln_window* window = &layer->window;
  const size_t column = window->group_inputs * window->out_channels,
               row = window->across.kernel * column;
  const kiln_box from_first_input = {box->m0, box->m, 0, box->n};
  const size_t kernel = kiln_conv2d_lanes_kernel(layer);
  const size_t last_start =
      window->in_channels - window->group_inputs + 1 - kiln_conv2d_lanes_span(layer);
  for (size_t pixel = box->m0; pixel < box->m0 + box->m;) {
    const kiln_window_place place = kiln_window_at(window, &from_first_input, pixel);
    const float* sources = layer->weights + box->n0;
    kiln_f32_groups_job job = {
        place.run,
        sources + window->out_channels + place.first_row * row + place.first_column * column,
        row,
        column,
        layer->output,
        sources,
        window->group_inputs,
        window->out_channels,
        (int32_t)last_start};
    job.run.y = (float*)job.run.y + box->n0;
    job.output.bias += box->n0;
    layer->table->groups[kernel](&job);
    pixel += job.run.pixels;
  }
  kiln_conv2d_activate(layer, box);
}

static kiln_status kiln_conv2d_lanes_run(const kiln_conv2d_layer* layer) {
  kiln_window_each_box(&layer->window, layer->options->parallel, kiln_conv2d_lanes_box, layer);
  return KILN_OK;
}

const kiln_conv2d_method kiln_conv2d_by_lanes = {kiln_conv2d_lanes_bytes, kiln_conv2d_lanes_pack,
                                                 kiln_conv2d_lanes_run};
