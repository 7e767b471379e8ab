// Reads kiln_lstm_options, for every element type.
#ifndef KILN_LSTM_OPTIONS_H_
#define KILN_LSTM_OPTIONS_H_

#include "../runtime/gates.h"

// Which block of `gates` holds each gate.
typedef struct kiln_gate_blocks {
  uint8_t i, f, g, o;
} kiln_gate_blocks;

KILN_INLINE kiln_gate_blocks kiln_blocks_in(kiln_gate_order order) {
  static const kiln_gate_blocks blocks[] = {{1, 2, 0, 3}, {0, 1, 2, 3}, {0, 2, 3, 1}};
  return blocks[order];
}

KILN_INLINE kiln_status kiln_lstm_options_check(const kiln_lstm_options* options) {
  if ((uint32_t)options->order > KILN_GATES_IOFG) return KILN_ERROR_INVALID_ARGUMENT;
  if (!(options->gate_clip >= 0 && options->cell_clip >= 0)) return KILN_ERROR_INVALID_RANGE;
  const kiln_status status = kiln_activations_check(options->gate, options->candidate,
                                                    options->cell, options->hard_sigmoid_slope);
  return status == KILN_OK ? kiln_cell_flags_check(options->flags, options->reserved) : status;
}

KILN_INLINE int kiln_lstm_is_fusable(const kiln_lstm_options* options) {
  return kiln_activation_or(options->gate, KILN_ACT_SIGMOID) == KILN_ACT_SIGMOID &&
         kiln_activation_or(options->candidate, KILN_ACT_TANH) == KILN_ACT_TANH &&
         kiln_activation_or(options->cell, KILN_ACT_TANH) == KILN_ACT_TANH &&
         options->gate_clip == 0 && options->cell_clip == 0;
}

#endif  // KILN_LSTM_OPTIONS_H_
