#include "layer.h"

void kiln_conv2d_activate(const kiln_conv2d_layer* layer, const kiln_box* box) {
  const kiln_window* window = &layer->window;
  const size_t width = window->across.outputs, height = window->down.outputs;
  const int is_dense = window->y_image == height * width * window->out_channels;
  if ((layer->output.flags & KILN_GEMM_CLAMP) != 0) return;
  for (size_t pixel = box->m0, count = box->m; pixel < box->m0 + box->m; pixel += count) {
    size_t first = pixel * window->out_channels, step = window->out_channels;
    if (!is_dense) {
      const size_t line = pixel / width, column = pixel % width;
      first = kiln_window_output(window, line / height, line % height, column);
      count = kiln_min(width - column, box->m0 + box->m - pixel);
      step = window->y_pixel;
    }
    // Whole pixels that are adjacent take one call.
    const size_t rows = box->n == step ? 1 : count;
    kiln_epilogue_apply(&layer->epilogue, rows, count / rows * box->n,
                        (float*)window->y + first + box->n0, step);
  }
}
