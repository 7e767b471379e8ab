// What convolutions of every type do with their options.
#ifndef KILN_CONV_OPTIONS_H_
#define KILN_CONV_OPTIONS_H_

#include "../runtime/packed.h"

KILN_INLINE const kiln_conv_options* kiln_conv_or_defaults(const kiln_conv_options* options) {
  static const kiln_conv_options defaults = KILN_ZEROED;
  return options != NULL ? options : &defaults;
}

// The header of a convolution's packed weights.
KILN_INLINE kiln_packed_header kiln_conv_header(uint32_t type, const kiln_kernel* kernel,
                                                const kiln_conv_options* options) {
  const int activates = options != NULL && options->activation != KILN_ACT_DEFAULT;
  const kiln_packed_header header = {
      type, kiln_given_if(activates, KILN_GIVEN_ACTIVATION), (uintptr_t)kernel, 0, 0, 0, 0, 0};
  return header;
}

#endif  // KILN_CONV_OPTIONS_H_
