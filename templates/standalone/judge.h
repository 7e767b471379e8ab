// Holds a kernel's results against its op's reference, and says where they differ.
#ifndef KILN_STANDALONE_JUDGE_H_
#define KILN_STANDALONE_JUDGE_H_

#include <float.h>
#include <math.h>

#include "trial.h"

// Two passes of the widest tile, and a tail.
enum { KILN_CHECKED_SIZE = 2 * 1024 + 63 };

static char kiln_failure[2048];
static double kiln_worst_error;

static double kiln_smallest_normal(const kiln_spec* spec) {
  return spec->output_type == KILN_SPEC_F64 ? DBL_MIN : FLT_MIN;
}

static double kiln_as_output(const kiln_spec* spec, long double value) {
  return spec->output_type == KILN_SPEC_F64 ? (double)value : (float)value;
}

static int kiln_same_number(double a, double b) {
  return a != a ? b != b : a == b && !signbit(a) == !signbit(b);
}

// In the unit of the subject's bound.
static double kiln_error(const kiln_subject* subject, const double* arguments, double actual,
                         long double truth) {
  const kiln_spec* spec = subject->spec;
  const double nearest = kiln_as_output(spec, truth);
  if (!isfinite(nearest) || !isfinite(actual))
    return kiln_same_number(actual, nearest) ? 0 : INFINITY;
  const double distance = fabs((double)(actual - truth));
  if (kiln_spec_is_byte(spec->output_type) || subject->error_unit == KILN_UNIT_ABSOLUTE) {
    return distance;
  }
  const int relative = subject->error_unit == KILN_UNIT_RELATIVE;
  const double magnitude =
      relative ? kiln_spec_magnitude(spec, arguments[0], nearest) : fabs(nearest);
  // A subnormal result may be flushed to zero.
  const double smallest = kiln_smallest_normal(spec);
  if (magnitude < smallest) return distance <= smallest ? 0 : INFINITY;
  if (relative) return distance / magnitude;
  const int is_double = spec->output_type == KILN_SPEC_F64;
  return (double)(fabsl(actual - truth) /
                  ldexp(is_double ? DBL_EPSILON : FLT_EPSILON, ilogb(nearest)));
}

// The reference rounds too: barely, unless long double is no wider than the op's type.
static double kiln_allowed_error(const kiln_subject* subject) {
  if (subject->error_unit != KILN_UNIT_ULP) return subject->error_bound;
  const int weak = subject->spec->output_type == KILN_SPEC_F64 && LDBL_MANT_DIG == DBL_MANT_DIG;
  return subject->error_bound + (weak ? 2 : 0.001);
}

static const char* kiln_describe(const char* problem, const kiln_spec* spec,
                                 const double* arguments, double actual, double expected) {
  const int digits = spec->output_type == KILN_SPEC_F64 ? 17 : 9;
  char* end = kiln_failure + snprintf(kiln_failure, 128, "%s:", problem);
  for (size_t i = 0; i < spec->inputs + spec->scalars; i++) {
    end += snprintf(end, 72, "%s %.32s = %.*g", i == 0 ? "" : ",", spec->arguments[i].name, digits,
                    arguments[i]);
  }
  snprintf(end, 80, " gives %.*g, not %.*g", digits, actual, digits, expected);
  return kiln_failure;
}

// Null, or the first of the trial's n results that is beyond the bound.
static const char* kiln_judge(const kiln_subject* subject, const kiln_trial* trial, size_t n) {
  static double row[KILN_CHECKED_SIZE];
  const kiln_spec* spec = subject->spec;
  if (spec->expect_row != NULL) {
    for (size_t i = 0; i < n; i++) row[i] = kiln_spec_get(spec->input_type, trial->inputs[0], i);
    spec->expect_row(n, row, row);
  }
  double arguments[2 * KILN_SPEC_MAX_OPERANDS] = {0};
  memcpy(arguments + spec->inputs, trial->scalars, spec->scalars * sizeof(double));
  for (size_t i = 0; i < n; i++) {
    for (size_t input = 0; input < spec->inputs; input++) {
      arguments[input] = kiln_spec_get(spec->input_type, trial->inputs[input], i);
    }
    long double truths[KILN_SPEC_MAX_OPERANDS] = {row[i]};
    if (spec->expect != NULL) spec->expect(arguments, truths);
    for (size_t output = 0; output < spec->outputs; output++) {
      const double actual = kiln_spec_get(spec->output_type, trial->outputs[output], i);
      if (actual < kiln_as_output(spec, spec->lowest_result) ||
          actual > kiln_as_output(spec, spec->highest_result)) {
        return kiln_describe("it leaves its range", spec, arguments, actual,
                             (double)truths[output]);
      }
      const double error = kiln_error(subject, arguments, actual, truths[output]);
      if (error > kiln_allowed_error(subject)) {
        char problem[96];
        snprintf(problem, sizeof(problem), "it exceeds its bound of %g, with an error of %.3g",
                 subject->error_bound, error);
        return kiln_describe(problem, spec, arguments, actual, (double)truths[output]);
      }
      if (error > kiln_worst_error) kiln_worst_error = error;
    }
  }
  return NULL;
}

#endif  // KILN_STANDALONE_JUDGE_H_
