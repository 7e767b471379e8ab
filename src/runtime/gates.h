// The options that recurrent cells have in common.
#ifndef KILN_RUNTIME_GATES_H_
#define KILN_RUNTIME_GATES_H_

#include <float.h>

#include "overlap.h"

KILN_INLINE kiln_activation kiln_activation_or(kiln_activation chosen, kiln_activation usual) {
  return chosen == KILN_ACT_DEFAULT ? usual : chosen;
}

KILN_INLINE kiln_status kiln_activation_check(kiln_activation activation, float slope) {
  if ((uint32_t)activation < KILN_ACT_HARD_SIGMOID) return KILN_OK;
  if (activation != KILN_ACT_HARD_SIGMOID) return KILN_ERROR_UNKNOWN_ACTIVATION;
  // Frameworks disagree on the slope, so there is no default.
  return slope > 0 && slope <= FLT_MAX ? KILN_OK : KILN_ERROR_INVALID_SCALE;
}

KILN_INLINE kiln_status kiln_activations_check(kiln_activation gate, kiln_activation candidate,
                                               kiln_activation cell, float slope) {
  if ((gate | candidate | cell) == KILN_ACT_DEFAULT) {
    // A slope alone was meant to choose the hard sigmoid.
    return slope == 0 ? KILN_OK : KILN_ERROR_INVALID_ARGUMENT;
  }
  kiln_status status = kiln_activation_check(gate, slope);
  if (status == KILN_OK) status = kiln_activation_check(candidate, slope);
  return status == KILN_OK ? kiln_activation_check(cell, slope) : status;
}

KILN_INLINE kiln_status kiln_cell_flags_check(uint32_t flags, const uint32_t reserved[8]) {
  uint32_t unknown = flags & ~(uint32_t)(KILN_REPRODUCIBLE | KILN_FAST);
  for (size_t i = 0; i < 8; i++) unknown |= reserved[i];
  return unknown == 0 ? KILN_OK : KILN_ERROR_UNKNOWN_FLAG;
}

#endif  // KILN_RUNTIME_GATES_H_
