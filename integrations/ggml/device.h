// Kiln joins the host's CPU device, and is no device of its own: a second one would split each
// graph in hundreds of pieces, and its threads would fight the host's.
#ifndef GGML_KILN_DEVICE_H_
#define GGML_KILN_DEVICE_H_

#include "host.h"

// False if GGML_KILN is 0. A program may also set that for some of its models and contexts, while
// it makes them.
bool ggml_kiln_is_wanted(void);

// From now on, the device offers Kiln's buffers for weights, and its back ends run Kiln's nodes.
void ggml_kiln_join(ggml_backend_dev_t cpu);

#endif  // GGML_KILN_DEVICE_H_
