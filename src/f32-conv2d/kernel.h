// The contract of a 2-D convolution's kernel. It is private to Kiln, and free to change.
#ifndef KILN_F32_CONV2D_KERNEL_H_
#define KILN_F32_CONV2D_KERNEL_H_

#include "../window/kernel.h"

// y = clamp(old y + bias + sum).
typedef struct kiln_f32_conv2d_output {
  const float* bias;  // Not null.
  uint32_t flags;     // KILN_GEMM_ACCUMULATE and KILN_GEMM_CLAMP.
  float min, max;
} kiln_f32_conv2d_output;

typedef struct kiln_f32_depthwise_job {
  kiln_window_run run;
  const float* weights;  // The first tap's, one for each channel.
  size_t weights_row, weights_column;
  kiln_f32_conv2d_output output;
} kiln_f32_depthwise_job;

typedef void kiln_f32_conv2d_ukernel(const kiln_f32_depthwise_job* job);

// One tile of Winograd's F(2x2, 3x3). It has 16 terms and 16 products for each channel, `stride`
// apart. Pixels are row by row.
typedef struct kiln_f32_winograd_input {
  size_t channels;
  const float* pixels[16];
  float* terms;
  size_t stride;
} kiln_f32_winograd_input;

typedef struct kiln_f32_winograd_output {
  size_t channels;
  const float* products;
  size_t stride;
  float* pixels[4];
  kiln_f32_conv2d_output output;
} kiln_f32_winograd_output;

typedef struct kiln_f32_conv2d_tiling {
  // Copies each pixel's taps to y. A row's are adjacent there, and rows are `y_row` apart.
  void (*gather)(const kiln_window_run* run, size_t y_row);
  void (*spread)(const kiln_f32_winograd_input* tile);
  void (*collect)(const kiln_f32_winograd_output* tile);
} kiln_f32_conv2d_tiling;

#endif  // KILN_F32_CONV2D_KERNEL_H_
