// What the kernels of 2-D convolution and pooling take. It is private to Kiln, and free to change.
#ifndef KILN_WINDOW_KERNEL_H_
#define KILN_WINDOW_KERNEL_H_

#include "../../runtime/hints.h"

// Kernels may read so many elements past a pixel's channels, in weights and where x has room.
#define KILN_WINDOW_OVERRUN ((size_t)32)

// Adjacent output pixels whose windows have the same taps inside the image. Taps in the padding are
// left out, so there may be none.
typedef struct kiln_window_run {
  size_t pixels, channels;
  size_t rows, columns;             // Of taps.
  const void* x;                    // The first pixel's first tap.
  size_t x_pixel, x_row, x_column;  // Steps count elements.
  void* y;
  size_t y_pixel;
  size_t roomy;  // So many of the first pixels have that room.
} kiln_window_run;

#endif  // KILN_WINDOW_KERNEL_H_
