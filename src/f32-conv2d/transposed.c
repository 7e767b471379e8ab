#include "transposed.h"

// Taps that are so many apart reach the same phase.
static size_t kiln_transposed_period(const kiln_window_axis* axis) {
  size_t divisor = axis->stride;
  for (size_t other = axis->dilation % divisor; other != 0;) {
    const size_t rest = divisor % other;
    divisor = other;
    other = rest;
  }
  return axis->stride / divisor;
}

// Each of the first taps starts the kernel of one phase.
static size_t kiln_transposed_kernels(const kiln_window_axis* axis) {
  return kiln_min(kiln_transposed_period(axis), axis->kernel);
}

// The axis of the kernel that starts at `tap`, as far as packing needs it.
static kiln_window_axis kiln_transposed_axis(const kiln_window_axis* whole, size_t tap) {
  const size_t period = kiln_transposed_period(whole),
               taps = kiln_divide_up(whole->kernel - tap, period);
  const kiln_window_axis axis = {
      taps, 1, taps > 1 ? whole->dilation * period / whole->stride : 1, 0, 0, whole->inputs, 0, 0};
  return axis;
}

static kiln_conv2d_layer kiln_transposed_phase(const kiln_conv2d_layer* layer, size_t row,
                                               size_t column) {
  kiln_conv2d_layer phase = *layer;
  phase.window.down = kiln_transposed_axis(&layer->window.down, row);
  phase.window.across = kiln_transposed_axis(&layer->window.across, column);
  phase.window.taps = phase.window.down.kernel * phase.window.across.kernel;
  return phase;
}

// Of each kernel's slot. The first and the last of an axis have the most taps and the fewest.
static size_t kiln_transposed_slot_bytes(const kiln_conv2d_layer* layer,
                                         const kiln_conv2d_method* method) {
  size_t most = 0;
  for (size_t corner = 0; corner < 4; corner++) {
    const kiln_conv2d_layer phase = kiln_transposed_phase(
        layer, corner / 2 * (kiln_transposed_kernels(&layer->window.down) - 1),
        corner % 2 * (kiln_transposed_kernels(&layer->window.across) - 1));
    most = kiln_max(most, method->bytes(&phase));
  }
  return kiln_round_up(kiln_min(most, KILN_MAX_BYTES), KILN_ALIGNMENT);
}

size_t kiln_transposed_bytes(const kiln_conv2d_layer* layer, const kiln_conv2d_method* method) {
  return kiln_saturating_product(kiln_transposed_slot_bytes(layer, method),
                                 kiln_transposed_kernels(&layer->window.down) *
                                     kiln_transposed_kernels(&layer->window.across));
}

// A later tap meets an earlier input, so each kernel is reversed.
void kiln_transposed_pack(const kiln_conv2d_layer* layer, const kiln_conv2d_method* method,
                          const float* weights, float* to) {
  const kiln_window* window = &layer->window;
  const size_t slot = kiln_transposed_slot_bytes(layer, method) / sizeof(float);
  const size_t input = window->group_outputs * window->taps;
  const size_t down = kiln_transposed_period(&window->down) * window->across.kernel;
  const size_t across = kiln_transposed_period(&window->across);
  for (size_t row = 0; row < kiln_transposed_kernels(&window->down); row++) {
    for (size_t column = 0; column < kiln_transposed_kernels(&window->across);
         column++, to += slot) {
      const kiln_conv2d_layer phase = kiln_transposed_phase(layer, row, column);
      const size_t last = row * window->across.kernel + column +
                          (phase.window.down.kernel - 1) * down +
                          (phase.window.across.kernel - 1) * across;
      const kiln_conv2d_weights source = {
          weights, last, window->group_inputs * input, window->taps, input, 0 - down, 0 - across};
      method->pack(&phase, &source, to);
    }
  }
}

// Finds the axis of the outputs from `first` on, and returns the tap that starts its kernel.
// Outputs that no tap reaches get any kernel, with windows beyond the image.
static size_t kiln_transposed_place(const kiln_window_axis* whole, size_t first,
                                    kiln_window_axis* axis) {
  const size_t at = first + whole->before, kernels = kiln_transposed_kernels(whole);
  size_t tap = 0;
  while (tap < kernels && tap * whole->dilation % whole->stride != at % whole->stride) tap++;
  *axis = kiln_transposed_axis(whole, tap != kernels ? tap : 0);
  axis->outputs = kiln_divide_up(whole->outputs - first, whole->stride);
  if (tap == kernels) {
    axis->skip = axis->inputs;
    return 0;
  }
  // The first window starts at the input `ahead - behind`.
  const size_t ahead = at / whole->stride;
  const size_t behind = tap * whole->dilation / whole->stride + kiln_window_extent(axis) - 1;
  axis->before = behind - kiln_min(ahead, behind);
  axis->skip = ahead - kiln_min(ahead, behind);
  const size_t end = axis->skip + axis->outputs + kiln_window_extent(axis) - 1;
  axis->after = end - kiln_min(end, axis->before + axis->inputs);
  return tap;
}

kiln_status kiln_transposed_run(const kiln_conv2d_layer* layer, const kiln_conv2d_method* method,
                                size_t batch) {
  const kiln_window* whole = &layer->window;
  const size_t slot = kiln_transposed_slot_bytes(layer, method) / sizeof(float);
  kiln_conv2d_layer phase = *layer;
  kiln_window* window = &phase.window;
  window->y_line *= whole->down.stride;
  window->y_pixel *= whole->across.stride;
  for (size_t row = 0; row < kiln_min(whole->down.stride, whole->down.outputs); row++) {
    const size_t first = kiln_transposed_place(&whole->down, row, &window->down) *
                         kiln_transposed_kernels(&whole->across);
    for (size_t column = 0; column < kiln_min(whole->across.stride, whole->across.outputs);
         column++) {
      phase.weights =
          layer->weights +
          (first + kiln_transposed_place(&whole->across, column, &window->across)) * slot;
      window->taps = window->down.kernel * window->across.kernel;
      window->pixels = batch * window->down.outputs * window->across.outputs;
      window->y = (float*)whole->y + kiln_window_output(whole, 0, row, column);
      KILN_TRY(method->run(&phase));
    }
  }
  return KILN_OK;
}
