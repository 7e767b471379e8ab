// The options of attention, which its cache takes too.
#ifndef KILN_F32_ATTENTION_OPTIONS_H_
#define KILN_F32_ATTENTION_OPTIONS_H_

#include "../runtime/packed.h"

#define KILN_ATTENTION_MOST_SIZE 1024

// Makes the checks that need no shape, and replaces null by the defaults.
KILN_INLINE kiln_status kiln_attention_open_options(const kiln_attention_options** given) {
  static const kiln_attention_options defaults = KILN_ZEROED;
  const kiln_attention_options* options = *given = *given != NULL ? *given : &defaults;
  KILN_TRY(KILN_CHECK_FLAGS(options->flags, KILN_REPRODUCIBLE | KILN_ATTENTION_CAUSAL,
                            options->reserved));
  const int is_causal = (options->flags & KILN_ATTENTION_CAUSAL) != 0;
  if (options->scale - options->scale != 0 || (options->window != 0 && !is_causal) ||
      options->softcap - options->softcap != 0 || options->softcap < 0) {
    return KILN_ERROR_INVALID_ARGUMENT;
  }
  return kiln_check_parallel(options->parallel);
}

KILN_INLINE uint32_t kiln_attention_given(const kiln_attention_options* options) {
  return kiln_given_if((options->flags & KILN_ATTENTION_CAUSAL) != 0, KILN_GIVEN_CAUSAL) |
         kiln_given_if(options->scale != 0, KILN_GIVEN_SCALE) |
         kiln_given_if(options->window != 0, KILN_GIVEN_WINDOW) |
         kiln_given_if(options->softcap != 0, KILN_GIVEN_SOFTCAP) |
         kiln_given_if(options->sinks != NULL, KILN_GIVEN_SINKS) |
         kiln_given_if(options->slopes != NULL, KILN_GIVEN_SLOPES);
}

#endif  // KILN_F32_ATTENTION_OPTIONS_H_
