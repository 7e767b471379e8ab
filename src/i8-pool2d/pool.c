#include "../../gen/families.h"
#include "../conv/bytes/output.h"
#include "../conv/window/window.h"
#include "kernel.h"

// Up to the first, a ratio of 31 bits tells a tie from its neighbours. Up to the second, sums fit.
#define KILN_I8_POOL_MOST_TAPS ((size_t)1 << 21)
#define KILN_I8_POOL_MOST_PIXELS ((size_t)1 << 23)

typedef enum kiln_i8_pool_kind {
  KILN_I8_POOL_MAX,
  KILN_I8_POOL_AVERAGE,
  KILN_I8_POOL_GLOBAL
} kiln_i8_pool_kind;

typedef struct kiln_i8_pool_call {
  kiln_i8_pool_kind kind;
  int is_signed;
  kiln_requantization given;
  uint32_t flags;
  const kiln_i8_pool2d_table* table;
  kiln_window window;
} kiln_i8_pool_call;

// LiteRT's MEAN divides the rounded ratio by the count, and drops the remainder. Its factor may
// then have only 30 bits.
static kiln_i8_ratio kiln_i8_mean_ratio(const kiln_requantization* given, int32_t count) {
  kiln_i8_ratio ratio = kiln_i8_ratio_of((double)given->x_scale / (double)given->y_scale, 1);
  int32_t power = 1;
  for (; power <= count / 2 && ratio.exponent > -31; power *= 2) ratio.exponent--;
  // A quotient that is no integer lies too far from one for a double to round it there.
  ratio.factor = (int32_t)((double)ratio.factor * power / count);
  return ratio;
}

// Fills a panel of terms for windows that have `taps` inside the image, and that count `count`.
static kiln_i8_output kiln_i8_pool_output(const kiln_i8_pool_call* call, int32_t taps,
                                          int32_t count, int32_t* terms) {
  const kiln_requantization* given = &call->given;
  const size_t width = call->table->width;
  const int32_t lowest = kiln_i8_lowest(call->is_signed);
  int32_t first[KILN_I8_TERMS] = {taps * (lowest - given->x_zero_point)};
  int32_t zero_point = given->y_zero_point;
  if (given->rounding != KILN_ROUND_TFLITE) {
    kiln_i8_set_scale(first, 1, given->x_scale / (given->y_scale * (float)count), given->rounding);
  } else if (call->kind == KILN_I8_POOL_GLOBAL) {
    kiln_i8_set_ratio(first, 1, kiln_i8_mean_ratio(given, count));
  } else {
    // A ratio that is a little too large takes ties away from zero.
    kiln_i8_ratio ratio = kiln_i8_ratio_of(1.0 / count, 0);
    ratio.factor++;
    kiln_i8_set_ratio(first, 1, ratio);
    first[KILN_I8_BIAS] += count * zero_point;
    zero_point = 0;
  }
  for (size_t term = 0; term < KILN_I8_TERMS; term++) {
    for (size_t lane = 0; lane < width; lane++) terms[term * width + lane] = first[term];
  }
  return kiln_i8_output_between(terms, given->rounding, zero_point, lowest, lowest + 255);
}

static void kiln_i8_pool_box(const void* argument, const kiln_box* box) {
  const kiln_i8_pool_call* call = (const kiln_i8_pool_call*)argument;
  int32_t terms[KILN_I8_TERMS * KILN_I8_WIDEST_PANEL];
  for (size_t pixel = box->m0; pixel < box->m0 + box->m;) {
    const kiln_window_place place = kiln_window_at(&call->window, box, pixel);
    kiln_i8_pool2d_job job = {place.run, (const int8_t*)call->window.x_end,
                              call->is_signed ? 128 : 0, NULL};
    kiln_i8_output output;
    if (call->kind != KILN_I8_POOL_MAX) {
      const int32_t count = (int32_t)kiln_window_divisor(&call->window, &place, call->flags);
      output = kiln_i8_pool_output(call, (int32_t)(job.run.rows * job.run.columns), count, terms);
      job.output = &output;
    }
    call->table->run(&job);
    pixel += job.run.pixels;
  }
}

