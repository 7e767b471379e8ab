// The contract of a pooling kernel. It is private to Kiln, and free to change.
#ifndef KILN_F32_POOL2D_KERNEL_H_
#define KILN_F32_POOL2D_KERNEL_H_

#include "../conv/window/kernel.h"

// A mean within 1e-6 has room for 16 roundings. Plain sums of rows take one for each of the
// window's rows and columns. A longer window is cut into lines, and takes 4 more than a line has
// terms.
#define KILN_F32_POOL2D_SHORT 16
#define KILN_F32_POOL2D_LINE 12

typedef struct kiln_f32_pool2d_job {
  kiln_window_run run;
  float divisor;             // Of each window's sum. 0 asks for its maximum instead.
  int* may_have_overflowed;  // Set if any mean is not finite, and perhaps otherwise.
} kiln_f32_pool2d_job;

typedef void kiln_f32_pool2d_ukernel(const kiln_f32_pool2d_job* job);

typedef struct kiln_f32_pool2d_table {
  kiln_f32_pool2d_ukernel* run;
} kiln_f32_pool2d_table;

KILN_INLINE const kiln_f32_pool2d_table* kiln_f32_pool2d_table_of(const kiln_kernel* kernel) {
  return (const kiln_f32_pool2d_table*)kernel->private_table;
}

#endif  // KILN_F32_POOL2D_KERNEL_H_
