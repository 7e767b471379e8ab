// A checked 2-D convolution, and the three methods that compute one.
#ifndef KILN_F32_CONV2D_LAYER_H_
#define KILN_F32_CONV2D_LAYER_H_

#include "../conv/options.h"
#include "../f32-gemm/panels.h"
#include "../window/window.h"
#include "kernel.h"

typedef struct kiln_conv2d_layer {
  kiln_window window;
  size_t groups;
  size_t group_inputs, group_outputs;  // Channels.
  size_t taps;
  const kiln_conv_options* options;
  const kiln_kernel *kernel, *product;  // Of this op, and of f32-gemm.
  kiln_f32_conv2d_tiling tiling;
  const float* weights;
  kiln_f32_conv2d_output output;
  kiln_epilogue epilogue;  // Not needed after a kernel that took a ReLU or a clamp from `output`.
} kiln_conv2d_layer;

typedef struct kiln_conv2d_method {
  // Of the packed weights. SIZE_MAX if that overflows.
  size_t (*bytes)(const kiln_conv2d_layer* layer);
  // `to` starts as zeros.
  void (*pack)(const kiln_conv2d_layer* layer, const float* weights, float* to);
  // There is at least one pixel.
  kiln_status (*run)(const kiln_conv2d_layer* layer);
} kiln_conv2d_method;

KILN_INTERNAL const kiln_conv2d_method* kiln_conv2d_by_products(void);
KILN_INTERNAL const kiln_conv2d_method* kiln_conv2d_depthwise(void);
KILN_INTERNAL const kiln_conv2d_method* kiln_conv2d_winograd(void);

KILN_INTERNAL int kiln_conv2d_suits_winograd(const kiln_conv2d_layer* layer);

// Bounds on one task's scratch, which never shrink as the layer grows.
KILN_INTERNAL size_t kiln_conv2d_products_scratch(const kiln_conv2d_layer* layer);
KILN_INTERNAL size_t kiln_conv2d_winograd_scratch(const kiln_conv2d_layer* layer);

// Applies the epilogue to `channels` of each of these adjacent pixels.
KILN_INLINE void kiln_conv2d_activate(const kiln_conv2d_layer* layer, size_t pixels,
                                      size_t channels, float* y) {
  const size_t all = layer->window.out_channels;
  if (channels == all) {
    kiln_epilogue_apply(&layer->epilogue, 1, pixels * all, y, 0);
  } else {
    kiln_epilogue_apply(&layer->epilogue, pixels, channels, y, all);
  }
}

// Where packed panels keep B[i, j].
KILN_INLINE size_t kiln_conv2d_panel_index(const kiln_f32_panels* layout, size_t i, size_t j) {
  const size_t lane = j & (layout->lanes - 1);
  return (j - lane) * layout->column_step + i * layout->lanes + lane;
}

// The product's kernel on panels, from B[k0, n0] on. The rest is left zero.
KILN_INLINE kiln_f32_gemm_block kiln_conv2d_block(const kiln_f32_panels* layout,
                                                  const float* panels, size_t k0, size_t n0) {
  kiln_f32_gemm_block block = {0, 0, 0, NULL, 0, NULL, 0, 0, NULL, 0, NULL, 0, 0, 0, NULL, 0};
  block.b = panels + kiln_conv2d_panel_index(layout, k0, n0);
  block.b_row_step = layout->lanes;
  block.b_column_step = layout->column_step;
  return block;
}

#endif  // KILN_F32_CONV2D_LAYER_H_