static kiln_status kiln_i8_pool_check_mean(const kiln_requantization* given,
                                           kiln_i8_pool_call* call) {
  const int is_global = call->kind == KILN_I8_POOL_GLOBAL;
  KILN_TRY(kiln_i8_check_images(given, call->is_signed));
  const int is_alike =
      given->x_scale == given->y_scale && given->x_zero_point == given->y_zero_point;
  if (given->weight_scales != NULL || given->weight_scale_count != 0 ||
      given->weight_zero_point != 0 ||
      (given->rounding == KILN_ROUND_TFLITE && !is_global && !is_alike)) {
    return KILN_ERROR_INVALID_ARGUMENT;
  }
  call->given = *given;
  const size_t most = is_global ? KILN_I8_POOL_MOST_PIXELS : KILN_I8_POOL_MOST_TAPS;
  return call->window.taps > most ? KILN_ERROR_SUM_OVERFLOW : KILN_OK;
}

static kiln_status kiln_i8_pool(kiln_i8_pool_kind kind, int is_signed,
                                const kiln_pool2d_shape* shape, size_t batch, size_t height,
                                size_t width, const void* x, void* y,
                                const kiln_requantization* given,
                                const kiln_pool_options* options) {
  kiln_i8_pool_call call;
  const kiln_kernel* kernel = NULL;
  options = kiln_pool_or_defaults(options);
  call.kind = kind;
  call.is_signed = is_signed;
  call.flags = options->flags;
  KILN_TRY(kiln_window_of_pooling(shape, height, width, options, &call.window));
  KILN_TRY(kiln_choose_or_verify(&kiln_i8_pool2d_family, options->kernel, call.flags, &kernel));
  if (kind != KILN_I8_POOL_MAX) KILN_TRY(kiln_i8_pool_check_mean(given, &call));
  call.table = (const kiln_i8_pool2d_table*)kernel->private_table;
  const kiln_region workspace = kiln_bytes_region(options->workspace, options->workspace_size);
  const kiln_region no_weights = kiln_bytes_region(NULL, 0);
  KILN_TRY(kiln_window_bind(batch, x, y, 1, &workspace, &no_weights, &call.window));
  if (batch != 0) kiln_window_each_box(&call.window, options->parallel, kiln_i8_pool_box, &call);
  return KILN_OK;
}

static kiln_status kiln_i8_global_pool(int is_signed, size_t batch, size_t height, size_t width,
                                       size_t channels, const void* x, void* y,
                                       const kiln_requantization* given,
                                       const kiln_pool_options* options) {
  const kiln_pool2d_shape shape = {channels, {height, width}, {0}, {0}, {0}, {0}};
  return kiln_i8_pool(KILN_I8_POOL_GLOBAL, is_signed, &shape, batch, height, width, x, y, given,
                      options);
}

kiln_status kiln_qs8_max_pool2d(const kiln_pool2d_shape* shape, size_t batch, size_t height,
                                size_t width, const int8_t* x, int8_t* y,
                                const kiln_pool_options* options) {
  return kiln_i8_pool(KILN_I8_POOL_MAX, 1, shape, batch, height, width, x, y, NULL, options);
}

kiln_status kiln_qs8_average_pool2d(const kiln_pool2d_shape* shape, size_t batch, size_t height,
                                    size_t width, const int8_t* x, int8_t* y,
                                    const kiln_requantization* requantization,
                                    const kiln_pool_options* options) {
  return kiln_i8_pool(KILN_I8_POOL_AVERAGE, 1, shape, batch, height, width, x, y, requantization,
                      options);
}

kiln_status kiln_qs8_global_average_pool2d(size_t batch, size_t height, size_t width,
                                           size_t channels, const int8_t* x, int8_t* y,
                                           const kiln_requantization* requantization,
                                           const kiln_pool_options* options) {
  return kiln_i8_global_pool(1, batch, height, width, channels, x, y, requantization, options);
}

kiln_status kiln_qu8_max_pool2d(const kiln_pool2d_shape* shape, size_t batch, size_t height,
                                size_t width, const uint8_t* x, uint8_t* y,
                                const kiln_pool_options* options) {
  return kiln_i8_pool(KILN_I8_POOL_MAX, 0, shape, batch, height, width, x, y, NULL, options);
}

kiln_status kiln_qu8_average_pool2d(const kiln_pool2d_shape* shape, size_t batch, size_t height,
                                    size_t width, const uint8_t* x, uint8_t* y,
                                    const kiln_requantization* requantization,
                                    const kiln_pool_options* options) {
  return kiln_i8_pool(KILN_I8_POOL_AVERAGE, 0, shape, batch, height, width, x, y, requantization,
                      options);
}

kiln_status kiln_qu8_global_average_pool2d(size_t batch, size_t height, size_t width,
                                           size_t channels, const uint8_t* x, uint8_t* y,
                                           const kiln_requantization* requantization,
                                           const kiln_pool_options* options) {
  return kiln_i8_global_pool(0, batch, height, width, channels, x, y, requantization, options);
}
