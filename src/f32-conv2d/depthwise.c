// Each output channel has one input channel. The weights are [tap, channel].

#include "layer.h"

static size_t kiln_depthwise_bytes(const kiln_conv2d_layer* layer) {
  return layer->taps * layer->groups * sizeof(float);
}

static void kiln_depthwise_pack(const kiln_conv2d_layer* layer, const float* weights, float* to) {
  for (size_t channel = 0; channel < layer->groups; channel++) {
    for (size_t tap = 0; tap < layer->taps; tap++) to[tap * layer->groups + channel] = *weights++;
  }
}

// Runs some pixels (m) and channels (n) of a job.
static void kiln_depthwise_part(kiln_f32_conv2d_ukernel* kernel, kiln_f32_depthwise_job job,
                                size_t m0, size_t m, size_t n0, size_t n) {
  if (m == 0 || n == 0) return;
  job.run.pixels = m;
  job.run.channels = n;
  job.run.x += m0 * job.run.x_pixel + n0;
  job.run.y += m0 * job.run.y_pixel + n0;
  job.weights += n0;
  job.output.bias += n0;
  kernel(&job);
}

static void kiln_depthwise_cover(const kiln_conv2d_layer* layer, const kiln_f32_depthwise_job* job,
                                 const kiln_gemm_box* box) {
  kiln_f32_conv2d_ukernel* general = (kiln_f32_conv2d_ukernel*)layer->kernel->function;
  const kiln_window_run* run = &job->run;
  const int skips = run->x_pixel == 2 * run->x_column;
  const int slides = run->columns == 3 && (skips || run->x_pixel == run->x_column);
  const size_t m = slides ? run->pixels - run->pixels % 4 : 0;
  const size_t n = box->n & (0 - 2 * layer->tiling.tile.lanes);
  kiln_depthwise_part(layer->tiling.slide[skips], *job, 0, m, box->n0, n);
  kiln_depthwise_part(general, *job, 0, m, box->n0 + n, box->n - n);
  kiln_depthwise_part(general, *job, m, run->pixels - m, box->n0, box->n);
}

static void kiln_depthwise_box(const void* argument, const kiln_gemm_box* box, char* scratch) {
  const kiln_conv2d_layer* layer = (const kiln_conv2d_layer*)argument;
  const size_t channels = layer->groups, row = layer->window.across.kernel * channels;
  (void)scratch;
  for (size_t pixel = box->m0; pixel < box->m0 + box->m;) {
    const kiln_window_place place = kiln_window_at(&layer->window, pixel, box->m0 + box->m);
    const size_t first = place.first_row * row + place.first_column * channels;
    const kiln_f32_depthwise_job job = {place.run, layer->weights + first, row, channels,
                                        layer->output};
    kiln_depthwise_cover(layer, &job, box);
    pixel += job.run.pixels;
  }
  if ((layer->output.flags & KILN_GEMM_CLAMP) != 0) return;
  kiln_conv2d_activate(layer, box->m, box->n, layer->window.y + box->m0 * channels + box->n0);
}

static kiln_status kiln_depthwise_run(const kiln_conv2d_layer* layer) {
  kiln_window_each_box(&layer->window, layer->options->parallel, kiln_depthwise_box, layer);
  return KILN_OK;
}

const kiln_conv2d_method* kiln_conv2d_depthwise(void) {
  static const kiln_conv2d_method method = {kiln_depthwise_bytes, kiln_depthwise_pack,
                                            kiln_depthwise_run};
  return &method;
}
