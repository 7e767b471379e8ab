// Checks the options of a convolution, and finds the kernels that they ask for.
#ifndef KILN_CONV_OPTIONS_H_
#define KILN_CONV_OPTIONS_H_

#include "../gemm/epilogue.h"
#include "../runtime/packed.h"

typedef struct kiln_conv_choices {
  const kiln_kernel* kernel;
  kiln_epilogue epilogue;
  int accumulates;
  const kiln_parallel* parallel;
} kiln_conv_choices;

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

// A plain kernel gives the same bits on every CPU only with a plain activation.
KILN_INLINE kiln_status kiln_conv_choose_epilogue(const kiln_conv_options* options,
                                                  kiln_conv_choices* choices) {
  const int is_plain = choices->kernel->arithmetic == KILN_CLASS_PLAIN;
  return kiln_epilogue_init(&choices->epilogue, options->activation, options->min, options->max,
                            is_plain ? (uint32_t)KILN_REPRODUCIBLE : 0);
}

KILN_INLINE kiln_status kiln_conv_choose(kiln_family* family, const kiln_conv_options* options,
                                         kiln_conv_choices* choices) {
  KILN_TRY(kiln_check_flags(options->flags, KILN_REPRODUCIBLE | KILN_GEMM_ACCUMULATE,
                            options->reserved));
  KILN_TRY(kiln_check_parallel(options->parallel));
  KILN_TRY(kiln_choose_or_verify(family, options->kernel, options->flags, &choices->kernel));
  choices->accumulates = (options->flags & KILN_GEMM_ACCUMULATE) != 0;
  choices->parallel = options->parallel;
  return kiln_conv_choose_epilogue(options, choices);
}

#endif  // KILN_CONV_OPTIONS_H_
