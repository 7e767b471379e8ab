#include "examples/vad/detector.h"

#include <kiln.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
  CONTEXT = 64,  // Samples before the frame, and also those reflected after it.
  WINDOW = 256,
  HOP = 128,
  WINDOWS = 4,
  BINS = 129,
  TAPS = 3,
  CONVOLUTIONS = 4,
  HIDDEN = 128
};

// A convolution as a matrix product. Activations are [time, channel], so the inputs of one output
// are adjacent. Taps that only ever meet the zero padding are left out.
typedef struct convolution {
  const char* name;
  size_t inputs, outputs, stride;
  size_t length;  // Of its output.
  size_t first_tap, taps;
} convolution;

static const convolution CONVOLUTION[CONVOLUTIONS] = {{"conv1", BINS, 128, 1, 4, 0, 3},
                                                      {"conv2", 128, 64, 2, 2, 0, 3},
                                                      {"conv3", 64, 64, 2, 1, 1, 2},
                                                      {"conv4", 64, HIDDEN, 1, 1, 1, 1}};

struct vad_detector {
  void* fourier;
  void* weights[CONVOLUTIONS];
  float* bias[CONVOLUTIONS];
  void* lstm;
  float* final_weights;
  float* final_bias;
  float context[CONTEXT];
  float h[HIDDEN], c[HIDDEN];
};

// Returns `memory`, or null after freeing it if `status` is a failure.
static void* checked(void* memory, kiln_status status) {
  if (status == KILN_OK) return memory;
  fprintf(stderr, "vad: %s\n", kiln_status_string(status));
  free(memory);
  return NULL;
}

static void* pack_rows(size_t rows, size_t depth, const float* weights) {
  const kiln_f32_gemm_options options = {.flags = KILN_GEMM_TRANSPOSE_B};
  size_t size = 0;
  kiln_f32_gemm_packed_size(rows, depth, &options, &size);
  void* packed = malloc(size);
  if (packed == NULL) return checked(NULL, KILN_ERROR_OUT_OF_MEMORY);
  return checked(packed, kiln_f32_gemm_pack(rows, depth, weights, depth, packed, size, &options));
}

static void* load_fourier(vad_read_tensor read, void* source) {
  float* filters = read(source, "stft_conv.weight", (size_t[]){2 * BINS, 1, WINDOW, 0});
  void* packed = filters != NULL ? pack_rows(2 * BINS, WINDOW, filters) : NULL;
  free(filters);
  return packed;
}

static void* load_convolution(vad_read_tensor read, void* source, const convolution* layer) {
  char name[32];
  snprintf(name, sizeof(name), "%s.weight", layer->name);
  float* weights = read(source, name, (size_t[]){layer->outputs, layer->inputs, TAPS, 0});
  if (weights == NULL) return NULL;
  // From [output, input, tap] to [output, tap, input], in place.
  const size_t depth = layer->taps * layer->inputs;
  for (size_t output = 0; output < layer->outputs; output++) {
    float row[TAPS * BINS];
    for (size_t i = 0; i < depth; i++) {
      const size_t tap = layer->first_tap + i / layer->inputs;
      row[i] = weights[(output * layer->inputs + i % layer->inputs) * TAPS + tap];
    }
    memcpy(weights + output * depth, row, depth * sizeof(float));
  }
  void* packed = pack_rows(layer->outputs, depth, weights);
  free(weights);
  return packed;
}

static void* load_lstm(vad_read_tensor read, void* source) {
  const char* const names[] = {"lstm_cell.weight_ih", "lstm_cell.weight_hh", "lstm_cell.bias_ih",
                               "lstm_cell.bias_hh"};
  float* tensors[4] = {NULL};
  for (int i = 0; i < 4 && (i == 0 || tensors[i - 1] != NULL); i++) {
    tensors[i] = read(source, names[i], (size_t[]){4 * HIDDEN, i < 2 ? HIDDEN : 0, 0});
  }
  void* layer = NULL;
  if (tensors[3] != NULL) {
    const kiln_f32_rnn_weights weights = {.input = tensors[0],
                                          .recurrent = tensors[1],
                                          .bias = tensors[2],
                                          .recurrent_bias = tensors[3]};
    size_t size = 0;
    kiln_f32_lstm_layer_size(HIDDEN, HIDDEN, NULL, &size);
    layer = malloc(size);
    layer = checked(layer, layer == NULL ? KILN_ERROR_OUT_OF_MEMORY
                                         : kiln_f32_lstm_layer_pack(HIDDEN, HIDDEN, &weights, layer,
                                                                    size, NULL));
  }
  for (int i = 0; i < 4; i++) free(tensors[i]);
  return layer;
}

