// NAM's LSTM: a stack of layers on one input, and a dense head.
#ifndef KILN_EXAMPLES_AMP_LSTM_H_
#define KILN_EXAMPLES_AMP_LSTM_H_

#include "examples/amp/model.h"

typedef struct lstm_config {
  size_t layers, hidden;
} lstm_config;

// A double, which no config can overflow.
double lstm_weight_count(const lstm_config* config);

// `weights` is in the order of a .nam file, and is not needed afterward.
amp_model* lstm_create(const lstm_config* config, const float* weights, size_t sample_rate);

#endif  // KILN_EXAMPLES_AMP_LSTM_H_
