// A packed recurrent layer: a header, then the weights of each direction.
#ifndef KILN_RNN_LAYER_H_
#define KILN_RNN_LAYER_H_

#include "../f32-gemm/panels.h"
#include "../runtime/dispatch.h"

#define KILN_RNN_LSTM_TAG 0x4D54534Cu
#define KILN_RNN_GRU_TAG 0x31555247u

// In a layer's flags: the kernels of kernel.h run it, and its weights are laid out for them.
#define KILN_RNN_IS_SMALL 0x80000000u

// It holds no pointer, so that a layer can be copied. All fields are 4 bytes wide, so that it can
// be read in place.
typedef struct kiln_rnn_layer {
  uint32_t tag;
  uint32_t flags;  // Those of the cell, and KILN_RNN_IS_SMALL.
  kiln_rnn_direction direction;
  uint32_t input_size, hidden_size;
  uint32_t gate_blocks;       // Blocks of H in the gates: 4 or 3.
  uint32_t recurrent_blocks;  // Those that multiply h. The rest multiply a GRU's r * h.
  uint32_t scratch_blocks;    // Blocks of H that a step needs for each row, besides the gates.
  uint32_t has_peephole;
  uint32_t lanes;           // Columns in each packed panel.
  uint32_t weights_offset;  // In bytes. It aligns the weights, unless the layer has moved.
  uint32_t bytes[2];        // A size_t: the memory that the layer was asked to have.
  uint32_t cell_options[16];
} kiln_rnn_layer;

// One direction of a layer. Offsets are in floats, from its start.
typedef struct kiln_rnn_parts {
  kiln_f32_panels input, recurrent, rest;
  size_t recurrent_at, rest_at;  // The input's panels come first.
  size_t bias_at;                // Two biases of G, then three peepholes of H.
  size_t size;                   // SIZE_MAX if that overflows.
} kiln_rnn_parts;

KILN_INTERNAL kiln_rnn_parts kiln_rnn_parts_of(const kiln_rnn_layer* layer);

KILN_INLINE size_t kiln_rnn_directions(const kiln_rnn_layer* layer) {
  return layer->direction == KILN_RNN_BIDIRECTIONAL ? 2 : 1;
}

// What packing needs to know, besides the weights.
typedef struct kiln_rnn_recipe {
  kiln_rnn_layer header;
  kiln_rnn_layout layout;
  int double_bias;             // The weights' `bias` is followed by the recurrent bias.
  kiln_family* small_kernels;  // The kernels for small layers, or null if they lack this cell.
  uint8_t gate_order[4];       // The block of the weights that has each of those kernels' gates.
} kiln_rnn_recipe;

KILN_INLINE int kiln_rnn_is_transposed(const kiln_rnn_recipe* recipe) {
  return recipe->layout == KILN_LAYOUT_PYTORCH || recipe->layout == KILN_LAYOUT_ONNX;
}

// May be null.
KILN_INLINE const float* kiln_rnn_second_bias(const kiln_rnn_recipe* recipe,
                                              const kiln_f32_rnn_weights* weights) {
  const size_t gates = (size_t)recipe->header.gate_blocks * recipe->header.hidden_size;
  return recipe->double_bias && weights->bias != NULL ? weights->bias + gates
                                                      : weights->recurrent_bias;
}

// Checks what the two kinds of layer options share, and puts it in the recipe.
KILN_INTERNAL kiln_status kiln_rnn_describe(size_t input_size, size_t hidden_size,
                                            kiln_rnn_layout layout, kiln_rnn_direction direction,
                                            const uint32_t reserved[8], kiln_rnn_recipe* recipe);

KILN_INTERNAL kiln_status kiln_rnn_size(const kiln_rnn_recipe* recipe, size_t* size);

KILN_INTERNAL kiln_status kiln_rnn_pack(const kiln_rnn_recipe* recipe,
                                        const kiln_f32_rnn_weights* weights, void* layer,
                                        size_t layer_size);

#endif  // KILN_RNN_LAYER_H_
