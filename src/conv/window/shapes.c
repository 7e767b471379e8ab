// Checks shapes and images, and finds the size of the output.

#include "window.h"

// Reads a shape's arrays, in which a stride or a dilation of zero means 1.
static kiln_status kiln_window_describe(const size_t kernel[2], const size_t stride[2],
                                        const size_t dilation[2], const size_t padding[4],
                                        kiln_window* window) {
  // Sums of a few sizes then cannot wrap.
  const size_t limit = KILN_MAX_BYTES / 4;
  for (size_t i = 0; i < 2; i++) {
    const kiln_window_axis axis = {kernel[i],
                                   kiln_max(stride[i], 1),
                                   kiln_max(dilation[i], 1),
                                   padding[i],
                                   padding[i + 2],
                                   0,
                                   0,
                                   0};
    if (axis.kernel == 0) return KILN_ERROR_INVALID_ARGUMENT;
    if (kiln_saturating_product(axis.kernel - 1, axis.dilation) >= limit ||
        (axis.stride | axis.before | axis.after) > limit) {
      return KILN_ERROR_SIZE_OVERFLOW;
    }
    *(i == 0 ? &window->down : &window->across) = axis;
  }
  window->taps = kiln_saturating_product(kernel[0], kernel[1]);
  return KILN_OK;
}

static kiln_status kiln_window_fit_axis(size_t inputs, int rounds_up, kiln_window_axis* axis) {
  if (inputs > KILN_MAX_BYTES / 4) return KILN_ERROR_SIZE_OVERFLOW;
  const size_t padded = axis->before + inputs + axis->after, extent = kiln_window_extent(axis);
  axis->inputs = inputs;
  axis->outputs = extent <= padded ? (padded - extent) / axis->stride + 1 : 0;
  // As in ONNX and PyTorch, one more window may overhang by less than a stride, if it starts before
  // the image ends. It may be the only one.
  const size_t next = axis->outputs * axis->stride;
  axis->outputs +=
      rounds_up && next + extent < padded + axis->stride && next < axis->before + inputs;
  return axis->outputs != 0 ? KILN_OK : KILN_ERROR_SHAPE_MISMATCH;
}

kiln_status kiln_window_fit(size_t height, size_t width, int rounds_up, kiln_window* window) {
  KILN_TRY(kiln_window_fit_axis(height, rounds_up, &window->down));
  return kiln_window_fit_axis(width, rounds_up, &window->across);
}

static size_t kiln_window_volume(size_t a, size_t b, size_t c) {
  return kiln_saturating_product(a, kiln_saturating_product(b, c));
}

kiln_status kiln_window_bind(size_t batch, const void* x, void* y, size_t element_bytes,
                             const kiln_region* workspace, const kiln_region* weights,
                             kiln_window* window) {
  const size_t inputs = kiln_window_volume(batch, window->down.inputs, window->across.inputs);
  window->pixels = kiln_window_volume(batch, window->down.outputs, window->across.outputs);
  const size_t in = window->in_channels, out = window->out_channels;
  kiln_region image, result;
  KILN_TRY(kiln_open_matrix(inputs, in, 0, x, in, element_bytes, &image));
  KILN_TRY(kiln_open_matrix(window->pixels, out, 0, y, out, element_bytes, &result));
  const kiln_region buffers[4] = {*workspace, result, image, *weights};
  KILN_TRY(KILN_CHECK_OVERLAP(buffers, 2));
  // An empty image may be null, and is never read.
  window->x = inputs != 0 ? x : y;
  window->x_end = (const char*)window->x + image.extent;
  window->y = y;
  window->y_pixel = out;
  window->y_line = window->across.outputs * out;
  window->y_image = window->down.outputs * window->y_line;
  window->element_bytes = element_bytes;
  return KILN_OK;
}

kiln_status kiln_window_of_transposed(const kiln_conv2d_shape* shape, kiln_window* window) {
  if (shape == NULL) return KILN_ERROR_NULL_POINTER;
  KILN_TRY(KILN_CHECK_FLAGS(0, 0, shape->reserved));
  const size_t in = shape->in_channels, out = shape->out_channels;
  if (in == 0 || out == 0) return KILN_ERROR_INVALID_ARGUMENT;
  KILN_TRY(
      kiln_window_describe(shape->kernel, shape->stride, shape->dilation, shape->padding, window));
  window->groups = kiln_max(shape->groups, 1);
  if (in % window->groups != 0 || out % window->groups != 0) return KILN_ERROR_SHAPE_MISMATCH;
  window->in_channels = in;
  window->out_channels = out;
  window->group_inputs = in / window->groups;
  window->group_outputs = out / window->groups;
  const size_t weights = kiln_window_volume(window->taps, window->group_inputs, out);
  return weights > KILN_MAX_BYTES / 16 ? KILN_ERROR_SIZE_OVERFLOW : KILN_OK;
}