static int load(vad_detector* detector, vad_read_tensor read, void* source) {
  detector->fourier = load_fourier(read, source);
  if (detector->fourier == NULL) return 0;
  for (int i = 0; i < CONVOLUTIONS; i++) {
    detector->weights[i] = load_convolution(read, source, &CONVOLUTION[i]);
    if (detector->weights[i] == NULL) return 0;
    char name[32];
    snprintf(name, sizeof(name), "%s.bias", CONVOLUTION[i].name);
    detector->bias[i] = read(source, name, (size_t[]){CONVOLUTION[i].outputs, 0});
    if (detector->bias[i] == NULL) return 0;
  }
  detector->lstm = load_lstm(read, source);
  if (detector->lstm == NULL) return 0;
  detector->final_weights = read(source, "final_conv.weight", (size_t[]){1, HIDDEN, 1, 0});
  if (detector->final_weights == NULL) return 0;
  detector->final_bias = read(source, "final_conv.bias", (size_t[]){1, 0});
  return detector->final_bias != NULL;
}

vad_detector* vad_create(vad_read_tensor read, void* source) {
  vad_detector* detector = calloc(1, sizeof(*detector));
  if (detector == NULL) return checked(NULL, KILN_ERROR_OUT_OF_MEMORY);
  if (load(detector, read, source)) return detector;
  vad_destroy(detector);
  return NULL;
}

void vad_destroy(vad_detector* detector) {
  if (detector == NULL) return;
  for (int i = 0; i < CONVOLUTIONS; i++) {
    free(detector->weights[i]);
    free(detector->bias[i]);
  }
  free(detector->fourier);
  free(detector->lstm);
  free(detector->final_weights);
  free(detector->final_bias);
  free(detector);
}

// The magnitudes of four overlapping windows: [WINDOWS, BINS].
static void spectrum(vad_detector* detector, const float* samples, float* magnitudes) {
  float padded[CONTEXT + VAD_FRAME + CONTEXT];
  memcpy(padded, detector->context, sizeof(detector->context));
  memcpy(padded + CONTEXT, samples, VAD_FRAME * sizeof(float));
  for (int i = 0; i < CONTEXT; i++) padded[CONTEXT + VAD_FRAME + i] = samples[VAD_FRAME - 2 - i];
  memcpy(detector->context, samples + VAD_FRAME - CONTEXT, sizeof(detector->context));

  float windows[WINDOWS][WINDOW];
  float parts[WINDOWS][2 * BINS];
  for (int w = 0; w < WINDOWS; w++) memcpy(windows[w], padded + w * HOP, sizeof(windows[w]));
  kiln_f32_gemm_packed(WINDOWS, 2 * BINS, WINDOW, windows[0], WINDOW, detector->fourier, parts[0],
                       2 * BINS, NULL);
  for (int w = 0; w < WINDOWS; w++) {
    kiln_f32_vmul(2 * BINS, parts[w], parts[w], parts[w]);
    for (int bin = 0; bin < BINS; bin++) {
      magnitudes[w * BINS + bin] = sqrtf(parts[w][bin] + parts[w][BINS + bin]);
    }
  }
}

// Replaces `activations`, which has `length` rows, with the convolution's output after relu.
static void convolve(const vad_detector* detector, int index, size_t length, float* activations) {
  const convolution* layer = &CONVOLUTION[index];
  const size_t row_bytes = layer->inputs * sizeof(float);
  float patches[WINDOWS * TAPS * BINS];
  float* to = patches;
  for (size_t t = 0; t < layer->length; t++) {
    for (size_t tap = layer->first_tap; tap < layer->first_tap + layer->taps; tap++) {
      const size_t padded_row = t * layer->stride + tap;
      if (padded_row >= 1 && padded_row <= length) {
        memcpy(to, activations + (padded_row - 1) * layer->inputs, row_bytes);
      } else {
        memset(to, 0, row_bytes);
      }
      to += layer->inputs;
    }
  }
  const size_t depth = layer->taps * layer->inputs;
  const kiln_f32_gemm_options relu = {
      .flags = KILN_GEMM_CLAMP, .min = 0, .max = INFINITY, .bias = detector->bias[index]};
  kiln_f32_gemm_packed(layer->length, layer->outputs, depth, patches, depth,
                       detector->weights[index], activations, layer->outputs, &relu);
}

float vad_process(vad_detector* detector, const float* samples) {
  float activations[WINDOWS * BINS];
  spectrum(detector, samples, activations);
  for (int i = 0; i < CONVOLUTIONS; i++) {
    convolve(detector, i, i == 0 ? WINDOWS : CONVOLUTION[i - 1].length, activations);
  }
  kiln_f32_lstm_layer_step(detector->lstm, 1, activations, detector->h, detector->c, NULL);

  kiln_f32_vrelu(HIDDEN, detector->h, activations);
  const kiln_f32_gemm_options options = {.bias = detector->final_bias};
  float probability = 0;
  kiln_f32_gemm(1, 1, HIDDEN, activations, HIDDEN, detector->final_weights, 1, &probability, 1,
                &options);
  kiln_f32_vsigmoid(1, &probability, &probability);
  return probability;
}
