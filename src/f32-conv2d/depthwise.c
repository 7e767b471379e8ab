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

static void kiln_depthwise_box(const void* argument, const kiln_gemm_box* box, char* scratch) {
  const kiln_conv2d_layer* layer = (const kiln_conv2d_layer*)argument;
  const size_t channels = layer->groups, row = layer->window.across.kernel * channels;
  (void)scratch;
  for (size_t pixel = box->m0; pixel < box->m0 + box->m;) {
    const kiln_window_place place = kiln_window_at(&layer->window, pixel, box->m0 + box->m);
    const size_t first = place.first_row * row + place.first_column * channels + box->n0;
    kiln_f32_depthwise_job job = {place.run, layer->weights + first, row, channels, layer->output};
    job.run.channels = box->n;
    job.run.x += box->n0;
    job.run.y += box->n0;
    job.output.bias += box->n0;
    ((kiln_f32_conv2d_ukernel*)layer->kernel->function)(&job);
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
