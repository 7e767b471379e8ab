#include "../../gen/families.h"
#include "../runtime/checks.h"
#include "../runtime/grid.h"
#include "kernel.h"

#define KILN_RESIZE_LONGEST_SIDE ((size_t)1 << 30)
// The columns whose places are on the stack at a time.
#define KILN_RESIZE_COLUMNS 128

// whole + part / the axis's denominator.
typedef struct kiln_resize_ratio {
  int64_t whole, part;
} kiln_resize_ratio;

// Output i lies at first + i * step.
typedef struct kiln_resize_axis {
  size_t inputs, outputs;
  size_t floats;  // From one input to the next.
  int64_t denominator;
  kiln_resize_ratio first, step;
} kiln_resize_axis;

typedef struct kiln_resize_call {
  kiln_resize_mode mode;
  kiln_resize_axis down, across;
  kiln_f32_resize2d_ukernel* kernel;
  const float* x;
  size_t x_floats;
  float* y;
  kiln_grid grid;  // Of lines and columns.
} kiln_resize_call;

static void kiln_resize_advance(const kiln_resize_axis* axis, kiln_resize_ratio step,
                                kiln_resize_ratio* at) {
  const int carries = at->part >= axis->denominator - step.part;
  at->whole += step.whole + carries;
  at->part += step.part - (carries ? axis->denominator : 0);
}

// at + count * step. Doubling needs no product that could overflow, and no 64-bit division, which
// a small CPU would have to call.
static kiln_resize_ratio kiln_resize_after(const kiln_resize_axis* axis, kiln_resize_ratio at,
                                           uint64_t count, kiln_resize_ratio step) {
  for (; count != 0; count /= 2) {
    if (count % 2 != 0) kiln_resize_advance(axis, step, &at);
    if (count > 1) kiln_resize_advance(axis, step, &step);
  }
  return at;
}

static kiln_status kiln_resize_fit(const kiln_resize2d_shape* shape, size_t index, size_t side,
                                   kiln_resize_axis* axis) {
  const size_t size = shape->size[index];
  if (side == 0 || size == 0) return KILN_ERROR_INVALID_ARGUMENT;
  if (side > KILN_RESIZE_LONGEST_SIDE || size > KILN_RESIZE_LONGEST_SIDE)
    return KILN_ERROR_SIZE_OVERFLOW;
  // The scale is over / under.
  int64_t over = (int64_t)size, under = (int64_t)side;
  float scale = shape->scale[index];
  if (scale != 0) {
    if (!(scale >= 1.0f / 4096 && scale <= (float)KILN_RESIZE_LONGEST_SIDE))
      return KILN_ERROR_INVALID_SCALE;
    const double excess = (double)scale * (double)side - (double)size;
    if (excess < -1 || excess > 1) return KILN_ERROR_SHAPE_MISMATCH;
    for (under = 1; (float)(int32_t)scale != scale; under *= 2) scale *= 2;
    over = (int32_t)scale;
  }
  // Output i lies at (first + i * step) / denominator.
  int64_t first = under - over, step = 2 * under;
  axis->denominator = 2 * over;
  if (shape->grid == KILN_GRID_ALIGN_CORNERS) {
    if ((double)side * (double)under > 1e18) return KILN_ERROR_SIZE_OVERFLOW;
    step = 2 * (int64_t)(side - 1) * under;
    axis->denominator = 2 * ((int64_t)side * over - under);
  }
  if (shape->grid > KILN_GRID_PYTORCH_HALF_PIXEL ||
      (size == 1 && shape->grid != KILN_GRID_HALF_PIXEL))
    first = 0;
  if (axis->denominator <= 0) step = 0, axis->denominator = 2;
  const kiln_resize_ratio zero = {0, 0}, unit = {0, 1}, before = {-1, 0};
  axis->inputs = side;
  axis->outputs = size;
  axis->first = kiln_resize_after(axis, before, (uint64_t)(first + axis->denominator), unit);
  axis->step = kiln_resize_after(axis, zero, (uint64_t)step, unit);
  return KILN_OK;
}

static kiln_resize_place kiln_resize_place_at(const kiln_resize_axis* axis, kiln_resize_mode mode,
                                              kiln_resize_ratio at) {
  if (at.whole < 0) at.whole = at.part = 0;
  if (at.whole >= (int64_t)axis->inputs - 1) at.whole = (int64_t)axis->inputs - 1, at.part = 0;
  const int64_t rest = axis->denominator - at.part;
  const int rounds_up = mode == KILN_RESIZE_ROUND_PREFER_FLOOR ? at.part > rest
                        : mode == KILN_RESIZE_ROUND_PREFER_CEIL
                            ? at.part >= rest
                            : mode == KILN_RESIZE_CEIL && at.part != 0;
  const size_t first = (size_t)(at.whole + rounds_up) * axis->floats;
  // Halves of one pixel keep an infinity, which a weight of zero would turn into NaN.
  kiln_resize_place place = {{first, first}, {0.5f, 0.5f}};
  if (mode == KILN_RESIZE_LINEAR && at.part != 0) {
    place.at[1] += axis->floats;
    place.weights[0] = (float)((double)rest / (double)axis->denominator);
    place.weights[1] = (float)((double)at.part / (double)axis->denominator);
  }
  return place;
}

