// The contract of an 8-bit pooling kernel. It is private to Kiln, and free to change.
#ifndef KILN_I8_POOL2D_KERNEL_H_
#define KILN_I8_POOL2D_KERNEL_H_

#include "../conv/bytes/kernel.h"
#include "../conv/window/kernel.h"

typedef struct kiln_i8_pool2d_job {
  kiln_window_run run;
  const int8_t* x_end;
  int32_t flip;  // It makes x unsigned.
  // For each window's sum, with one panel of terms for all channels. Null asks for its maximum.
  const kiln_i8_output* output;
} kiln_i8_pool2d_job;

typedef void kiln_i8_pool2d_ukernel(const kiln_i8_pool2d_job* job);

typedef struct kiln_i8_pool2d_table {
  kiln_i8_pool2d_ukernel* run;
  size_t width;  // Of a panel.
} kiln_i8_pool2d_table;

#endif  // KILN_I8_POOL2D_KERNEL_H_
