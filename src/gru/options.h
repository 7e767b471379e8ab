// Reads kiln_gru_options.
#ifndef KILN_GRU_OPTIONS_H_
#define KILN_GRU_OPTIONS_H_

#include "../runtime/gates.h"

KILN_INLINE kiln_status kiln_gru_options_check(const kiln_gru_options* options) {
  if ((uint32_t)options->order > KILN_GATES_ZRN ||
      (uint32_t)options->form > KILN_GRU_RESET_BEFORE) {
    return KILN_ERROR_INVALID_ARGUMENT;
  }
  if (!(options->gate_clip >= 0)) return KILN_ERROR_INVALID_RANGE;
  const kiln_status status = kiln_activations_check(options->gate, options->candidate,
                                                    KILN_ACT_DEFAULT, options->hard_sigmoid_slope);
  return status == KILN_OK ? kiln_cell_flags_check(options->flags, options->reserved) : status;
}

KILN_INLINE int kiln_gru_is_fusable(const kiln_gru_options* options) {
  return kiln_activation_or(options->gate, KILN_ACT_SIGMOID) == KILN_ACT_SIGMOID &&
         kiln_activation_or(options->candidate, KILN_ACT_TANH) == KILN_ACT_TANH &&
         options->gate_clip == 0;
}

#endif  // KILN_GRU_OPTIONS_H_
