// Reads kiln_lstm_options, for every element type.
#ifndef KILN_LSTM_OPTIONS_H_
#define KILN_LSTM_OPTIONS_H_

#include "../runtime/compiler.h"

// Which block of `gates` holds each gate.
typedef struct kiln_gate_blocks {
  uint8_t i, f, g, o;
} kiln_gate_blocks;

KILN_INLINE kiln_gate_blocks kiln_blocks_in(kiln_gate_order order) {
  static const kiln_gate_blocks blocks[] = {{1, 2, 0, 3}, {0, 1, 2, 3}, {0, 2, 3, 1}};
  return blocks[order];
}

KILN_INLINE const kiln_lstm_options* kiln_lstm_options_or_defaults(
    const kiln_lstm_options* options) {
  static const kiln_lstm_options defaults = {0, 0, 0, 0, 0, {0}};
  return options != NULL ? options : &defaults;
}

KILN_INLINE kiln_status kiln_lstm_options_check(const kiln_lstm_options* options) {
  if ((uint32_t)options->order > KILN_GATES_IOFG) return KILN_ERROR_INVALID_ARGUMENT;
  if ((uint32_t)options->gate > KILN_ACT_IDENTITY ||
      (uint32_t)options->candidate > KILN_ACT_IDENTITY ||
      (uint32_t)options->cell > KILN_ACT_IDENTITY) {
    return KILN_ERROR_UNKNOWN_ACTIVATION;
  }
  uint32_t unknown = options->flags & ~(uint32_t)KILN_REPRODUCIBLE;
  for (size_t i = 0; i < sizeof(options->reserved) / sizeof(uint32_t); i++) {
    unknown |= options->reserved[i];
  }
  return unknown == 0 ? KILN_OK : KILN_ERROR_UNKNOWN_FLAG;
}

KILN_INLINE kiln_activation kiln_activation_or(kiln_activation chosen, kiln_activation usual) {
  return chosen == KILN_ACT_DEFAULT ? usual : chosen;
}

KILN_INLINE int kiln_lstm_is_fusable(const kiln_lstm_options* options) {
  return kiln_activation_or(options->gate, KILN_ACT_SIGMOID) == KILN_ACT_SIGMOID &&
         kiln_activation_or(options->candidate, KILN_ACT_TANH) == KILN_ACT_TANH &&
         kiln_activation_or(options->cell, KILN_ACT_TANH) == KILN_ACT_TANH;
}

#endif  // KILN_LSTM_OPTIONS_H_
