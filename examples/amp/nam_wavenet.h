// Reads a WaveNet's config, in the older form or in that of format 0.7.
#ifndef KILN_EXAMPLES_AMP_NAM_WAVENET_H_
#define KILN_EXAMPLES_AMP_NAM_WAVENET_H_

#include "examples/amp/model.h"
#include "examples/amp/nam_node.h"

amp_model* nam_load_wavenet(node config, node weights);

#endif  // KILN_EXAMPLES_AMP_NAM_WAVENET_H_
