#include "problem.h"

#include "../../gen/families.h"
#include "../runtime/sqrt.h"

// Takes the best kernels for the flags, and returns the flags of the least of their classes.
KILN_INLINE uint32_t kiln_attention_take_best(kiln_attention_problem* problem, uint32_t flags) {
  const kiln_kernel* own = kiln_choose(&kiln_f32_attention_family, flags);
  const kiln_kernel* f32 = kiln_choose(&kiln_linear_f32_family, flags);
  const kiln_kernel* f16 = kiln_choose(&kiln_linear_f16_family, flags);
  problem->table = kiln_f32_attention_table_of(own);
  problem->multiply[KILN_ATTENTION_F32] = kiln_linear_table_of(f32)->run;
  problem->multiply[KILN_ATTENTION_F16] = kiln_linear_table_of(f16)->run;
  return kiln_linear_class_flags(own) | kiln_linear_class_flags(f32) | kiln_linear_class_flags(f16);
}

// All of a call's kernels are of one class.
KILN_INLINE kiln_status kiln_attention_choose(kiln_attention_problem* problem) {
  const kiln_kernel* asked = problem->options->kernel;
  const uint32_t flags = problem->options->flags & KILN_REPRODUCIBLE;
  const uint32_t wanted = flags | (asked != NULL ? kiln_linear_class_flags(asked) : 0);
  problem->class_flags = kiln_attention_take_best(problem, wanted);
  if (problem->class_flags != wanted) kiln_attention_take_best(problem, problem->class_flags);
  if (asked == NULL) return KILN_OK;
  if (kiln_choose_or_verify(&kiln_f32_attention_family, asked, flags, &asked) == KILN_OK) {
    problem->table = kiln_f32_attention_table_of(asked);
    return KILN_OK;
  }
  const int type = problem->k.type;
  if (type > KILN_ATTENTION_F16) return KILN_ERROR_UNUSABLE_KERNEL;
  KILN_TRY(kiln_choose_or_verify(
      type == KILN_ATTENTION_F32 ? &kiln_linear_f32_family : &kiln_linear_f16_family, asked, flags,
      &asked));
  problem->multiply[type] = kiln_linear_table_of(asked)->run;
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
