#include "../../gen/families.h"
#include "../conv/window/window.h"
#include "kernel.h"

typedef struct kiln_pool_call {
  kiln_window window;
  const kiln_pool_options* options;
  const kiln_kernel* kernel;
  int averages;
} kiln_pool_call;

static kiln_status kiln_pool_describe(const kiln_pool2d_shape* shape, size_t height, size_t width,
                                      const kiln_pool_options* options, kiln_pool_call* call) {
  call->options = options = kiln_pool_or_defaults(options);
  KILN_TRY(kiln_window_of_pooling(shape, height, width, options, &call->window));
  return kiln_choose_or_verify(&kiln_f32_pool2d_family, options->kernel, options->flags,
                               &call->kernel);
}

// Computes a run's means in double: all, or those that the kernel left infinite or NaN.
KILN_COLD static void kiln_pool_widely(const kiln_window_run* run, double divisor, int takes_all) {
  for (size_t pixel = 0; pixel < run->pixels; pixel++) {
    for (size_t channel = 0; channel < run->channels; channel++) {
      const float* x = (const float*)run->x + pixel * run->x_pixel + channel;
      float* y = (float*)run->y + pixel * run->y_pixel + channel;
      if (!takes_all && *y - *y == 0) continue;
      double sum = 0;
      for (size_t row = 0; row < run->rows; row++) {
        for (size_t column = 0; column < run->columns; column++) {
          sum += (double)x[row * run->x_row + column * run->x_column];
        }
      }
      *y = (float)(sum / divisor);
    }
  }
}

static void kiln_pool_box(const void* argument, const kiln_box* box) {
  const kiln_pool_call* call = (const kiln_pool_call*)argument;
  for (size_t pixel = box->m0; pixel < box->m0 + box->m;) {
    const kiln_window_place place = kiln_window_at(&call->window, box, pixel);
    const double divisor =
        call->averages ? kiln_window_divisor(&call->window, &place, call->options->flags) : 0;
    int may_have_overflowed = 0;
    kiln_f32_pool2d_job job = {place.run, (float)divisor, &may_have_overflowed};
    // A float cannot count so many taps.
    const int is_vast = divisor > 1 << 24;
    if (!is_vast) kiln_f32_pool2d_table_of(call->kernel)->run(&job);
    if (is_vast || may_have_overflowed) kiln_pool_widely(&job.run, divisor, is_vast);
    pixel += job.run.pixels;
  }
}

static kiln_status kiln_pool(int averages, const kiln_pool2d_shape* shape, size_t batch,
                             size_t height, size_t width, const float* x, float* y,
                             const kiln_pool_options* options) {
  kiln_pool_call call;
  call.averages = averages;
  KILN_TRY(kiln_pool_describe(shape, height, width, options, &call));
  const kiln_region workspace =
      kiln_bytes_region(call.options->workspace, call.options->workspace_size);
  const kiln_region no_weights = kiln_bytes_region(NULL, 0);
  KILN_TRY(kiln_window_bind(batch, x, y, sizeof(float), &workspace, &no_weights, &call.window));
  if (batch != 0) kiln_window_each_box(&call.window, call.options->parallel, kiln_pool_box, &call);
  return KILN_OK;
}

kiln_status kiln_f32_max_pool2d(const kiln_pool2d_shape* shape, size_t batch, size_t height,
                                size_t width, const float* x, float* y,
                                const kiln_pool_options* options) {
  return kiln_pool(0, shape, batch, height, width, x, y, options);
}

kiln_status kiln_f32_average_pool2d(const kiln_pool2d_shape* shape, size_t batch, size_t height,
                                    size_t width, const float* x, float* y,
                                    const kiln_pool_options* options) {
  return kiln_pool(1, shape, batch, height, width, x, y, options);
}

kiln_status kiln_f32_global_average_pool2d(size_t batch, size_t height, size_t width,
                                           size_t channels, const float* x, float* y,
                                           const kiln_pool_options* options) {
  // A long window is fastest as one row.
  if (height != 0 && width != 0 && height + width > KILN_F32_POOL2D_SHORT) {
    width = kiln_saturating_product(height, width);
    height = 1;
  }
  const kiln_pool2d_shape shape = {channels, {height, width}, {0}, {0}, {0}, {0}};
  return kiln_pool(1, &shape, batch, height, width, x, y, options);
}

kiln_status kiln_f32_pool2d_workspace_size(const kiln_pool2d_shape* shape, size_t batch,
                                           size_t height, size_t width,
                                           const kiln_pool_options* options, size_t* size) {
  kiln_pool_call call;
  (void)batch;
  KILN_TRY(kiln_pool_describe(shape, height, width, options, &call));
  if (size == NULL) return KILN_ERROR_NULL_POINTER;
  *size = 0;
  return KILN_OK;
}
