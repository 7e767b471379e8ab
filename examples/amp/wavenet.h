// NAM's WaveNet: arrays of dilated convolutions with tanh, each with a head.
#ifndef KILN_EXAMPLES_AMP_WAVENET_H_
#define KILN_EXAMPLES_AMP_WAVENET_H_

#include "examples/amp/model.h"

// An array takes the channels of the one before, and its head has the channels of the one after.
// The first takes the audio, and the last head gives it.
typedef struct wavenet_array_config {
  size_t channels, kernel;
  size_t layers;
  size_t* dilations;  // One for each layer.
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
