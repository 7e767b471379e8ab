// The form of the generated tables (gen/<op>/<op>-spec.c) that tests and benchmarks read.
#ifndef KILN_TEST_HARNESS_SPEC_H_
#define KILN_TEST_HARNESS_SPEC_H_

#include "../../include/kiln.h"
#include "portable/types.h"

#ifdef __cplusplus
extern "C" {
#endif

// An op has at most so many inputs, scalars, outputs and results: that many of each.
enum { KILN_SPEC_MAX_OPERANDS = 12, KILN_SPEC_MAX_WRITTEN = 2 * KILN_SPEC_MAX_OPERANDS };

// An element is an input or a plain scalar. The other roles fill a params struct.
typedef int kiln_spec_role;
enum {
  KILN_ROLE_ELEMENT,
  KILN_ROLE_ZERO_POINT,
  KILN_ROLE_SCALE,
  KILN_ROLE_MINIMUM,
  KILN_ROLE_MAXIMUM
};

// A kernel's scalar arguments and its params struct.
typedef struct kiln_spec_extra {
  union {
    float f32[KILN_SPEC_MAX_OPERANDS];
    double f64[KILN_SPEC_MAX_OPERANDS];
    uint8_t qu8[KILN_SPEC_MAX_OPERANDS];
    int8_t qs8[KILN_SPEC_MAX_OPERANDS];
  } scalars;
  unsigned char params[64];
} kiln_spec_extra;

typedef struct kiln_spec_call {
  size_t n;
  const void* const* inputs;
  void* const* outputs;  // Then one element for each result.
  const kiln_spec_extra* extra;
} kiln_spec_call;

typedef struct kiln_spec_argument {
  const char* name;
  kiln_spec_role role;
  double lowest, highest;   // Where the error bound holds.
  double typical;           // NaN where any value is.
  unsigned optional_group;  // A bit shared by the inputs that may be null together, or 0.
} kiln_spec_argument;

typedef struct kiln_spec_example {
  size_t n;              // 1 for a map.
  const double* values;  // The inputs (n each), the scalars, the outputs (n each), the results.
  double within;         // Zero asks for the very bits.
} kiln_spec_example;

// The worst input that a sweep found for one class.
typedef struct kiln_spec_worst {
  kiln_class arithmetic;
  double at, error;
} kiln_spec_worst;

// An op on vectors: a map, or an op on a row. Its arguments are the inputs, then the scalars,
// whatever their role. An output has n elements, and a result has one for the whole row.
typedef struct kiln_spec {
  const char* op;
  kiln_spec_type input_type, output_type, result_type;
  size_t inputs, scalars, outputs, results, optional_groups;
  const kiln_spec_argument* arguments;
  const char* const* written_names;      // The outputs, then the results.
  double lowest_result, highest_result;  // Of the outputs.
  double error_floor, absolute_below;    // See kiln_judge_magnitude.
  int strict;                            // Set for Kiln's own ops: see kiln_judge_error.
  int odd;
  const kiln_spec_example* examples;
  size_t example_count;
  const kiln_spec_worst* worst;
  size_t worst_count;
  kiln_function direct;  // The dispatched function, if it has the kernels' signature.
  void (*prepare)(const double* scalars, kiln_spec_extra* extra);
  void (*run)(kiln_function kernel, kiln_spec_call call, size_t repeats);
  // One of these is null. An absent input is zero to a map's reference, and null to a row's.
  void (*expect)(const double* arguments, long double* results);
  void (*expect_row)(size_t n, const double* const* inputs, const double* scalars,
                     double* const* outputs);
} kiln_spec;

// How many buffers a call writes: the outputs, then the results.
static inline size_t kiln_spec_written(const kiln_spec* spec) {
  return spec->outputs + spec->results;
}

static inline kiln_spec_type kiln_spec_written_type(const kiln_spec* spec, size_t buffer) {
  return buffer < spec->outputs ? spec->output_type : spec->result_type;
}

static inline size_t kiln_spec_written_count(const kiln_spec* spec, size_t buffer, size_t n) {
  return buffer < spec->outputs ? n : 1;
}

static inline size_t kiln_spec_written_bytes(const kiln_spec* spec, size_t buffer, size_t n) {
  return kiln_spec_written_count(spec, buffer, n) *
         kiln_spec_size(kiln_spec_written_type(spec, buffer));
}

// A lone result is the function's return value. Any other is a pointer, which may be null.
static inline int kiln_spec_may_skip(const kiln_spec* spec, size_t buffer) {
  return buffer >= spec->outputs && kiln_spec_written(spec) > 1;
}

static inline int kiln_spec_works_in_place(const kiln_spec* spec) {
  return spec->outputs != 0 && spec->input_type == spec->output_type;
}

static inline const double* kiln_spec_example_scalars(const kiln_spec* spec,
                                                      const kiln_spec_example* example) {
  return example->values + spec->inputs * example->n;
}

// What the example expects in one written buffer.
static inline const double* kiln_spec_example_answers(const kiln_spec* spec,
                                                      const kiln_spec_example* example,
                                                      size_t buffer) {
  const double* answers = kiln_spec_example_scalars(spec, example) + spec->scalars;
  for (size_t i = 0; i < buffer; i++) answers += kiln_spec_written_count(spec, i, example->n);
  return answers;
}

// The specs in this program. The last is null.
extern const kiln_spec* const kiln_specs[];

#ifdef __cplusplus
}
#endif

#endif  // KILN_TEST_HARNESS_SPEC_H_
