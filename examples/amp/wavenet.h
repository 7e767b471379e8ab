// NAM's WaveNet: arrays of dilated convolutions, each with a head.
#ifndef KILN_EXAMPLES_AMP_WAVENET_H_
#define KILN_EXAMPLES_AMP_WAVENET_H_

#include "examples/amp/model.h"

typedef struct wavenet_layer_config {
  size_t kernel, dilation;
  kiln_activation activation;
  float slope;  // Of a leaky ReLU.
} wavenet_layer_config;

// An array takes the channels of the one before, and its head has the channels of the one after.
// The first takes the audio, and the last head gives it.
typedef struct wavenet_array_config {
  size_t channels, count;
  wavenet_layer_config* layers;
  size_t head_kernel;
  int has_head_bias;
} wavenet_array_config;

typedef struct wavenet_config {
  size_t count;
  wavenet_array_config* arrays;
} wavenet_config;

// A double, which no config can overflow.
double wavenet_weight_count(const wavenet_config* config);

// `weights` is in the order of a .nam file. Neither argument is needed afterward.
amp_model* wavenet_create(const wavenet_config* config, const float* weights);

#endif  // KILN_EXAMPLES_AMP_WAVENET_H_
