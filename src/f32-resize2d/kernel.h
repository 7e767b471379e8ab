// The contract of a resizing kernel. It is private to Kiln, and free to change.
#ifndef KILN_F32_RESIZE2D_KERNEL_H_
#define KILN_F32_RESIZE2D_KERNEL_H_

#include "../runtime/hints.h"

// Where an output lies along one axis: its two neighbours, in floats, and their weights.
typedef struct kiln_resize_place {
  size_t at[2];
  float weights[2];
} kiln_resize_place;

// Adjacent pixels of one line.
typedef struct kiln_f32_resize2d_job {
  size_t pixels, channels;
  int blends;  // If not, each is a copy of its first neighbour.
  const float* x;
  kiln_resize_place row;
  const kiln_resize_place* columns;
  float* y;
  // So many floats may be read from x on, and written from y on. Within those, a pixel's last
  // vector may run into the pixels after it.
  size_t x_room, y_room;
} kiln_f32_resize2d_job;

typedef void kiln_f32_resize2d_ukernel(const kiln_f32_resize2d_job* job);

typedef struct kiln_f32_resize2d_table {
  kiln_f32_resize2d_ukernel* run;
} kiln_f32_resize2d_table;

#endif  // KILN_F32_RESIZE2D_KERNEL_H_
