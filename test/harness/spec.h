// The form of the generated tables (gen/<op>/<op>-spec.c) that tests and benchmarks read.
#ifndef KILN_TEST_HARNESS_SPEC_H_
#define KILN_TEST_HARNESS_SPEC_H_

#include "../../include/kiln.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { KILN_SPEC_MAX_OPERANDS = 12 };

typedef int kiln_spec_type;
enum { KILN_SPEC_F32, KILN_SPEC_F64, KILN_SPEC_QU8, KILN_SPEC_QS8 };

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
  void* const* outputs;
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
  double arguments[2 * KILN_SPEC_MAX_OPERANDS];
  double results[KILN_SPEC_MAX_OPERANDS];
  double within;  // Zero asks for the very bits.
} kiln_spec_example;

// The worst input that a sweep found for one class.
typedef struct kiln_spec_worst {
  kiln_class arithmetic;
  double at, error;
} kiln_spec_worst;

// An op on vectors. Its arguments are the inputs, then the scalars, whatever their role.
typedef struct kiln_spec {
  const char* op;
  kiln_spec_type input_type, output_type;
  size_t inputs, scalars, outputs, optional_groups;
  const kiln_spec_argument* arguments;
  double lowest_result, highest_result;
  double error_floor, absolute_below;  // See kiln_spec_magnitude.
  int odd;
  const kiln_spec_example* examples;
  size_t example_count;
  const kiln_spec_worst* worst;
  size_t worst_count;
  kiln_function direct;  // The dispatched function, if it has the kernels' signature.
  void (*prepare)(const double* scalars, kiln_spec_extra* extra);
  void (*run)(kiln_function kernel, kiln_spec_call call, size_t repeats);
  // One of these is null. In a row, each result depends on all the inputs.
  void (*expect)(const double* arguments, long double* results);
  void (*expect_row)(size_t n, const double* x, double* y);
} kiln_spec;

static inline int kiln_spec_is_byte(kiln_spec_type type) {
  return type == KILN_SPEC_QU8 || type == KILN_SPEC_QS8;
}

static inline size_t kiln_spec_size(kiln_spec_type type) {
  if (kiln_spec_is_byte(type)) return 1;
  return type == KILN_SPEC_F32 ? sizeof(float) : sizeof(double);
}

static inline double kiln_spec_get(kiln_spec_type type, const void* buffer, size_t index) {
  if (type == KILN_SPEC_F32) return ((const float*)buffer)[index];
  if (type == KILN_SPEC_F64) return ((const double*)buffer)[index];
  return type == KILN_SPEC_QU8 ? ((const uint8_t*)buffer)[index] : ((const int8_t*)buffer)[index];
}

static inline void kiln_spec_set(kiln_spec_type type, void* buffer, size_t index, double value) {
  if (type == KILN_SPEC_F32) ((float*)buffer)[index] = (float)value;
  if (type == KILN_SPEC_F64) ((double*)buffer)[index] = value;
  if (type == KILN_SPEC_QU8) ((uint8_t*)buffer)[index] = (uint8_t)value;
  if (type == KILN_SPEC_QS8) ((int8_t*)buffer)[index] = (int8_t)value;
}

// What a relative error is measured against.
static inline double kiln_spec_magnitude(const kiln_spec* spec, double first_input, double truth) {
  if (first_input < spec->absolute_below) return 1;
  return (truth < 0 ? -truth : truth) + spec->error_floor;
}

// The specs in this program. The last is null.
extern const kiln_spec* const kiln_specs[];

#ifdef __cplusplus
}
#endif

#endif  // KILN_TEST_HARNESS_SPEC_H_
