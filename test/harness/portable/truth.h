// What an op's reference says that a call should give.
#ifndef KILN_TEST_HARNESS_PORTABLE_TRUTH_H_
#define KILN_TEST_HARNESS_PORTABLE_TRUTH_H_

#include <float.h>
#include <stdio.h>
#include <stdlib.h>

#include "../spec.h"

// The arguments of one call. An absent input is null.
typedef struct kiln_judge_case {
  const kiln_spec* spec;
  size_t n;
  const void* inputs[KILN_SPEC_MAX_OPERANDS];
  const double* scalars;
} kiln_judge_case;

// A true value, as seen from the type that holds it.
typedef struct kiln_judge_truth {
  double nearest;
  double residue;  // The true value less `nearest`, in ULP.
  double ulp;
  double magnitude;
  kiln_spec_type type;
  int has_subnormal_argument;
} kiln_judge_truth;

static inline void* kiln_allocate(size_t bytes) {
  void* memory = calloc(bytes + 1, 1);  // calloc may refuse a size of zero.
  if (memory == NULL) {
    fprintf(stderr, "out of memory\n");
    exit(2);
  }
  return memory;
}

// Of the type that the op computes in. A subnormal f16 is normal there, so nothing flushes it.
static inline double kiln_judge_smallest_normal(const kiln_spec* spec) {
  return spec->input_type == KILN_SPEC_F64 ? DBL_MIN : FLT_MIN;
}

static inline int kiln_judge_any_subnormal(const kiln_spec* spec, const double* values,
                                           size_t count) {
  for (size_t i = 0; i < count; i++) {
    if (values[i] != 0 && fabs(values[i]) < kiln_judge_smallest_normal(spec)) return 1;
  }
  return 0;
}

// What a relative error is measured against.
static inline double kiln_judge_magnitude(const kiln_spec* spec, double first_input, double truth) {
  return first_input < spec->absolute_below ? 1 : fabs(truth) + spec->error_floor;
}

static inline kiln_judge_truth kiln_judge_truth_of(const kiln_spec* spec, kiln_spec_type type,
                                                   long double value, double first_input,
                                                   int has_subnormal_argument) {
  const double nearest = kiln_spec_round(type, value);
  kiln_judge_truth truth = {nearest, 0,
                            1,       kiln_judge_magnitude(spec, first_input, nearest),
                            type,    has_subnormal_argument};
  if (kiln_spec_is_integer(type) || !isfinite(nearest)) return truth;
  // Just below a power of two, the ULP is still the smaller one. Users' ops may take the larger.
  const int rounded_up = spec->strict && fabs(nearest) > fabsl(value);
  truth.ulp = kiln_spec_ulp(type, rounded_up ? nextafter(nearest, 0) : nearest);
  truth.residue = (double)((value - nearest) / truth.ulp);
  return truth;
}

static inline void kiln_judge_expect_map(const kiln_judge_case* call, kiln_judge_truth* truths) {
  const kiln_spec* spec = call->spec;
  double arguments[2 * KILN_SPEC_MAX_OPERANDS] = {0};
  for (size_t i = 0; i < spec->scalars; i++) arguments[spec->inputs + i] = call->scalars[i];
  for (size_t i = 0; i < call->n; i++) {
    for (size_t input = 0; input < spec->inputs; input++) {
      const void* buffer = call->inputs[input];
      if (buffer != NULL) arguments[input] = kiln_spec_get(spec->input_type, buffer, i);
    }
    const int subnormal = kiln_judge_any_subnormal(spec, arguments, spec->inputs + spec->scalars);
    long double values[KILN_SPEC_MAX_OPERANDS];
    spec->expect(arguments, values);
    for (size_t output = 0; output < spec->outputs; output++) {
      truths[output * call->n + i] =
          kiln_judge_truth_of(spec, spec->output_type, values[output], arguments[0], subnormal);
    }
  }
}

static inline void kiln_judge_expect_row(const kiln_judge_case* call, kiln_judge_truth* truths) {
  const kiln_spec* spec = call->spec;
  const size_t n = call->n, written = kiln_spec_written(spec);
  // The spare element holds a result, even when n is 0.
  const size_t stride = n + 1;
  double* memory = (double*)kiln_allocate((spec->inputs + written) * stride * sizeof(double));
  const double* inputs[KILN_SPEC_MAX_OPERANDS] = {NULL};
  double* outputs[KILN_SPEC_MAX_WRITTEN] = {NULL};
  // One subnormal argument can reach everything that the call writes.
  int subnormal = kiln_judge_any_subnormal(spec, call->scalars, spec->scalars);
  for (size_t input = 0; input < spec->inputs; input++) {
    if (call->inputs[input] == NULL) continue;
    double* row = memory + input * stride;
    for (size_t i = 0; i < n; i++) row[i] = kiln_spec_get(spec->input_type, call->inputs[input], i);
    subnormal |= kiln_judge_any_subnormal(spec, row, n);
    inputs[input] = row;
  }
  for (size_t i = 0; i < written; i++) outputs[i] = memory + (spec->inputs + i) * stride;
  spec->expect_row(n, inputs, call->scalars, outputs);
  for (size_t buffer = 0; buffer < written; buffer++) {
    for (size_t i = 0; i < kiln_spec_written_count(spec, buffer, n); i++) {
      const double first_input = buffer < spec->outputs ? memory[i] : NAN;
      *truths++ = kiln_judge_truth_of(spec, kiln_spec_written_type(spec, buffer),
                                      outputs[buffer][i], first_input, subnormal);
    }
  }
  free(memory);
}

static inline size_t kiln_judge_truth_count(const kiln_judge_case* call) {
  return call->spec->outputs * call->n + call->spec->results;
}

// Fills `truths` for each written buffer in turn.
static inline void kiln_judge_expect(const kiln_judge_case* call, kiln_judge_truth* truths) {
  if (call->spec->expect_row != NULL) {
    kiln_judge_expect_row(call, truths);
  } else {
    kiln_judge_expect_map(call, truths);
  }
}

#endif  // KILN_TEST_HARNESS_PORTABLE_TRUTH_H_
