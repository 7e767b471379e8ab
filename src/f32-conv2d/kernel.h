// The contract of a 2-D convolution's kernel. It is private to Kiln, and free to change.
#ifndef KILN_F32_CONV2D_KERNEL_H_
#define KILN_F32_CONV2D_KERNEL_H_

#include "../conv/window/kernel.h"
#include "../f32-gemm/kernel.h"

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

// As a depthwise job, but each tap has several inputs, and x points to the first of all channels.
typedef struct kiln_f32_groups_job {
  kiln_window_run run;
  const float* weights;
  size_t weights_row, weights_column;
  kiln_f32_conv2d_output output;
  const float* sources;  // For each channel, its first input, as the bits of an int32.
  size_t inputs, weights_input;
  int32_t last_start;  // From a later one, the vectors for a group's inputs would leave the pixel.
} kiln_f32_groups_job;

// A row of a product. Both are offsets: of its first term from the block's A, and from its C.
typedef struct kiln_f32_conv2d_pixel {
  size_t a, c;
} kiln_f32_conv2d_pixel;

#define KILN_F32_CONV2D_PACE_UNIT 1024

// As kiln_f32_gemm_block, but it reads windows where they lie in the image, and B is in panels.
typedef struct kiln_f32_conv2d_block {
  size_t m, n;    // n is whole vectors, of B and of the bias too.
  size_t ragged;  // Unless it is 0, the last of them has only so many columns in C.
  size_t k;
  const float *a, *b, *bias;
  size_t b_column_step;
  float* c;
  uint32_t flags;  // Only KILN_GEMM_ACCUMULATE is read.
  int clamps;
  float min, max;
  const kiln_f32_conv2d_pixel* pixels;
  // Each sum has `pieces` of k terms, and these many floats from one to the next.
  size_t pieces, a_piece, b_piece;
  // What to prefetch meanwhile: `pace` bytes for each KILN_F32_CONV2D_PACE_UNIT multiplications.
  const float* ahead;
  size_t pace;
} kiln_f32_conv2d_block;

// One tile of Winograd's F(2x2, 3x3). It has 16 terms and 16 products for each channel, `stride`
// apart. Pixels are row by row.
typedef struct kiln_f32_winograd_input {
  size_t channels;
  const void* pixels[16];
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

typedef struct kiln_f32_conv2d_table {
  kiln_f32_conv2d_ukernel* depthwise;
  kiln_f32_gemm_tiling (*tiling)(void);
  void (*multiply)(const kiln_f32_conv2d_block* block);
  // For three and five columns of taps, and strides of 1 and 2: a depthwise line. It has at least
  // four pixels, and does not accumulate, since its last patches overlap. Each pixel reads and
  // writes at least two vectors, even if that runs into later pixels. The run's x is the first
  // pixel's middle tap. That pixel's first `before` taps are missing, and the last one's `after`.
  void (*slide[2][2])(const kiln_f32_depthwise_job* job, size_t before, size_t after);
  // For vectors whose lanes' inputs are all one, lie within four, or within a vector. Any may be
  // null.
  void (*groups[3])(const kiln_f32_groups_job* job);
  void (*spread)(const kiln_f32_winograd_input* tile);
  void (*collect)(const kiln_f32_winograd_output* tile);
} kiln_f32_conv2d_table;

KILN_INLINE const kiln_f32_conv2d_table* kiln_f32_conv2d_table_of(const kiln_kernel* kernel) {
  return (const kiln_f32_conv2d_table*)kernel->private_table;
}

#endif  // KILN_F32_CONV2D_KERNEL_H_
