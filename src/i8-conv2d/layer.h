// A checked 8-bit convolution, and the methods that compute one.
#ifndef KILN_I8_CONV2D_LAYER_H_
#define KILN_I8_CONV2D_LAYER_H_

#include "../conv/window/window.h"
#include "kernel.h"

// What packing finds out, and each run needs.
typedef struct kiln_i8_conv2d_facts {
  int32_t flip;
  int32_t x_zero;           // As a staged value.
  int32_t weight_zero;      // As a signed byte.
  int32_t lowest, highest;  // Of the weights, less their zero point, and of 0.
} kiln_i8_conv2d_facts;

typedef struct kiln_i8_conv2d_layer {
  kiln_window window;
  const kiln_conv_options* options;
  const kiln_kernel* kernel;
  const kiln_i8_conv2d_table* table;
  kiln_i8_conv2d_facts facts;
  const int8_t* weights;
  kiln_i8_output output;
  int8_t padding[KILN_I8_WIDEST_PANEL];  // x's zero point, as x has it.
} kiln_i8_conv2d_layer;

// The caller's weights, in any order.
typedef struct kiln_i8_weights {
  const uint8_t* data;
  size_t output_step, input_step, tap_step;
  int32_t flip;  // It makes them unsigned.
} kiln_i8_weights;

// As a signed byte.
KILN_INLINE int32_t kiln_i8_weight(const kiln_i8_weights* weights, size_t output, size_t input,
                                   size_t tap) {
  const size_t at =
      output * weights->output_step + input * weights->input_step + tap * weights->tap_step;
  return (weights->data[at] ^ weights->flip) - 128;
}

typedef struct kiln_i8_conv2d_method {
  int mixes_groups;  // Whether a panel has channels of several groups.
  // Of one panel's packed weights. SIZE_MAX if that overflows.
  size_t (*panel_bytes)(const kiln_i8_conv2d_layer* layer);
  // Puts an output channel's weights at `panel`, which starts as zeros. Returns what the kernel's
  // sum would be, without a bias, if all of x were its zero point.
  uint32_t (*pack)(const kiln_i8_conv2d_layer* layer, const kiln_i8_weights* weights, size_t output,
                   size_t panel, size_t lane, int8_t* packed);
  // A bound on one thread's scratch, which never shrinks as the layer grows.
  size_t (*scratch_bytes)(const kiln_i8_conv2d_layer* layer);
  // There is at least one pixel.
  kiln_status (*run)(const kiln_i8_conv2d_layer* layer);
} kiln_i8_conv2d_method;

KILN_INTERNAL extern const kiln_i8_conv2d_method kiln_i8_conv2d_by_products,
    kiln_i8_conv2d_depthwise;

// Winograd's method runs on the weights of products, and gives the same bytes.
KILN_INTERNAL int kiln_i8_winograd_pays(const kiln_i8_conv2d_layer* layer);
KILN_INTERNAL size_t kiln_i8_winograd_scratch(const kiln_i8_conv2d_layer* layer);
KILN_INTERNAL kiln_status kiln_i8_winograd_run(const kiln_i8_conv2d_layer* layer);

// Even pieces of `whole`, in multiples of `unit`, of at most `most` if that holds a unit.
KILN_INLINE size_t kiln_i8_even_piece(size_t whole, size_t most, size_t unit) {
  const size_t pieces = kiln_divide_up(whole, kiln_max(most / unit, 1) * unit);
  return kiln_round_up(kiln_divide_up(whole, pieces), unit);
}

// The output stage from a panel on.
KILN_INLINE kiln_i8_output kiln_i8_output_from(const kiln_i8_conv2d_layer* layer, size_t panel) {
  kiln_i8_output output = layer->output;
  output.terms += panel * KILN_I8_TERMS * layer->table->tiling.width;
  return output;
}

#endif  // KILN_I8_CONV2D_LAYER_H_
