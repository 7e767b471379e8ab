#include "window.h"

// Outputs in a box, which should still be in the cache for an activation.
#define KILN_WINDOW_BOX_FLOATS 8192

static size_t kiln_window_extent(const kiln_window_axis* axis) {
  return (axis->kernel - 1) * axis->dilation + 1;
}

kiln_status kiln_window_describe(const size_t kernel[2], const size_t stride[2],
                                 const size_t dilation[2], const size_t padding[4],
                                 kiln_window* window) {
  // Sums of a few sizes then cannot wrap.
  const size_t limit = KILN_MAX_BYTES / 4;
  for (size_t i = 0; i < 2; i++) {
    const kiln_window_axis axis = {kernel[i],  kiln_max(stride[i], 1), kiln_max(dilation[i], 1),
                                   padding[i], padding[i + 2],         0,
                                   0};
    if (axis.kernel == 0) return KILN_ERROR_INVALID_ARGUMENT;
    if (kiln_saturating_product(axis.kernel - 1, axis.dilation) >= limit ||
        (axis.stride | axis.before | axis.after) > limit) {
      return KILN_ERROR_SIZE_OVERFLOW;
    }
    *(i == 0 ? &window->down : &window->across) = axis;
  }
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

kiln_status kiln_window_bind(size_t batch, const float* x, float* y, const kiln_region* workspace,
                             const kiln_region* weights, kiln_window* window) {
  const size_t inputs = kiln_window_volume(batch, window->down.inputs, window->across.inputs);
  window->pixels = kiln_window_volume(batch, window->down.outputs, window->across.outputs);
  const size_t in = window->in_channels, out = window->out_channels;
  kiln_region image, result;
  KILN_TRY(kiln_open_matrix(inputs, in, 0, x, in, sizeof(float), &image));
  KILN_TRY(kiln_open_matrix(window->pixels, out, 0, y, out, sizeof(float), &result));
  const kiln_region buffers[4] = {*workspace, result, image, *weights};
  KILN_TRY(KILN_CHECK_OVERLAP(buffers, 2));
  // An empty image may be null, and is never read.
  window->x = inputs != 0 ? x : y;
  window->y = y;
  return KILN_OK;
}

kiln_window_taps kiln_window_taps_in(const kiln_window_axis* axis, size_t output, size_t low,
                                     size_t high) {
  const size_t start = output * axis->stride;
  kiln_window_taps taps = {0, 0};
  size_t end = start < high ? axis->kernel : 0;
  if (end != 0 && high - start < kiln_window_extent(axis)) {
    end = kiln_divide_up(high - start, axis->dilation);
  }
  const size_t first = start < low ? kiln_divide_up(low - start, axis->dilation) : 0;
  if (first < end) {
    taps.first = first;
    taps.count = end - first;
  }
  return taps;
}

size_t kiln_window_alike(const kiln_window_axis* axis, size_t output, kiln_window_taps taps) {
  if (taps.count != axis->kernel) return 1;
  return (axis->before + axis->inputs - kiln_window_extent(axis)) / axis->stride + 1 - output;
}

kiln_window_place kiln_window_at(const kiln_window* window, size_t pixel, size_t end) {
  const kiln_window_axis *down = &window->down, *across = &window->across;
  const size_t line = pixel / across->outputs, image = line / down->outputs;
  const size_t row = line - image * down->outputs, column = pixel - line * across->outputs;
  const size_t channels = window->in_channels;
  const kiln_window_taps rows = kiln_window_taps_inside(down, row);
  const kiln_window_taps columns = kiln_window_taps_inside(across, column);
  kiln_window_place place = {{1, channels, 0, 0, window->x, 0, 0, 0,
                              window->y + pixel * window->out_channels, window->out_channels},
                             row,
                             column,
                             rows.first,
                             columns.first};
  place.run.pixels = kiln_min(kiln_window_alike(across, column, columns), end - pixel);
  if (rows.count == 0 || columns.count == 0) return place;
  const size_t top = kiln_window_input(down, row, rows.first);
  const size_t left = kiln_window_input(across, column, columns.first);
  place.run.rows = rows.count;
  place.run.columns = columns.count;
  place.run.x += ((image * down->inputs + top) * across->inputs + left) * channels;
  // These may wrap, but only where there is no second pixel, row or column.
  place.run.x_pixel = across->stride * channels;
  place.run.x_row = down->dilation * across->inputs * channels;
  place.run.x_column = across->dilation * channels;
  return place;
}

typedef struct kiln_window_boxes {
  kiln_grid grid;
  size_t height;  // Of a box that stays in the cache, in pixels.
  kiln_window_step step;
  const void* argument;
} kiln_window_boxes;

static void kiln_window_task(const void* argument, size_t task, char* none) {
  const kiln_window_boxes* boxes = (const kiln_window_boxes*)argument;
  kiln_box box = kiln_grid_box(&boxes->grid, task);
  (void)none;
  for (const size_t end = box.m0 + box.m; box.m0 < end; box.m0 += box.m) {
    box.m = kiln_min(boxes->height, end - box.m0);
    boxes->step(boxes->argument, &box);
  }
}

void kiln_window_each_box(const kiln_window* window, const kiln_parallel* parallel,
                          kiln_window_step step, const void* argument) {
  const size_t width = window->across.outputs, channels = window->out_channels;
  const size_t taps = kiln_saturating_product(window->down.kernel, window->across.kernel);
  kiln_window_boxes boxes;
  // Each tap costs a load, which is as much as several multiply-adds of a product.
  kiln_grid_init(&boxes.grid, window->pixels, channels, kiln_saturating_product(taps, 4), width, 16,
                 KILN_FETCH_COST, parallel);
  boxes.height = width * kiln_max(KILN_WINDOW_BOX_FLOATS / (width * channels), 1);
  boxes.step = step;
  boxes.argument = argument;
  const kiln_tasks tasks = {kiln_window_task, &boxes, boxes.grid.tasks, boxes.grid.threads, 0};
  kiln_run_tasks_in(&tasks, parallel, NULL);
}
