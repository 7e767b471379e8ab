// Checks a kernel on its op's known answers, on typical inputs and at many sizes, with only libc.
#ifndef KILN_STANDALONE_CHECK_H_
#define KILN_STANDALONE_CHECK_H_

#include "../../test/harness/portable/judge.h"
#include "trial.h"

// Two steps of the widest tile, and a tail.
enum { KILN_CHECKED_SIZE = 2 * 1024 + 63 };

static char kiln_failure[KILN_JUDGE_TEXT_BYTES + 384];
static double kiln_worst_error;

// The call that is under way, for the report of a crash.
typedef struct kiln_activity {
  const char* callee;  // Null between calls.
  size_t n;
  unsigned null_inputs, null_written;  // A bit for each buffer.
} kiln_activity;

static kiln_activity kiln_own_activity;
static volatile kiln_activity* kiln_current = &kiln_own_activity;

static void kiln_enter(const char* callee, const kiln_trial* trial, size_t n) {
  unsigned inputs = 0, written = 0;
  for (size_t i = 0; i < trial->spec->inputs; i++) inputs |= trial->inputs[i] ? 0 : 1U << i;
  for (size_t i = 0; i < kiln_spec_written(trial->spec); i++) {
    written |= trial->outputs[i] ? 0 : 1U << i;
  }
  kiln_current->callee = callee;
  kiln_current->n = n;
  kiln_current->null_inputs = inputs;
  kiln_current->null_written = written;
}

static void kiln_call_kernel(const kiln_subject* subject, const kiln_trial* trial, size_t n) {
  kiln_enter("kernel", trial, n);
  kiln_trial_run(trial, subject->function, n, 1);
  kiln_current->callee = NULL;
}

static void kiln_call_reference(const kiln_trial* trial, size_t n, kiln_judge_truth* truths) {
  const kiln_judge_case call = kiln_trial_case(trial, n);
  kiln_enter("reference", trial, n);
  kiln_judge_expect(&call, truths);
  kiln_current->callee = NULL;
}

// `source` is where the expected value came from.
static const char* kiln_describe(const char* problem, const char* source,
                                 const kiln_judge_case* call, const kiln_judge_finding* found) {
  kiln_judge_describe(call, found, kiln_failure + snprintf(kiln_failure, 128, "%s: ", problem));
  snprintf(kiln_failure + strlen(kiln_failure), 96, " (the kernel's %.32s, then the %s's)",
           call->spec->written_names[found->buffer], source);
  return kiln_failure;
}

// Runs the kernel on n elements. Null, or the worst value if it is beyond the bound.
static const char* kiln_check_bound(const kiln_subject* subject, const kiln_trial* trial,
                                    size_t n) {
  const kiln_judge_case call = kiln_trial_case(trial, n);
  const kiln_judge_promise promise =
      kiln_judge_promise_of(subject->error_bound, subject->error_unit, subject->approx);
  kiln_judge_truth* truths =
      (kiln_judge_truth*)kiln_allocate(kiln_judge_truth_count(&call) * sizeof(kiln_judge_truth));
  kiln_call_kernel(subject, trial, n);
  kiln_call_reference(trial, n, truths);
  const kiln_judge_finding worst =
      kiln_judge_worst(&call, &promise, truths, (const void* const*)trial->outputs);
  free(truths);
  if (worst.out_of_range) return kiln_describe("it leaves its range", "reference", &call, &worst);
  if (worst.error > kiln_judge_allowed_error(subject->spec, &promise)) {
    char problem[96];
    snprintf(problem, sizeof(problem), "it exceeds its bound of %g, with an error of %.3g",
             subject->error_bound, worst.error);
    return kiln_describe(problem, "reference", &call, &worst);
  }
  if (worst.error > kiln_worst_error) kiln_worst_error = worst.error;
  return NULL;
}

// A kernel of class approx may flush subnormals, and so has its own edge near them.
static int kiln_example_is_tiny(const kiln_spec* spec, const kiln_spec_example* example) {
  const double* end = kiln_spec_example_answers(spec, example, kiln_spec_written(spec));
  for (const double* value = example->values; value < end; value++) {
    if (*value != 0 && fabs(*value) < 2 * kiln_judge_smallest_normal(spec)) return 1;
  }
  return 0;
}

static const char* kiln_check_example(const kiln_subject* subject,
                                      const kiln_spec_example* example) {
  const kiln_spec* spec = subject->spec;
  if (subject->approx && kiln_example_is_tiny(spec, example)) return NULL;
  const size_t n = example->n;
  kiln_trial trial;
  kiln_trial_init(&trial, spec, n);
  for (size_t i = 0; i < spec->inputs * n; i++) {
    kiln_spec_set(spec->input_type, (void*)trial.inputs[i / n], i % n, example->values[i]);
  }
  memcpy(trial.scalars, kiln_spec_example_scalars(spec, example), spec->scalars * sizeof(double));
  spec->prepare(trial.scalars, &trial.extra);
  kiln_call_kernel(subject, &trial, n);
  const kiln_judge_case call = kiln_trial_case(&trial, n);
  const char* failure = NULL;
  for (size_t buffer = 0; buffer < kiln_spec_written(spec); buffer++) {
    const kiln_spec_type type = kiln_spec_written_type(spec, buffer);
    const double* answers = kiln_spec_example_answers(spec, example, buffer);
    for (size_t i = 0; i < kiln_spec_written_count(spec, buffer, n) && failure == NULL; i++) {
      const double actual = kiln_spec_get(type, trial.outputs[buffer], i);
      const kiln_judge_finding found = {0, 0, buffer, i, actual, answers[i]};
      if (!kiln_judge_matches(type, actual, answers[i], example->within * (1 + subject->approx))) {
        failure = kiln_describe("it misses a known answer", "example", &call, &found);
      }
    }
  }
  free(trial.memory);
  return failure;
}

