#include "../../gen/families.h"
#include "../window/window.h"
#include "kernel.h"

typedef struct kiln_pool_call {
  kiln_window window;
  const kiln_pool_options* options;
  const kiln_kernel* kernel;
  int averages;
} kiln_pool_call;

static kiln_status kiln_pool_describe(const kiln_pool2d_shape* shape, size_t height, size_t width,
                                      const kiln_pool_options* options, kiln_pool_call* call) {
  static const kiln_pool_options defaults = {0, NULL, NULL, 0, NULL, {0, 0, 0, 0}};
  call->options = options = options != NULL ? options : &defaults;
  const uint32_t known = KILN_REPRODUCIBLE | KILN_POOL_CEIL | KILN_POOL_COUNT_PADDING;
  KILN_GEMM_TRY(kiln_gemm_check_flags(options->flags, known, options->reserved));
  KILN_GEMM_TRY(kiln_gemm_check_parallel(options->parallel));
  call->kernel = kiln_gemm_choose(&kiln_f32_pool2d_family, options->kernel, options->flags);
  if (call->kernel == NULL) return KILN_ERROR_UNUSABLE_KERNEL;
  if (shape == NULL) return KILN_ERROR_NULL_POINTER;
  KILN_GEMM_TRY(kiln_gemm_check_flags(0, 0, shape->reserved));
  if (shape->channels == 0) return KILN_ERROR_INVALID_ARGUMENT;
  kiln_window* window = &call->window;
  window->in_channels = window->out_channels = shape->channels;
  KILN_GEMM_TRY(
      kiln_window_describe(shape->kernel, shape->stride, shape->dilation, shape->padding, window));
  return kiln_window_fit(height, width, (options->flags & KILN_POOL_CEIL) != 0, window);
}

// The taps of an output that do not overhang the padding.
static float kiln_pool_padded_taps(const kiln_window_axis* axis, size_t output) {
  return (float)kiln_window_taps_in(axis, output, 0, axis->before + axis->inputs + axis->after)
      .count;
}

static float kiln_pool_divisor(const kiln_pool_call* call, const kiln_window_place* place) {
  if (!call->averages) return 0;
  if (place->run.rows == 0) return 1;
  if ((call->options->flags & KILN_POOL_COUNT_PADDING) == 0) {
    return (float)(place->run.rows * place->run.columns);
  }
  return kiln_pool_padded_taps(&call->window.down, place->row) *
         kiln_pool_padded_taps(&call->window.across, place->column);
}

static void kiln_pool_box(const void* argument, const kiln_gemm_box* box, char* scratch) {
  const kiln_pool_call* call = (const kiln_pool_call*)argument;
  (void)scratch;
  for (size_t pixel = box->m0; pixel < box->m0 + box->m;) {
    const kiln_window_place place = kiln_window_at(&call->window, pixel, box->m0 + box->m);
    kiln_f32_pool2d_job job = {place.run, kiln_pool_divisor(call, &place)};
    job.run.channels = box->n;
    job.run.x += box->n0;
    job.run.y += box->n0;
    ((kiln_f32_pool2d_ukernel*)call->kernel->function)(&job);
    pixel += job.run.pixels;
  }
}

static kiln_status kiln_pool(int averages, const kiln_pool2d_shape* shape, size_t batch,
                             size_t height, size_t width, const float* x, float* y,
                             const kiln_pool_options* options) {
  kiln_pool_call call;
  call.averages = averages;
  KILN_GEMM_TRY(kiln_pool_describe(shape, height, width, options, &call));
  KILN_GEMM_TRY(kiln_window_bind(batch, x, y, &call.window));
  if (batch != 0) kiln_window_each_box(&call.window, call.options->parallel, kiln_pool_box, &call);
  return KILN_OK;
}

kiln_status kiln_pool2d_output_size(const kiln_pool2d_shape* shape, size_t height, size_t width,
                                    const kiln_pool_options* options, size_t* out_height,
                                    size_t* out_width) {
  kiln_pool_call call;
  KILN_GEMM_TRY(kiln_pool_describe(shape, height, width, options, &call));
  if (out_height == NULL || out_width == NULL) return KILN_ERROR_NULL_POINTER;
  *out_height = call.window.down.outputs;
  *out_width = call.window.across.outputs;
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
  const kiln_pool2d_shape shape = {channels, {height, width}, {0}, {0}, {0}, {0}};
  return kiln_pool(1, &shape, batch, height, width, x, y, options);
}

kiln_status kiln_f32_pool2d_workspace_size(const kiln_pool2d_shape* shape, size_t batch,
                                           size_t height, size_t width,
                                           const kiln_pool_options* options, size_t* size) {
  kiln_pool_call call;
  (void)batch;
  KILN_GEMM_TRY(kiln_pool_describe(shape, height, width, options, &call));
  if (size == NULL) return KILN_ERROR_NULL_POINTER;
  *size = 0;
  return KILN_OK;
}
