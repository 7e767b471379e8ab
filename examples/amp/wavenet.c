// Every signal is [channel, time], with dense rows. A matrix is a convolution of one tap.
#include "examples/amp/wavenet.h"

#include <string.h>

#include "examples/amp/fail.h"

typedef struct convolution {
  kiln_conv1d_shape shape;
  void* packed;
  void* history;  // Null with one tap.
  size_t history_size;
} convolution;

typedef struct wavenet_layer {
  convolution dilated, residual;
  kiln_conv_options activation;
} wavenet_layer;

typedef struct wavenet_array {
  size_t channels, count;
  convolution input, head;
  wavenet_layer* layers;
  float* x;  // The audio follows its channels.
  float* z;
  float* sum;  // Of the head before, and of every z. In the first array, there is no head before.
} wavenet_array;

typedef struct wavenet {
  amp_model model;
  size_t count;
  wavenet_array* arrays;
  float scale;
} wavenet;

static void convolve(const convolution* conv, size_t samples, const float* x, float* y,
                     const kiln_conv_options* options) {
  check(kiln_f32_conv1d(samples, x, samples, conv->packed, conv->history, y, samples, options));
}

static void process(amp_model* model, size_t samples, const float* in, float* out) {
  static const kiln_conv_options add = {.flags = KILN_GEMM_ACCUMULATE};
  const wavenet* net = (const wavenet*)model;
  for (size_t a = 0; a < net->count; a++) {
    const wavenet_array* array = &net->arrays[a];
    const int is_last = a + 1 == net->count;
    convolve(&array->input, samples, a == 0 ? in : array[-1].x, array->x, NULL);
    memcpy(array->x + array->channels * samples, in, samples * sizeof(float));
    for (size_t i = 0; i < array->count; i++) {
      const wavenet_layer* layer = &array->layers[i];
      const int starts_sum = a == 0 && i == 0;
      float* z = starts_sum ? array->sum : array->z;
      convolve(&layer->dilated, samples, array->x, z, &layer->activation);
      if (!starts_sum) kiln_f32_vadd(array->channels * samples, array->sum, z, array->sum);
      if (is_last && i + 1 == array->count) break;  // Nothing reads the last x.
      convolve(&layer->residual, samples, z, array->x, &add);
    }
    convolve(&array->head, samples, array->sum, is_last ? out : array[1].sum, NULL);
  }
  kiln_f32_vscal(samples, out, net->scale, out);
}

static void forget(const convolution* conv) {
  if (conv->history == NULL) return;
  check(kiln_f32_conv1d_history_reset(&conv->shape, conv->history, conv->history_size, NULL));
}

static void reset(amp_model* model) {
  const wavenet* net = (const wavenet*)model;
  for (size_t a = 0; a < net->count; a++) {
    for (size_t i = 0; i < net->arrays[a].count; i++) forget(&net->arrays[a].layers[i].dilated);
    forget(&net->arrays[a].head);
  }
}

static convolution pack(amp_model* model, kiln_conv1d_shape shape, const float* taps,
                        const float* bias) {
  convolution conv = {.shape = shape};
  size_t size = 0;
  check(kiln_f32_conv1d_packed_size(&shape, NULL, &size));
  conv.packed = amp_allocate(model, size, 1);
  check(kiln_f32_conv1d_pack(&shape, taps, bias, conv.packed, size, NULL));
  if (shape.kernel > 1) {
    check(kiln_f32_conv1d_history_size(&shape, NULL, &conv.history_size));
    conv.history = amp_allocate(model, conv.history_size, 1);
    model->settling_samples += (shape.kernel - 1) * shape.dilation;
  }
  return conv;
}

static convolution load(amp_model* model, size_t inputs, size_t outputs, size_t kernel,
                        int has_bias, const float** weights) {
  const kiln_conv1d_shape shape = {
      .in_channels = inputs, .out_channels = outputs, .kernel = kernel, .dilation = 1};
  const float* taps = amp_take(weights, outputs * inputs * kernel);
  return pack(model, shape, taps, has_bias ? amp_take(weights, outputs) : NULL);
}

// The audio is one more input, whose newest tap is the mix-in. That saves a pass over z.
static convolution load_dilated(amp_model* model, size_t channels, size_t kernel, size_t dilation,
                                const float** weights) {
  const kiln_conv1d_shape shape = {.in_channels = channels + 1,
                                   .out_channels = channels,
                                   .kernel = kernel,
                                   .dilation = dilation};
  const size_t own = channels * kernel, row = own + kernel;
  float* taps = allocate(channels, row * sizeof(float));
  for (size_t i = 0; i < channels; i++)
    memcpy(taps + i * row, amp_take(weights, own), own * sizeof(float));
  const float* bias = amp_take(weights, channels);
  for (size_t i = 0; i < channels; i++) taps[i * row + row - 1] = *amp_take(weights, 1);
  const convolution conv = pack(model, shape, taps, bias);
  free(taps);
  return conv;
}

static size_t inputs_of(const wavenet_config* config, size_t a) {
  return a == 0 ? 1 : config->arrays[a - 1].channels;
}

static size_t head_size_of(const wavenet_config* config, size_t a) {
  return a + 1 == config->count ? 1 : config->arrays[a + 1].channels;
}

static wavenet_array load_array(amp_model* model, const wavenet_config* config, size_t a,
                                const float** weights) {
  const wavenet_array_config* own = &config->arrays[a];
  const size_t channels = own->channels;
  wavenet_array array = {.channels = channels, .count = own->count};
  array.input = load(model, inputs_of(config, a), channels, 1, 0, weights);
  array.layers = amp_allocate(model, own->count, sizeof(wavenet_layer));
  for (size_t i = 0; i < own->count; i++) {
    const wavenet_layer_config* layer = &own->layers[i];
    array.layers[i].dilated =
        load_dilated(model, channels, layer->kernel, layer->dilation, weights);
    array.layers[i].residual = load(model, channels, channels, 1, 1, weights);
    array.layers[i].activation =
        (kiln_conv_options){.activation = layer->activation, .slope = layer->slope};
  }
  array.head =
      load(model, channels, head_size_of(config, a), own->head_kernel, own->has_head_bias, weights);
  array.x = amp_allocate(model, (channels + 1) * AMP_BLOCK, sizeof(float));
  array.z = amp_allocate(model, channels * AMP_BLOCK, sizeof(float));
  array.sum = amp_allocate(model, channels * AMP_BLOCK, sizeof(float));
  return array;
}

double wavenet_weight_count(const wavenet_config* config) {
  double count = 1;  // The scale.
  for (size_t a = 0; a < config->count; a++) {
    const wavenet_array_config* own = &config->arrays[a];
    const double channels = (double)own->channels;
    count += channels * (double)inputs_of(config, a);
    for (size_t i = 0; i < own->count; i++)
      count += channels * (channels * ((double)own->layers[i].kernel + 1) + 3);
    count += (double)head_size_of(config, a) *
             (channels * (double)own->head_kernel + own->has_head_bias);
  }
  return count;
}

amp_model* wavenet_create(const wavenet_config* config, const float* weights) {
  wavenet* net = allocate(1, sizeof(wavenet));
  amp_model* model = &net->model;
  *model = (amp_model){.process = process, .reset = reset};
  net->count = config->count;
  net->arrays = amp_allocate(model, config->count, sizeof(wavenet_array));
  for (size_t a = 0; a < config->count; a++)
    net->arrays[a] = load_array(model, config, a, &weights);
  net->scale = *weights;
  return model;
}
