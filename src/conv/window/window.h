// Where a window falls on NHWC images. Output pixels are numbered through the whole batch.
#ifndef KILN_WINDOW_WINDOW_H_
#define KILN_WINDOW_WINDOW_H_

#include "../../runtime/checks.h"
#include "../../runtime/grid.h"
#include "kernel.h"

typedef struct kiln_window_axis {
  size_t kernel, stride, dilation;
  size_t before, after;  // Padding.
  size_t inputs, outputs;
  size_t skip;  // Where the first window starts in the padded axis.
} kiln_window_axis;

typedef struct kiln_window {
  kiln_window_axis down, across;
  size_t in_channels, out_channels;
  size_t groups, group_inputs, group_outputs;
  size_t taps;
  size_t pixels;  // Of output.
  const void *x, *x_end;
  void* y;
  size_t y_pixel, y_line, y_image;  // In elements.
  size_t element_bytes;
} kiln_window;

// Consecutive taps of one axis.
typedef struct kiln_window_taps {
  size_t first, count;
} kiln_window_taps;

// A run, and which taps it has.
typedef struct kiln_window_place {
  kiln_window_run run;
  size_t row, column;              // Of its first output pixel.
  size_t first_row, first_column;  // Of its taps.
} kiln_window_place;

KILN_INTERNAL kiln_status kiln_window_of_convolution(const kiln_conv2d_shape* shape,
                                                     kiln_window* window);

// The same for a transposed one, whose axes describe the convolution that it is the gradient of.
KILN_INTERNAL kiln_status kiln_window_of_transposed(const kiln_conv2d_shape* shape,
                                                    kiln_window* window);
KILN_INTERNAL kiln_status kiln_window_fit_transposed(const kiln_conv2d_shape* shape, size_t height,
                                                     size_t width, kiln_window* window);

KILN_INLINE const kiln_pool_options* kiln_pool_or_defaults(const kiln_pool_options* options) {
  static const kiln_pool_options defaults = KILN_ZEROED;
  return options != NULL ? options : &defaults;
}

// This one also fits the window, and checks all of the options but their kernel.
KILN_INTERNAL kiln_status kiln_window_of_pooling(const kiln_pool2d_shape* shape, size_t height,
                                                 size_t width, const kiln_pool_options* options,
                                                 kiln_window* window);

// Counts the outputs of each axis. With `rounds_up`, the last window may overhang the padding.
KILN_INTERNAL kiln_status kiln_window_fit(size_t height, size_t width, int rounds_up,
                                          kiln_window* window);

// Checks the images, after the channels are set and the window is fitted.
KILN_INTERNAL kiln_status kiln_window_bind(size_t batch, const void* x, void* y,
                                           size_t element_bytes, const kiln_region* workspace,
                                           const kiln_region* weights, kiln_window* window);

KILN_INLINE size_t kiln_window_extent(const kiln_window_axis* axis) {
  return (axis->kernel - 1) * axis->dilation + 1;
}

// The taps of an output that fall in [low, high) of the padded axis.
KILN_INTERNAL kiln_window_taps kiln_window_taps_in(const kiln_window_axis* axis, size_t output,
                                                   size_t low, size_t high);

KILN_INLINE kiln_window_taps kiln_window_taps_inside(const kiln_window_axis* axis, size_t output) {
  return kiln_window_taps_in(axis, output, axis->before, axis->before + axis->inputs);
}

// The input that a tap inside the image reads.
KILN_INLINE size_t kiln_window_input(const kiln_window_axis* axis, size_t output, size_t tap) {
  return axis->skip + output * axis->stride + tap * axis->dilation - axis->before;
}

// The element of y at which a pixel starts.
KILN_INLINE size_t kiln_window_output(const kiln_window* window, size_t image, size_t row,
                                      size_t column) {
  return image * window->y_image + row * window->y_line + column * window->y_pixel;
}

// Makes one line of a pointwise layer's pixels, so that no run ends early.
KILN_INLINE void kiln_window_flatten(kiln_window* window) {
  kiln_window_axis *down = &window->down, *across = &window->across;
  if ((window->taps | down->stride | across->stride) != 1 || down->inputs != down->outputs ||
      across->inputs != across->outputs) {
    return;
  }
  down->inputs = down->outputs = 1;
  across->inputs = across->outputs = window->pixels;
}

// How many outputs, from one on whose window has these taps in the image, are known to share them.
KILN_INTERNAL size_t kiln_window_alike(const kiln_window_axis* axis, size_t output,
                                       kiln_window_taps taps);

// The longest run of a box from `pixel` on. The box's columns are channels of both x and y.
KILN_INTERNAL kiln_window_place kiln_window_at(const kiln_window* window, const kiln_box* box,
                                               size_t pixel);

// How many taps a mean counts, under these flags of a pooling. At least 1.
KILN_INTERNAL double kiln_window_divisor(const kiln_window* window, const kiln_window_place* place,
                                         uint32_t flags);

typedef void (*kiln_window_step)(const void* argument, const kiln_box* box);

// For an op whose channels do not mix: calls `step` on boxes of whole lines (m, in pixels) and
// channels (n).
KILN_INTERNAL void kiln_window_each_box(const kiln_window* window, const kiln_parallel* parallel,
                                        kiln_window_step step, const void* argument);

#endif  // KILN_WINDOW_WINDOW_H_
