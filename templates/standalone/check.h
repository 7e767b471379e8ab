// Checks a kernel on its op's known answers, on typical inputs and at many sizes, with only libc.
#ifndef KILN_STANDALONE_CHECK_H_
#define KILN_STANDALONE_CHECK_H_

#include "judge.h"

static const char* kiln_check_example(const kiln_subject* subject,
                                      const kiln_spec_example* example) {
  const kiln_spec* spec = subject->spec;
  // A kernel of class approx may flush subnormals, and so has its own edge near them.
  for (size_t i = 0; subject->approx && i < spec->inputs + spec->outputs; i++) {
    const double value =
        i < spec->inputs ? example->arguments[i] : example->results[i - spec->inputs];
    if (value != 0 && fabs(value) < 2 * kiln_smallest_normal(spec)) return NULL;
  }
  kiln_trial trial;
  kiln_trial_init(&trial, spec, 1);
  for (size_t input = 0; input < spec->inputs; input++) {
    kiln_spec_set(spec->input_type, (void*)trial.inputs[input], 0, example->arguments[input]);
  }
  spec->prepare(example->arguments + spec->inputs, &trial.extra);
  kiln_trial_run(&trial, subject->function, 1, 1);
  const char* failure = NULL;
  for (size_t output = 0; output < spec->outputs; output++) {
    const double actual = kiln_spec_get(spec->output_type, trial.outputs[output], 0);
    const double known = example->results[output];
    const int right =
        kiln_same_number(actual, kiln_as_output(spec, known)) ||
        (example->within > 0 && fabs(actual - known) <= example->within * (1 + subject->approx));
    if (!right)
      failure = kiln_describe("it misses a known answer", spec, example->arguments, actual, known);
  }
  free(trial.memory);
  return failure;
}

static size_t kiln_next_size(size_t n) { return n + (n < 130 ? 1 : 97); }

// Makes the first n outputs of `whole` those that a call on n elements must give.
static const char* kiln_expect_size(const kiln_subject* subject, const kiln_trial* whole,
                                    size_t n) {
  if (subject->spec->expect_row == NULL) return NULL;
  kiln_trial_run(whole, subject->function, n, 1);
  return kiln_judge(subject, whole, n);
}

// A call on the first n elements must repeat the start of `whole`, and write nothing after it.
static int kiln_repeats_start(const kiln_subject* subject, const kiln_trial* whole,
                              kiln_trial* part, size_t n, int in_place) {
  enum { kCanary = 0xA5, kCanaryBytes = 256 };
  const kiln_spec* spec = subject->spec;
  const size_t bytes = n * kiln_spec_size(spec->output_type);
  for (size_t output = 0; output < spec->outputs; output++) {
    memset(part->outputs[output], kCanary, bytes + kCanaryBytes);
  }
  part->inputs[0] = in_place ? memcpy(part->outputs[0], whole->inputs[0], bytes) : whole->inputs[0];
  kiln_trial_run(part, subject->function, n, 1);
  for (size_t output = 0; output < spec->outputs; output++) {
    const unsigned char* written = (const unsigned char*)part->outputs[output];
    if (memcmp(written, whole->outputs[output], bytes) != 0) return 0;
    for (size_t i = 0; i < kCanaryBytes; i++) {
      if (written[bytes + i] != kCanary) return 0;
    }
  }
  return 1;
}

// Null, or what is wrong.
static const char* kiln_check(const kiln_subject* subject) {
  const kiln_spec* spec = subject->spec;
  const char* failure = NULL;
  for (size_t i = 0; i < spec->example_count && failure == NULL; i++) {
    failure = kiln_check_example(subject, &spec->examples[i]);
  }
  if (failure != NULL) return failure;
  kiln_trial whole, part;
  kiln_trial_init(&whole, spec, KILN_CHECKED_SIZE);
  kiln_trial_init(&part, spec, KILN_CHECKED_SIZE);
  kiln_trial_run(&whole, subject->function, KILN_CHECKED_SIZE, 1);
  failure = kiln_judge(subject, &whole, KILN_CHECKED_SIZE);
  for (size_t n = 0; n < KILN_CHECKED_SIZE && failure == NULL; n = kiln_next_size(n)) {
    failure = kiln_expect_size(subject, &whole, n);
    if (!kiln_repeats_start(subject, &whole, &part, n, 0)) {
      failure = "a shorter call gives other results, or writes past its end";
    } else if (spec->input_type == spec->output_type &&
               !kiln_repeats_start(subject, &whole, &part, n, 1)) {
      failure = "it gives other results in place";
    }
  }
  free(whole.memory);
  free(part.memory);
  return failure;
}

static int kiln_can_run(const kiln_subject* subject) {
  return (subject->features & ~kiln_cpu_detect()) == 0;
}

#endif  // KILN_STANDALONE_CHECK_H_
