// The error judge of the Bazel tests, the sweep and the standalone programs.
#ifndef KILN_TEST_HARNESS_PORTABLE_JUDGE_H_
#define KILN_TEST_HARNESS_PORTABLE_JUDGE_H_

#include "truth.h"

// What one kernel promises.
typedef struct kiln_judge_promise {
  double bound;
  kiln_unit unit;
  int flushes;  // The kernel, or the mode that it ran in, treats subnormals as zero.
} kiln_judge_promise;

// One value that a call wrote.
typedef struct kiln_judge_finding {
  double error;
  int out_of_range;
  size_t buffer, index;
  double actual, expected;
} kiln_judge_finding;

// Of the kernels in class approx, only 32-bit Arm's flush subnormals.
static inline kiln_judge_promise kiln_judge_promise_of(double bound, kiln_unit unit, int approx) {
  kiln_judge_promise promise = {bound, unit, approx};
#ifndef __arm__
  promise.flushes = 0;
#endif
  return promise;
}

// In the promise's unit. It is infinite for a value that breaks a rule: a lost NaN, an overflow or
// a wrong index. A subnormal value may be zero, except that a strict op which is exact must give
// the very bits.
static inline double kiln_judge_error(const kiln_spec* spec, const kiln_judge_promise* promise,
                                      const kiln_judge_truth* truth, double actual) {
  const double nearest = truth->nearest, smallest = kiln_judge_smallest_normal(spec);
  if (promise->flushes && truth->has_subnormal_argument) return 0;
  if (!isfinite(nearest) || !isfinite(actual) || truth->type == KILN_SPEC_INDEX) {
    return kiln_spec_identical(actual, nearest) ? 0 : INFINITY;
  }
  const double distance = fabs(actual - nearest - truth->residue * truth->ulp);
  const int relative = promise->unit == KILN_UNIT_RELATIVE;
  if (promise->unit == KILN_UNIT_ABSOLUTE) return distance;
  if (relative && truth->magnitude > smallest) return distance / truth->magnitude;
  const int exact = spec->strict && !relative && promise->bound <= 0.5;
  const int tiny = fabs(nearest) < smallest || (promise->flushes && fabs(nearest) == smallest);
  if (tiny && (promise->flushes || !exact))
    return fabs(actual - nearest) <= smallest ? 0 : INFINITY;
  if (exact && !kiln_spec_identical(actual, nearest)) return INFINITY;
  return relative ? distance / truth->magnitude
                  : fabs((actual - nearest) / truth->ulp - truth->residue);
}

// The reference's own error, in the promise's unit. It counts for f64 where libm has nothing wider
// than double, and for a row, whose reference is in double. Hashes still tie those to other
// targets.
static inline double kiln_judge_reference_error(const kiln_spec* spec,
                                                const kiln_judge_promise* promise) {
#if defined(__wasm__) || LDBL_MANT_DIG == DBL_MANT_DIG
  const int in_double = 1;
#else
  const int in_double = spec->expect_row != NULL;
#endif
  if (promise->unit != KILN_UNIT_ULP || (spec->strict && promise->bound <= 0.5)) return 0;
  if (in_double && spec->input_type == KILN_SPEC_F64) return 2;
  return spec->strict ? 0 : 0.001;
}

static inline double kiln_judge_allowed_error(const kiln_spec* spec,
                                              const kiln_judge_promise* promise) {
  return promise->bound + kiln_judge_reference_error(spec, promise);
}

static inline int kiln_judge_out_of_range(const kiln_spec* spec, double actual) {
  // The limits are rounded as an output would be, and only when it matters, since that is slow.
  return (actual < spec->lowest_result &&
          actual < kiln_spec_round(spec->output_type, spec->lowest_result)) ||
         (actual > spec->highest_result &&
          actual > kiln_spec_round(spec->output_type, spec->highest_result));
}

// The first of the worst values in `written`. One outside the op's range is infinitely wrong.
static inline kiln_judge_finding kiln_judge_worst(const kiln_judge_case* call,
                                                  const kiln_judge_promise* promise,
                                                  const kiln_judge_truth* truths,
                                                  const void* const* written) {
  const kiln_spec* spec = call->spec;
  kiln_judge_finding worst = {0, 0, 0, 0, 0, 0};
  for (size_t buffer = 0; buffer < kiln_spec_written(spec); buffer++) {
    for (size_t i = 0; i < kiln_spec_written_count(spec, buffer, call->n); i++, truths++) {
      const double actual = kiln_spec_get(truths->type, written[buffer], i);
      const int outside = buffer < spec->outputs && kiln_judge_out_of_range(spec, actual);
      const double error = outside ? INFINITY : kiln_judge_error(spec, promise, truths, actual);
      const kiln_judge_finding found = {error, outside, buffer, i, actual, truths->nearest};
      if (error > worst.error) worst = found;
    }
  }
  return worst;
}

// Whether a value matches a known answer. With `within` of zero, and for an index, it must be
// exact.
static inline int kiln_judge_matches(kiln_spec_type type, double actual, double known,
                                     double within) {
  return kiln_spec_identical(actual, kiln_spec_round(type, known)) ||
         (within > 0 && type != KILN_SPEC_INDEX && fabs(actual - known) <= within);
}

enum { KILN_JUDGE_TEXT_BYTES = 2048 };

// "a = 4, b = 0 gives -1, not 5". A row's text starts with its length and the place in it.
static inline void kiln_judge_describe(const kiln_judge_case* call, const kiln_judge_finding* found,
                                       char text[KILN_JUDGE_TEXT_BYTES]) {
  const kiln_spec* spec = call->spec;
  const int digits = spec->input_type == KILN_SPEC_F64 ? 17 : 9;
  const int is_result = found->buffer >= spec->outputs;
  const char* separator = "";
  if (spec->expect_row != NULL) {
    text += snprintf(text, 80, "n = %lu, %s%.32s", (unsigned long)call->n,
                     is_result ? "result " : "", spec->written_names[found->buffer]);
    if (!is_result) text += snprintf(text, 32, "[%lu]", (unsigned long)found->index);
    separator = ", ";
  }
  for (size_t i = 0; i < spec->inputs + spec->scalars; i++) {
    if (is_result && i < spec->inputs && call->inputs[i] != NULL) continue;
    text += snprintf(text, 40, "%s%.32s = ", separator, spec->arguments[i].name);
    separator = ", ";
    if (i >= spec->inputs) {
      text += snprintf(text, 32, "%.*g", digits, call->scalars[i - spec->inputs]);
    } else if (call->inputs[i] != NULL) {
      text += snprintf(text, 32, "%.*g", digits,
                       kiln_spec_get(spec->input_type, call->inputs[i], found->index));
    } else {
      text += snprintf(text, 32, "null");
    }
  }
  snprintf(text, 80, " gives %.*g, not %.*g", digits, found->actual, digits, found->expected);
}

#endif  // KILN_TEST_HARNESS_PORTABLE_JUDGE_H_
