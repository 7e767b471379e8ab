// A checked 2-D convolution, and the three methods that compute one.
#ifndef KILN_F32_CONV2D_LAYER_H_
#define KILN_F32_CONV2D_LAYER_H_

#include "../conv/floats/options.h"
#include "../conv/window/window.h"
#include "../f32-gemm/panels.h"
#include "../gemm/blocking.h"
#include "kernel.h"

typedef struct kiln_conv2d_layer {
  kiln_window window;
  const kiln_conv_options* options;
  const kiln_kernel* kernel;
  const kiln_f32_conv2d_table* table;
  kiln_f32_gemm_tiling tiling;
  const float* weights;
  kiln_f32_conv2d_output output;
  kiln_epilogue epilogue;  // Not needed after a kernel that took a ReLU or a clamp from `output`.
} kiln_conv2d_layer;

// The caller's weights. Steps count floats, and wrap if they go backward.
typedef struct kiln_conv2d_weights {
  const float* data;
  size_t first, group, output, input, row, column;
} kiln_conv2d_weights;

// `output` and `input` count within the group.
KILN_INLINE float kiln_conv2d_weight(const kiln_conv2d_weights* weights, size_t group,
                                     size_t output, size_t input, size_t row, size_t column) {
  return weights->data[weights->first + group * weights->group + output * weights->output +
                       input * weights->input + row * weights->row + column * weights->column];
}

typedef struct kiln_conv2d_method {
  // Of the packed weights. SIZE_MAX if that overflows.
  size_t (*bytes)(const kiln_conv2d_layer* layer);
  // `to` starts as zeros.
  void (*pack)(const kiln_conv2d_layer* layer, const kiln_conv2d_weights* weights, float* to);
  // There is at least one pixel.
  kiln_status (*run)(const kiln_conv2d_layer* layer);
} kiln_conv2d_method;

KILN_INTERNAL extern const kiln_conv2d_method kiln_conv2d_by_products, kiln_conv2d_depthwise,
    kiln_conv2d_by_lanes, kiln_conv2d_winograd;

KILN_INTERNAL int kiln_conv2d_suits_lanes(const kiln_conv2d_layer* layer);
KILN_INTERNAL int kiln_conv2d_suits_winograd(const kiln_conv2d_layer* layer);

// Bounds on one task's scratch, which never shrink as the layer grows.
KILN_INTERNAL size_t kiln_conv2d_products_scratch(void);
KILN_INTERNAL size_t kiln_conv2d_winograd_scratch(const kiln_conv2d_layer* layer);

// Applies the epilogue to a box of pixels and channels, unless the kernel has.
KILN_INTERNAL void kiln_conv2d_activate(const kiln_conv2d_layer* layer, const kiln_box* box);

// The panels of a product with k terms for each of a group's outputs.
KILN_INLINE kiln_f32_panels kiln_conv2d_layout(const kiln_conv2d_layer* layer, size_t k) {
  const kiln_f32_panels layout = {NULL, layer->window.group_outputs, k, layer->tiling.lanes,
                                  kiln_f32_panels_step(k)};
  return layout;
}

// Where packed panels keep B[i, j].
KILN_INLINE size_t kiln_conv2d_panel_index(const kiln_f32_panels* layout, size_t i, size_t j) {
  const size_t lane = j & (layout->lanes - 1);
  return (j - lane) * layout->column_step + i * layout->lanes + lane;
}

// A block of `n` columns, in one piece, which prefetches nothing. The rest is left zero.
KILN_INLINE kiln_f32_conv2d_block kiln_conv2d_block(const kiln_f32_panels* layout, size_t n) {
  const size_t ragged = n & (layout->lanes - 1);
  const kiln_f32_conv2d_block block = {0,      ragged != 0 ? n - ragged + layout->lanes : n,
                                       ragged, 0,
                                       NULL,   NULL,
                                       NULL,   layout->column_step,
                                       NULL,   0,
                                       0,      0,
                                       0,      NULL,
                                       1,      0,
                                       0,      NULL,
                                       0};
  return block;
}

typedef struct kiln_conv2d_region {
  const float* first;
  size_t floats;
} kiln_conv2d_region;

// Runs a block, and prefetches `ahead` at an even pace meanwhile. A model's weights rarely stay in
// the cache from one image to the next, and the first band of a block would wait for them all.
KILN_INLINE void kiln_conv2d_run_block(const kiln_conv2d_layer* layer, kiln_f32_conv2d_block* block,
                                       kiln_conv2d_region ahead) {
  const size_t work = block->m * block->n * block->k * block->pieces;
  // With a band or two, memory is the limit, and the hardware's own prefetch does better.
  const int helps = block->m >= 12 && work != 0 && ahead.floats != 0;
  block->ahead = helps ? ahead.first : block->b;
  block->pace = helps ? ahead.floats * sizeof(float) * KILN_F32_CONV2D_PACE_UNIT / work : 0;
  layer->table->multiply(block);
}

#endif  // KILN_F32_CONV2D_LAYER_H_
