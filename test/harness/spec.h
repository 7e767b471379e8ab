// The form of the generated tables (gen/<op>/<op>-spec.c) that tests and benchmarks read.
#ifndef KILN_TEST_HARNESS_SPEC_H_
#define KILN_TEST_HARNESS_SPEC_H_

#include "../../include/kiln.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { KILN_SPEC_MAX_OPERANDS = 12 };

// A kernel's scalar arguments, or its params struct.
typedef union kiln_spec_extra {
  float f32[KILN_SPEC_MAX_OPERANDS];
  double f64[KILN_SPEC_MAX_OPERANDS];
} kiln_spec_extra;

typedef struct kiln_spec_call {
  size_t n;
  const void* const* inputs;
  void* const* outputs;
  const kiln_spec_extra* extra;
} kiln_spec_call;

typedef struct kiln_spec_argument {
  const char* name;
  double lowest, highest;   // Where the error bound holds.
  unsigned optional_group;  // A bit shared by the inputs that may be null together, or 0.
} kiln_spec_argument;

typedef struct kiln_spec_example {
  double arguments[2 * KILN_SPEC_MAX_OPERANDS];
  double results[KILN_SPEC_MAX_OPERANDS];
  double within;  // Zero asks for the very bits.
} kiln_spec_example;

// The worst input that a sweep found for one class.
typedef struct kiln_spec_worst {
  kiln_class arithmetic;
  double at, error;
} kiln_spec_worst;

// An elementwise op. Its arguments are the inputs, then the scalars.
typedef struct kiln_spec {
  const char* op;
  const char* type;
  size_t element_size, inputs, scalars, outputs, optional_groups;
  const kiln_spec_argument* arguments;
  double lowest_result, highest_result;
  int odd;
  const kiln_spec_example* examples;
  size_t example_count;
  const kiln_spec_worst* worst;
  size_t worst_count;
  kiln_function direct;  // The dispatched function, if it has the kernels' signature.
  void (*prepare)(const double* scalars, kiln_spec_extra* extra);
  void (*run)(kiln_function kernel, kiln_spec_call call, size_t repeats);
  void (*expect)(const double* arguments, long double* results);
} kiln_spec;

// The specs in this program. The last is null.
extern const kiln_spec* const kiln_specs[];

#ifdef __cplusplus
}
#endif

#endif  // KILN_TEST_HARNESS_SPEC_H_
