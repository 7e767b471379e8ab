// A transposed convolution is an ordinary one for each phase: the outputs that lie a stride apart,
// and so meet the same taps. No zeros are inserted. `method` computes them all.
#ifndef KILN_F32_CONV2D_TRANSPOSED_H_
#define KILN_F32_CONV2D_TRANSPOSED_H_

#include "layer.h"

// SIZE_MAX if that overflows.
KILN_INTERNAL size_t kiln_transposed_bytes(const kiln_conv2d_layer* layer,
                                           const kiln_conv2d_method* method);

KILN_INTERNAL void kiln_transposed_pack(const kiln_conv2d_layer* layer,
                                        const kiln_conv2d_method* method, const float* weights,
                                        float* to);

KILN_INTERNAL kiln_status kiln_transposed_run(const kiln_conv2d_layer* layer,
                                              const kiln_conv2d_method* method, size_t batch);

#endif  // KILN_F32_CONV2D_TRANSPOSED_H_
