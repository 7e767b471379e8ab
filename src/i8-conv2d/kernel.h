// The contract of an 8-bit convolution's kernel. It is private to Kiln, and free to change.
//
// Kernels first stage x: they copy it, with its padding, into the operands of their dot product.
// So no sum has a special case. Staging reads and writes whole panels of bytes.
#ifndef KILN_I8_CONV2D_KERNEL_H_
#define KILN_I8_CONV2D_KERNEL_H_

#include "../conv/bytes/kernel.h"

// The most taps that share a lane of a depthwise sum.
#define KILN_I8_MOST_TAPS 4
// A depthwise patch. It may read the entries of so many pixels, even in a shorter line.
#define KILN_I8_DEPTHWISE_PIXELS 4

typedef struct kiln_i8_conv2d_tiling {
  size_t rows, width;  // The main patch, which is one panel wide.
  // Term i of column j is byte (i / group * width + j) * group + i % group of its panel.
  size_t group;
  size_t depth_unit;     // k is a multiple of it.
  size_t operand_bytes;  // Of a staged value: 1 or 2.
  int is_signed;         // Whether staged values are.
  int pairs_rows;        // Whether pairs of rows of A are interleaved, 8 bytes at a time.
  size_t taps;           // That share a lane of a depthwise sum: 1, 2 or 4.
} kiln_i8_conv2d_tiling;

// Bytes of a window that are adjacent in x. In the padding, `from` has only one panel of them, and
// both steps are 0.
typedef struct kiln_i8_segment {
  const int8_t* from;
  size_t bytes;
  size_t pixel_step, panel_step;
} kiln_i8_segment;

// Stages a row of A for each pixel: its segments, one after another.
typedef struct kiln_i8_gather_job {
  size_t pixels, count;
  const kiln_i8_segment* segments;
  const int8_t* x_end;
  int32_t flip;
  void* a;  // It has room for a panel more.
} kiln_i8_gather_job;

// y = bytes of (bias + A B - weight_zero * the sum of A's row).
typedef struct kiln_i8_conv2d_block {
  size_t m, n, k;
  const void* a;
  const int8_t* b;
  int32_t weight_zero;
  int32_t* row_terms;  // Scratch for m words.
  int8_t* y;
  size_t ldy;
  kiln_i8_output output;
} kiln_i8_conv2d_block;

typedef void kiln_i8_conv2d_ukernel(const kiln_i8_conv2d_block* block);

// A depthwise layer stages each line of x as entries. An entry has, for each channel of a panel,
// the taps that share its lane. These entries have the same taps in the padding.
typedef struct kiln_i8_entries {
  size_t count;
  size_t first[KILN_I8_MOST_TAPS];  // Each tap's place in the line, or SIZE_MAX in the padding.
} kiln_i8_entries;

typedef struct kiln_i8_line_job {
  size_t panels, count;
  const kiln_i8_entries* entries;
  const int8_t* line;  // Null if it all lies in the padding.
  size_t step;         // From one entry to the next.
  const int8_t* padding;
  int32_t flip;
  int8_t* staged;
  size_t panel_bytes;
} kiln_i8_line_job;

typedef struct kiln_i8_depthwise_job {
  size_t pixels, channels, terms;
  const int8_t* staged;
  size_t panel_bytes;
  const size_t* offsets;  // For each term, of the first pixel's entry. The others' follow.
  const int8_t* weights;  // For each panel, an entry for each term.
  int8_t* y;
  size_t ldy;
  kiln_i8_output output;
} kiln_i8_depthwise_job;

// A tile of Winograd's F(2x2, 3x3). `rows` and `columns` of its outputs lie in the image.
typedef struct kiln_i8_winograd_tile {
  const void* pixels[16];
  int8_t* y;
  size_t rows, columns;
} kiln_i8_winograd_tile;

// Some tiles' outputs, from the same weights as a block's. The inputs are whole panels.
typedef struct kiln_i8_winograd_job {
  size_t count, inputs, outputs;
  const kiln_i8_winograd_tile* tiles;
  int32_t flip;
  const int8_t* b;
  int32_t weight_zero;
  size_t y_pixel, y_line;
  kiln_i8_output output;
  // Scratch: 16 times [count, inputs], 4 panels of weights, and 16 times [count, a panel].
  int16_t *terms, *weights;
  int32_t* products;
  size_t terms_stride, weights_stride, products_stride;
} kiln_i8_winograd_job;

typedef struct kiln_i8_conv2d_table {
  kiln_i8_conv2d_ukernel* multiply;
  kiln_i8_conv2d_tiling tiling;
  void (*gather)(const kiln_i8_gather_job* job);
  void (*stage_line)(const kiln_i8_line_job* job);
  void (*depthwise)(const kiln_i8_depthwise_job* job);
  void (*winograd)(const kiln_i8_winograd_job* job);  // Null unless operands have 16 bits.
} kiln_i8_conv2d_table;

#endif  // KILN_I8_CONV2D_KERNEL_H_
