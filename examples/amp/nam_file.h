// Reads a model of Neural Amp Modeler, with cJSON.
#ifndef KILN_EXAMPLES_AMP_NAM_FILE_H_
#define KILN_EXAMPLES_AMP_NAM_FILE_H_

#include "examples/amp/model.h"

// Fails on whatever it does not know, since a guess would sound wrong with no sign of why. `size`,
// from 0 to 1, chooses among a container's models. A sample rate of 0 means that it is unknown.
amp_model* nam_load(const char* path, double size, size_t* sample_rate);

#endif  // KILN_EXAMPLES_AMP_NAM_FILE_H_
