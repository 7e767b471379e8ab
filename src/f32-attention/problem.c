#include "problem.h"

#include "../../gen/families.h"
#include "../runtime/sqrt.h"

// All of a call's kernels are of one class.
static kiln_status kiln_attention_choose(kiln_attention_problem* problem) {
  kiln_family* const families[3] = {&kiln_linear_f32_family, &kiln_linear_f16_family,
                                    &kiln_f32_attention_family};
  const kiln_kernel *asked = problem->options->kernel, *kernels[3];
  uint32_t flags = problem->options->flags & KILN_REPRODUCIBLE;
  int named = 2;
  if (asked != NULL) {
    const int type = problem->k.type;
    if (type <= KILN_ATTENTION_F16 &&
        kiln_choose_or_verify(families[type], asked, flags, &kernels[0]) == KILN_OK) {
      named = type;
    }
    KILN_TRY(kiln_choose_or_verify(families[named], asked, flags, &kernels[0]));
    flags = kiln_linear_class_flags(asked);
  }
  for (int i = 0; i < 3; i++) flags |= kiln_linear_class_flags(kiln_choose(families[i], flags));
  for (int i = 0; i < 3; i++) kernels[i] = kiln_choose(families[i], flags);
  if (asked != NULL) kernels[named] = asked;
  problem->class_flags = flags;
  problem->multiply[0] = kiln_linear_table_of(kernels[0])->run;
  problem->multiply[1] = kiln_linear_table_of(kernels[1])->run;
  problem->table = kiln_f32_attention_table_of(kernels[2]);
  return KILN_OK;
}

kiln_status kiln_attention_prepare(kiln_attention_problem* problem) {
  const kiln_attention_options* options = problem->options;
  const int is_causal = (options->flags & KILN_ATTENTION_CAUSAL) != 0;
  problem->group = problem->kv_heads != 0 ? problem->heads / problem->kv_heads : 0;
  if (problem->group * problem->kv_heads != problem->heads ||
      (is_causal && problem->queries > problem->keys)) {
    return KILN_ERROR_SHAPE_MISMATCH;
  }
  problem->key_size = kiln_round_up(problem->k.size, KILN_ATTENTION_STRIP);
  problem->value_size = kiln_round_up(problem->v.size, KILN_ATTENTION_STRIP);
  problem->scale =
      options->scale != 0 ? options->scale : 1 / kiln_sqrt_of_float((float)problem->q.size);
  return kiln_attention_choose(problem);
}
