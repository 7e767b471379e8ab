// The contract of a pooling kernel. It is private to Kiln, and free to change.
#ifndef KILN_F32_POOL2D_KERNEL_H_
#define KILN_F32_POOL2D_KERNEL_H_

#include "../window/kernel.h"

typedef struct kiln_f32_pool2d_job {
  kiln_window_run run;
  float divisor;  // Of each window's sum. 0 asks for its maximum instead.
} kiln_f32_pool2d_job;

typedef void kiln_f32_pool2d_ukernel(const kiln_f32_pool2d_job* job);

// The lanes in a vector.
typedef size_t kiln_f32_pool2d_tiling;

#endif  // KILN_F32_POOL2D_KERNEL_H_