kiln_status kiln_window_of_convolution(const kiln_conv2d_shape* shape, kiln_window* window) {
  KILN_TRY(kiln_window_of_transposed(shape, window));
  const size_t* more = shape->output_padding;
  return (more[0] | more[1]) != 0 ? KILN_ERROR_INVALID_ARGUMENT : KILN_OK;
}

static kiln_status kiln_window_spread_axis(size_t inputs, size_t more, kiln_window_axis* axis) {
  if (inputs == 0) return KILN_ERROR_SHAPE_MISMATCH;
  const size_t last = kiln_saturating_product(inputs - 1, axis->stride);
  if ((last | more) > KILN_MAX_BYTES / 4) return KILN_ERROR_SIZE_OVERFLOW;
  const size_t whole = last + kiln_window_extent(axis) + more;
  axis->inputs = inputs;
  axis->outputs = whole - axis->before - axis->after;
  return whole > axis->before + axis->after ? KILN_OK : KILN_ERROR_SHAPE_MISMATCH;
}

kiln_status kiln_window_fit_transposed(const kiln_conv2d_shape* shape, size_t height, size_t width,
                                       kiln_window* window) {
  KILN_TRY(kiln_window_spread_axis(height, shape->output_padding[0], &window->down));
  return kiln_window_spread_axis(width, shape->output_padding[1], &window->across);
}

kiln_status kiln_window_of_pooling(const kiln_pool2d_shape* shape, size_t height, size_t width,
                                   const kiln_pool_options* options, kiln_window* window) {
  const uint32_t known = KILN_REPRODUCIBLE | KILN_POOL_CEIL | KILN_POOL_COUNT_PADDING;
  KILN_TRY(KILN_CHECK_FLAGS(options->flags, known, options->reserved));
  KILN_TRY(kiln_check_parallel(options->parallel));
  if (shape == NULL) return KILN_ERROR_NULL_POINTER;
  KILN_TRY(KILN_CHECK_FLAGS(0, 0, shape->reserved));
  if (shape->channels == 0) return KILN_ERROR_INVALID_ARGUMENT;
  window->in_channels = window->out_channels = window->groups = shape->channels;
  window->group_inputs = window->group_outputs = 1;
  KILN_TRY(
      kiln_window_describe(shape->kernel, shape->stride, shape->dilation, shape->padding, window));
  return kiln_window_fit(height, width, (options->flags & KILN_POOL_CEIL) != 0, window);
}

static kiln_status kiln_window_report(const kiln_window* window, size_t* height, size_t* width) {
  if (height == NULL || width == NULL) return KILN_ERROR_NULL_POINTER;
  *height = window->down.outputs;
  *width = window->across.outputs;
  return KILN_OK;
}

kiln_status kiln_conv2d_output_size(const kiln_conv2d_shape* shape, size_t height, size_t width,
                                    size_t* out_height, size_t* out_width) {
  kiln_window window;
  KILN_TRY(kiln_window_of_convolution(shape, &window));
  KILN_TRY(kiln_window_fit(height, width, 0, &window));
  return kiln_window_report(&window, out_height, out_width);
}

kiln_status kiln_conv_transpose2d_output_size(const kiln_conv2d_shape* shape, size_t height,
                                              size_t width, size_t* out_height, size_t* out_width) {
  kiln_window window;
  KILN_TRY(kiln_window_of_transposed(shape, &window));
  KILN_TRY(kiln_window_fit_transposed(shape, height, width, &window));
  return kiln_window_report(&window, out_height, out_width);
}

kiln_status kiln_pool2d_output_size(const kiln_pool2d_shape* shape, size_t height, size_t width,
                                    const kiln_pool_options* options, size_t* out_height,
                                    size_t* out_width) {
  kiln_window window;
  KILN_TRY(kiln_window_of_pooling(shape, height, width, kiln_pool_or_defaults(options), &window));
  return kiln_window_report(&window, out_height, out_width);
}
