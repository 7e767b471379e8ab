// Each output channel has one input channel. The weights are [tap, channel].

#include "layer.h"

// A tap's weights fill whole vectors, so that their loads cross no cache line.
static size_t kiln_depthwise_tap_floats(const kiln_conv2d_layer* layer) {
  return kiln_round_up(layer->window.groups, layer->tiling.lanes);
}

static size_t kiln_depthwise_bytes(const kiln_conv2d_layer* layer) {
  const size_t floats =
      kiln_saturating_product(layer->window.taps, kiln_depthwise_tap_floats(layer));
  return (kiln_min(floats, KILN_MAX_BYTES / 4) + KILN_WINDOW_OVERRUN) * sizeof(float);
}

static void kiln_depthwise_pack(const kiln_conv2d_layer* layer, const kiln_conv2d_weights* weights,
                                float* to) {
  const size_t columns = layer->window.across.kernel;
  for (size_t tap = 0; tap < layer->window.taps; tap++, to += kiln_depthwise_tap_floats(layer)) {
    for (size_t channel = 0; channel < layer->window.groups; channel++) {
      to[channel] = kiln_conv2d_weight(weights, channel, 0, 0, tap / columns, tap % columns);
    }
  }
}

// The longest run of a box from `pixel` on.
static kiln_f32_depthwise_job kiln_depthwise_job_at(const kiln_conv2d_layer* layer,
                                                    const kiln_box* box, size_t pixel) {
  const size_t channels = kiln_depthwise_tap_floats(layer),
               row = layer->window.across.kernel * channels;
  const kiln_window_place place = kiln_window_at(&layer->window, box, pixel);
  const size_t first = place.first_row * row + place.first_column * channels + box->n0;
  kiln_f32_depthwise_job job = {place.run, layer->weights + first, row, channels, layer->output};
  job.output.bias += box->n0;
  return job;
}

static int kiln_depthwise_slides(const kiln_conv2d_layer* layer, size_t channels) {
  const kiln_window_axis* across = &layer->window.across;
  // Few channels run over into the next line, which after a transposed phase's is another phase's.
  const int may_run_over = channels == layer->window.groups &&
                           layer->window.y_line == across->outputs * channels &&
                           2 * layer->tiling.lanes <= KILN_WINDOW_OVERRUN;
  return (across->kernel == 3 || across->kernel == 5) && across->dilation == 1 &&
         across->stride <= 2 && kiln_max(across->before, across->after) <= across->kernel / 2 &&
         across->skip == 0 && layer->window.y_pixel == layer->window.groups &&
         across->outputs >= 4 && (channels >= 2 * layer->tiling.lanes || may_run_over) &&
         (layer->output.flags & KILN_GEMM_ACCUMULATE) == 0;
}

// Half a kernel into a line, a pixel has its first tap, so its run is widened to the line.
// Returns the pixels that it took: all or none.
static size_t kiln_depthwise_line(const kiln_conv2d_layer* layer, const kiln_box* box,
                                  size_t pixel) {
  const kiln_window_axis* across = &layer->window.across;
  const size_t half = across->kernel / 2;
  kiln_f32_depthwise_job job = kiln_depthwise_job_at(layer, box, pixel + half);
  // Few channels need room after the line, in x and in the box.
  const size_t pair = 2 * layer->tiling.lanes, after = box->m0 + box->m - pixel - across->outputs;
  const size_t left = (size_t)((const float*)layer->window.x_end - (const float*)job.run.x);
  if (box->n < pair &&
      (after * box->n < pair || left < (job.run.rows - (job.run.rows != 0)) * job.run.x_row +
                                           across->inputs * box->n + pair))
    return 0;
  job.run.pixels = across->outputs;
  job.run.x = (const float*)job.run.x - half * (job.run.x_pixel - job.run.x_column);
  job.run.y = (float*)job.run.y - half * job.run.y_pixel;
  const size_t end = kiln_window_input(across, across->outputs - 1, across->kernel);
  layer->table->slide[half - 1][across->stride - 1](&job, across->before,
                                                    end - kiln_min(end, across->inputs));
  return job.run.pixels;
}

static size_t kiln_depthwise_any_run(const kiln_conv2d_layer* layer, const kiln_box* box,
                                     size_t pixel) {
  const kiln_f32_depthwise_job job = kiln_depthwise_job_at(layer, box, pixel);
  layer->table->depthwise(&job);
  return job.run.pixels;
}

static void kiln_depthwise_box(const void* argument, const kiln_box* box) {
  const kiln_conv2d_layer* layer = (const kiln_conv2d_layer*)argument;
  const int slides = kiln_depthwise_slides(layer, box->n);
  for (size_t pixel = box->m0; pixel < box->m0 + box->m;) {
    const size_t end = pixel + layer->window.across.outputs;
    if (slides) pixel += kiln_depthwise_line(layer, box, pixel);
    while (pixel != end) pixel += kiln_depthwise_any_run(layer, box, pixel);
  }
  kiln_conv2d_activate(layer, box);
}

static kiln_status kiln_depthwise_run(const kiln_conv2d_layer* layer) {
  kiln_window_each_box(&layer->window, layer->options->parallel, kiln_depthwise_box, layer);
  return KILN_OK;
}

const kiln_conv2d_method kiln_conv2d_depthwise = {kiln_depthwise_bytes, kiln_depthwise_pack,
                                                  kiln_depthwise_run};
