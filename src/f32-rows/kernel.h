// The contract of a kernel on short rows. It is private to Kiln, and free to change.
#ifndef KILN_F32_ROWS_KERNEL_H_
#define KILN_F32_ROWS_KERNEL_H_

#include "../runtime/hints.h"

#define KILN_F32_LONGEST_SHORT_ROW 64

// m is a multiple of the lanes, and n is from 1 to the longest.
typedef struct kiln_f32_rows_job {
  size_t m, n;
  const float* x;
  size_t ldx;
  float* y;  // For the softmax.
  size_t ldy;
  size_t* indices;                                // For the argmax.
  size_t (*argmax_of)(size_t n, const float* x);  // It takes the rows near a NaN.
} kiln_f32_rows_job;

typedef void kiln_f32_rows_ukernel(const kiln_f32_rows_job* job);

typedef struct kiln_f32_rows_table {
  kiln_f32_rows_ukernel *softmax, *argmax;
  size_t lanes;
} kiln_f32_rows_table;

#endif  // KILN_F32_ROWS_KERNEL_H_
