// Checks an elementwise kernel against its op's known answers and its reference.
#ifndef KILN_STANDALONE_CHECK_H_
#define KILN_STANDALONE_CHECK_H_

#include <float.h>
#include <math.h>

#include "trial.h"

// Two passes of the widest tile, and a tail.
enum { KILN_CHECKED_SIZE = 2 * 1024 + 63 };

static double kiln_smallest_normal(const kiln_spec* spec) {
  return spec->element_size == sizeof(double) ? DBL_MIN : FLT_MIN;
}

static int kiln_same_number(double a, double b) {
  return a != a ? b != b : a == b && !signbit(a) == !signbit(b);
}

static int kiln_within_bound(const kiln_subject* subject, double actual, long double truth) {
  const kiln_spec* spec = subject->spec;
  const int is_double = spec->element_size == sizeof(double);
  const double nearest = is_double ? (double)truth : (float)truth;
  if (!isfinite(nearest)) return kiln_same_number(actual, nearest);
  const double error = fabs((double)(actual - truth));
  if (spec->element_size == 1 || subject->error_unit != KILN_UNIT_ULP) {
    return error <= subject->error_bound;
  }
  if (fabs(nearest) < kiln_smallest_normal(spec)) return error <= kiln_smallest_normal(spec);
  const double ulp = ldexp(is_double ? DBL_EPSILON : FLT_EPSILON, ilogb(nearest));
  // The reference rounds too: barely, unless long double is no wider than the op's type.
  const double own_error = is_double && LDBL_MANT_DIG == DBL_MANT_DIG ? 2 : 0.001;
  return error <= (subject->error_bound + own_error) * ulp;
}

static int kiln_gives_example(const kiln_subject* subject, const kiln_spec_example* example) {
  const kiln_spec* spec = subject->spec;
  // A kernel of class approx may flush subnormals, and so has its own edge near them.
  for (size_t i = 0; subject->approx && i < spec->inputs + spec->outputs; i++) {
    const double value =
        i < spec->inputs ? example->arguments[i] : example->results[i - spec->inputs];
    if (value != 0 && fabs(value) < 2 * kiln_smallest_normal(spec)) return 1;
  }
  kiln_trial trial;
  kiln_trial_init(&trial, spec, 1);
  for (size_t input = 0; input < spec->inputs; input++) {
    kiln_set_element(spec, (void*)trial.inputs[input], 0, example->arguments[input]);
  }
  spec->prepare(example->arguments + spec->inputs, &trial.extra);
  kiln_trial_run(&trial, subject->function, 1, 1);
  int right = 1;
  for (size_t output = 0; output < spec->outputs; output++) {
    const double actual = kiln_element(spec, trial.outputs[output], 0);
    const double known = example->results[output];
    const double rounded = spec->element_size == sizeof(float) ? (float)known : known;
    right &= example->within == 0 ? kiln_same_number(actual, rounded)
                                  : fabs(actual - known) <= example->within * (1 + subject->approx);
  }
  free(trial.memory);
  return right;
}

static int kiln_matches_reference(const kiln_subject* subject, const kiln_trial* trial) {
  const kiln_spec* spec = subject->spec;
  double arguments[2 * KILN_SPEC_MAX_OPERANDS] = {0};
  long double truths[KILN_SPEC_MAX_OPERANDS];
  memcpy(arguments + spec->inputs, trial->scalars, spec->scalars * sizeof(double));
  for (size_t i = 0; i < KILN_CHECKED_SIZE; i++) {
    for (size_t input = 0; input < spec->inputs; input++) {
      arguments[input] = kiln_element(spec, trial->inputs[input], i);
    }
    spec->expect(arguments, truths);
    for (size_t output = 0; output < spec->outputs; output++) {
      const double actual = kiln_element(spec, trial->outputs[output], i);
      if (!kiln_within_bound(subject, actual, truths[output])) return 0;
    }
  }
  return 1;
}

// A call on the first n elements must repeat the start of `whole`, and write nothing after it.
static int kiln_repeats_start(const kiln_subject* subject, const kiln_trial* whole,
                              kiln_trial* part, size_t n, int in_place) {
  enum { kCanary = 0xA5, kCanaryBytes = 256 };
  const kiln_spec* spec = subject->spec;
  const size_t bytes = n * spec->element_size;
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
  for (size_t i = 0; i < spec->example_count; i++) {
    if (!kiln_gives_example(subject, &spec->examples[i])) return "it misses a known answer";
  }
  kiln_trial whole, part;
  kiln_trial_init(&whole, spec, KILN_CHECKED_SIZE);
  kiln_trial_init(&part, spec, KILN_CHECKED_SIZE);
  kiln_trial_run(&whole, subject->function, KILN_CHECKED_SIZE, 1);
  const char* failure = kiln_matches_reference(subject, &whole) ? NULL : "it exceeds its bound";
  for (size_t n = 0; n < KILN_CHECKED_SIZE && failure == NULL; n += n < 130 ? 1 : 97) {
    if (!kiln_repeats_start(subject, &whole, &part, n, 0)) {
      failure = "a shorter call gives other results, or writes past its end";
    } else if (!kiln_repeats_start(subject, &whole, &part, n, 1)) {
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