// With the optional inputs null in every combination, and last with none of them null.
static const char* kiln_check_optional_inputs(const kiln_subject* subject,
                                              const kiln_trial* whole) {
  const kiln_spec* spec = subject->spec;
  const char* failure = NULL;
  for (unsigned absent = 1U << spec->optional_groups; absent-- != 0 && failure == NULL;) {
    kiln_trial fewer = *whole;
    for (size_t i = 0; i < spec->inputs; i++) {
      if (spec->arguments[i].optional_group & absent) fewer.inputs[i] = NULL;
    }
    failure = kiln_check_bound(subject, &fewer, KILN_CHECKED_SIZE);
  }
  return failure;
}

static size_t kiln_next_size(size_t n) { return n + (n < 130 ? 1 : 97); }

// Makes `whole` start with what a call on n elements must write. For a map, it already does.
static const char* kiln_expect_size(const kiln_subject* subject, const kiln_trial* whole,
                                    size_t n) {
  return subject->spec->expect_row == NULL ? NULL : kiln_check_bound(subject, whole, n);
}

// A call on the first n elements must repeat the start of `whole`, and write nothing after it.
static int kiln_repeats_start(const kiln_subject* subject, const kiln_trial* whole, kiln_trial part,
                              size_t n, int in_place) {
  enum { kCanary = 0xA5, kCanaryBytes = 256 };
  const kiln_spec* spec = subject->spec;
  for (size_t buffer = 0; buffer < kiln_spec_written(spec); buffer++) {
    if (part.outputs[buffer] == NULL) continue;
    memset(part.outputs[buffer], kCanary, kiln_spec_written_bytes(spec, buffer, n) + kCanaryBytes);
  }
  if (in_place) {
    part.inputs[0] = memcpy(part.outputs[0], whole->inputs[0], kiln_spec_written_bytes(spec, 0, n));
  }
  kiln_call_kernel(subject, &part, n);
  for (size_t buffer = 0; buffer < kiln_spec_written(spec); buffer++) {
    const unsigned char* written = (const unsigned char*)part.outputs[buffer];
    const size_t bytes = kiln_spec_written_bytes(spec, buffer, n);
    if (written == NULL) continue;
    if (memcmp(written, whole->outputs[buffer], bytes) != 0) return 0;
    for (size_t i = 0; i < kCanaryBytes; i++) {
      if (written[bytes + i] != kCanary) return 0;
    }
  }
  return 1;
}

// `part` has the same arguments as `whole`, in buffers of its own.
static const char* kiln_check_size(const kiln_subject* subject, const kiln_trial* whole,
                                   const kiln_trial* part, size_t n) {
  const kiln_spec* spec = subject->spec;
  const char* failure = kiln_expect_size(subject, whole, n);
  if (failure != NULL) return failure;
  if (!kiln_repeats_start(subject, whole, *part, n, 0)) {
    return "a shorter call gives other results, or writes past its end";
  }
  if (kiln_spec_works_in_place(spec) && !kiln_repeats_start(subject, whole, *part, n, 1)) {
    return "it gives other results in place";
  }
  for (size_t buffer = 0; buffer < kiln_spec_written(spec); buffer++) {
    if (!kiln_spec_may_skip(spec, buffer)) continue;
    kiln_trial fewer = *part;
    fewer.outputs[buffer] = NULL;
    if (!kiln_repeats_start(subject, whole, fewer, n, 0)) return "a null result changes the others";
  }
  return NULL;
}

// Null, or what is wrong.
static const char* kiln_check(const kiln_subject* subject) {
  const kiln_spec* spec = subject->spec;
  const char* failure = subject->function == NULL ? "the registry has no such kernel" : NULL;
  for (size_t i = 0; i < spec->example_count && failure == NULL; i++) {
    failure = kiln_check_example(subject, &spec->examples[i]);
  }
  if (failure != NULL) return failure;
  kiln_trial whole, part;
  kiln_trial_init(&whole, spec, KILN_CHECKED_SIZE);
  kiln_trial_init(&part, spec, KILN_CHECKED_SIZE);
  failure = kiln_check_optional_inputs(subject, &whole);
  for (size_t n = 0; n < KILN_CHECKED_SIZE && failure == NULL; n = kiln_next_size(n)) {
    failure = kiln_check_size(subject, &whole, &part, n);
  }
  free(whole.memory);
  free(part.memory);
  return failure;
}

static int kiln_can_run(const kiln_subject* subject) {
  return (subject->features & ~kiln_cpu_detect()) == 0;
}

#endif  // KILN_STANDALONE_CHECK_H_
