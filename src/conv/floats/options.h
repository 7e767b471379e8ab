// Checks the options of an f32 convolution, and finds the kernels that they ask for.
#ifndef KILN_CONV_FLOATS_OPTIONS_H_
#define KILN_CONV_FLOATS_OPTIONS_H_

#include "../../gemm/epilogue.h"
#include "../options.h"

typedef struct kiln_conv_choices {
  const kiln_kernel* kernel;
  kiln_epilogue epilogue;
  int accumulates;
  const kiln_parallel* parallel;
} kiln_conv_choices;

// A plain kernel gives the same bits on every CPU only with a plain activation.
KILN_INLINE kiln_status kiln_conv_choose_epilogue(const kiln_conv_options* options,
                                                  kiln_conv_choices* choices) {
  const int is_plain = choices->kernel->arithmetic == KILN_CLASS_PLAIN;
  return kiln_epilogue_init(&choices->epilogue, options->activation, options->min, options->max,
                            options->slope, is_plain ? (uint32_t)KILN_REPRODUCIBLE : 0);
}

KILN_INLINE kiln_status kiln_conv_choose(kiln_family* family, const kiln_conv_options* options,
                                         kiln_conv_choices* choices) {
  KILN_TRY(KILN_CHECK_FLAGS(options->flags, KILN_REPRODUCIBLE | KILN_GEMM_ACCUMULATE,
                            options->reserved));
  KILN_TRY(kiln_check_parallel(options->parallel));
  KILN_TRY(kiln_choose_or_verify(family, options->kernel, options->flags, &choices->kernel));
  choices->accumulates = (options->flags & KILN_GEMM_ACCUMULATE) != 0;
  choices->parallel = options->parallel;
  return kiln_conv_choose_epilogue(options, choices);
}

#endif  // KILN_CONV_FLOATS_OPTIONS_H_