static void kiln_resize_task(const void* argument, size_t task, char* none) {
  const kiln_resize_call* call = (const kiln_resize_call*)argument;
  const kiln_resize_axis *down = &call->down, *across = &call->across;
  const kiln_box box = kiln_grid_box(&call->grid, task);
  kiln_resize_place columns[KILN_RESIZE_COLUMNS];
  kiln_resize_ratio column = kiln_resize_after(across, across->first, box.n0, across->step);
  const kiln_resize_ratio top =
      kiln_resize_after(down, down->first, box.m0 % down->outputs, down->step);
  kiln_f32_resize2d_job job;
  (void)none;
  job.channels = across->floats;
  job.blends = call->mode == KILN_RESIZE_LINEAR;
  job.columns = columns;
  for (size_t left = box.n0; left < box.n0 + box.n; left += job.pixels) {
    job.pixels = kiln_min(box.n0 + box.n - left, KILN_RESIZE_COLUMNS);
    job.y_room = (box.n0 + box.n - left) * job.channels;
    for (size_t i = 0; i < job.pixels; i++, kiln_resize_advance(across, across->step, &column)) {
      columns[i] = kiln_resize_place_at(across, call->mode, column);
    }
    size_t image = box.m0 / down->outputs, row = box.m0 % down->outputs;
    kiln_resize_ratio at = top;
    for (size_t line = box.m0; line < box.m0 + box.m; line++) {
      job.x = call->x + image * down->inputs * down->floats;
      job.x_room = call->x_floats - (size_t)(job.x - call->x);
      job.row = kiln_resize_place_at(down, call->mode, at);
      job.y = call->y + (line * across->outputs + left) * job.channels;
      call->kernel(&job);
      kiln_resize_advance(down, down->step, &at);
      if (++row == down->outputs) row = 0, image++, at = down->first;
    }
  }
}

kiln_status kiln_f32_resize2d(const kiln_resize2d_shape* shape, size_t batch, size_t height,
                              size_t width, const float* x, float* y,
                              const kiln_resize_options* options) {
  static const kiln_resize_options defaults = KILN_ZEROED;
  kiln_resize_call call;
  const kiln_kernel* kernel = NULL;
  if (options == NULL) options = &defaults;
  KILN_TRY(KILN_CHECK_FLAGS(options->flags, KILN_REPRODUCIBLE, options->reserved));
  KILN_TRY(kiln_check_parallel(options->parallel));
  KILN_TRY(
      kiln_choose_or_verify(&kiln_f32_resize2d_family, options->kernel, options->flags, &kernel));
  if (shape == NULL) return KILN_ERROR_NULL_POINTER;
  KILN_TRY(KILN_CHECK_FLAGS(0, 0, shape->reserved));
  const size_t channels = shape->channels;
  if (channels == 0 || (uint32_t)shape->mode > KILN_RESIZE_CEIL ||
      (uint32_t)shape->grid > KILN_GRID_ASYMMETRIC) {
    return KILN_ERROR_INVALID_ARGUMENT;
  }
  KILN_TRY(kiln_resize_fit(shape, 0, height, &call.down));
  KILN_TRY(kiln_resize_fit(shape, 1, width, &call.across));
  const size_t lines = kiln_saturating_product(batch, shape->size[0]);
  const size_t inputs = kiln_saturating_product(kiln_saturating_product(batch, height), width);
  kiln_region buffers[2];
  KILN_TRY(kiln_open_matrix(kiln_saturating_product(lines, shape->size[1]), channels, 0, y,
                            channels, sizeof(float), &buffers[0]));
  KILN_TRY(kiln_open_matrix(inputs, channels, 0, x, channels, sizeof(float), &buffers[1]));
  KILN_TRY(KILN_CHECK_OVERLAP(buffers, 1));
  if (batch == 0) return KILN_OK;
  call.mode = shape->mode;
  call.down.floats = width * channels;
  call.across.floats = channels;
  call.kernel = ((const kiln_f32_resize2d_table*)kernel->private_table)->run;
  call.x = x;
  call.x_floats = inputs * channels;
  call.y = y;
  kiln_grid_init(&call.grid, lines, shape->size[1],
                 kiln_saturating_product(channels, KILN_FETCH_COST), 1, KILN_RESIZE_COLUMNS,
                 KILN_FETCH_COST, options->parallel);
  const kiln_tasks tasks = {kiln_resize_task, &call, call.grid.tasks, call.grid.threads, 0};
  kiln_run_tasks_in(&tasks, options->parallel, NULL);
  return KILN_OK;
}
