// Runs a convolution whose arguments have been checked.
#ifndef KILN_F32_CONV1D_DRIVER_H_
#define KILN_F32_CONV1D_DRIVER_H_

#include "../conv/floats/options.h"
#include "layout.h"

typedef struct kiln_f32_conv1d_call {
  kiln_conv_choices choices;
  kiln_f32_conv1d_layout layout;
  const float* packed;  // From the bias on.
  float* ring;          // With its position and lap, unless the reach is 0.
  size_t position, lap;
} kiln_f32_conv1d_call;

// Whether this thread's vectors are those that the weights were packed for. With SVE, each thread
// may set its own length.
KILN_INLINE int kiln_f32_conv1d_suits_thread(const kiln_f32_conv1d_call* call) {
  const kiln_kernel* kernel = call->choices.kernel;
  return !kernel->scalable || kiln_f32_conv1d_table_of(kernel)->lanes() == call->layout.lanes;
}

// Leaves the ring's next position and lap in the call.
KILN_INTERNAL void kiln_f32_conv1d_run(kiln_f32_conv1d_call* call, size_t samples, const float* x,
                                       size_t ldx, float* y, size_t ldy);

#endif  // KILN_F32_CONV1D_DRIVER_H_
