// The options of attention, which its cache takes too.
#ifndef KILN_F32_ATTENTION_OPTIONS_H_
#define KILN_F32_ATTENTION_OPTIONS_H_

#include "../runtime/packed.h"

// The checks that need no shape.
KILN_INLINE kiln_status kiln_attention_check_options(const kiln_attention_options* options) {
  if (options == NULL) return KILN_OK;
  KILN_TRY(kiln_check_flags(options->flags, KILN_REPRODUCIBLE | KILN_ATTENTION_CAUSAL,
                            options->reserved));
  const int is_causal = (options->flags & KILN_ATTENTION_CAUSAL) != 0;
  if (options->scale - options->scale != 0 || (options->window != 0 && !is_causal)) {
    return KILN_ERROR_INVALID_ARGUMENT;
  }
  return kiln_check_parallel(options->parallel);
}

KILN_INLINE uint32_t kiln_attention_given(const kiln_attention_options* options) {
  if (options == NULL) return 0;
  return kiln_given_if((options->flags & KILN_ATTENTION_CAUSAL) != 0, KILN_GIVEN_CAUSAL) |
         kiln_given_if(options->scale != 0, KILN_GIVEN_SCALE) |
         kiln_given_if(options->window != 0, KILN_GIVEN_WINDOW);
}

#endif  // KILN_F32_ATTENTION_OPTIONS_H_
