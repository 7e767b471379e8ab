#include "window.h"

// Outputs in a box, which should still be in the cache for an activation.
#define KILN_WINDOW_BOX_OUTPUTS 8192

kiln_window_taps kiln_window_taps_in(const kiln_window_axis* axis, size_t output, size_t low,
                                     size_t high) {
  const size_t start = axis->skip + output * axis->stride;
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
  const size_t room = axis->before + axis->inputs - kiln_window_extent(axis) - axis->skip;
  return kiln_min(room / axis->stride + 1, axis->outputs) - output;
}

kiln_window_place kiln_window_at(const kiln_window* window, const kiln_box* box, size_t pixel) {
  const kiln_window_axis *down = &window->down, *across = &window->across;
  const size_t line = pixel / across->outputs, image = line / down->outputs;
  const size_t row = line - image * down->outputs, column = pixel - line * across->outputs;
  const size_t channels = window->in_channels;
  const kiln_window_taps rows = kiln_window_taps_inside(down, row);
  const kiln_window_taps columns = kiln_window_taps_inside(across, column);
  char* y = (char*)window->y +
            (kiln_window_output(window, image, row, column) + box->n0) * window->element_bytes;
  kiln_window_place place = {{1, box->n, 0, 0, window->x, 0, 0, 0, y, window->y_pixel, 0},
                             row,
                             column,
                             rows.first,
                             columns.first};
  place.run.pixels = kiln_min(kiln_window_alike(across, column, columns), box->m0 + box->m - pixel);
  place.run.roomy = place.run.pixels;
  if (rows.count == 0 || columns.count == 0) return place;
  const size_t top = kiln_window_input(down, row, rows.first);
  const size_t left = kiln_window_input(across, column, columns.first);
  place.run.rows = rows.count;
  place.run.columns = columns.count;
  const size_t first = ((image * down->inputs + top) * across->inputs + left) * channels + box->n0;
  place.run.x = (const char*)window->x + first * window->element_bytes;
  // These may wrap, but only where there is no second pixel, row or column.
  place.run.x_pixel = across->stride * channels;
  place.run.x_row = down->dilation * across->inputs * channels;
  place.run.x_column = across->dilation * channels;
  const size_t reach = (rows.count - 1) * place.run.x_row +
                       (columns.count - 1) * place.run.x_column + box->n + KILN_WINDOW_OVERRUN;
  const size_t left_bytes = (size_t)((const char*)window->x_end - (const char*)place.run.x);
  while (place.run.roomy != 0 &&
         (reach + (place.run.roomy - 1) * place.run.x_pixel) * window->element_bytes > left_bytes)
    place.run.roomy--;
  return place;
}

// The taps of an output that do not overhang the padding.
static double kiln_window_padded_taps(const kiln_window_axis* axis, size_t output) {
  return (double)kiln_window_taps_in(axis, output, 0, axis->before + axis->inputs + axis->after)
      .count;
}

double kiln_window_divisor(const kiln_window* window, const kiln_window_place* place,
                           uint32_t flags) {
  if (place->run.rows == 0) return 1;
  if ((flags & KILN_POOL_COUNT_PADDING) == 0) return (double)(place->run.rows * place->run.columns);
  return kiln_window_padded_taps(&window->down, place->row) *
         kiln_window_padded_taps(&window->across, place->column);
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
  kiln_window_boxes boxes;
  // Each tap costs a load, which is as much as several multiply-adds of a product.
  kiln_grid_init(&boxes.grid, window->pixels, channels,
                 kiln_saturating_product(window->taps, 4 * window->group_inputs), width, 16,
                 KILN_FETCH_COST, parallel);
  boxes.height = width * kiln_max(KILN_WINDOW_BOX_OUTPUTS / (width * channels), 1);
  boxes.step = step;
  boxes.argument = argument;
  const kiln_tasks tasks = {kiln_window_task, &boxes, boxes.grid.tasks, boxes.grid.threads, 0};
  kiln_run_tasks_in(&tasks, parallel, NULL);
}
