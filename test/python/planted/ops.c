// Hand-written ops with their specs, one for each form of signature. -DFAULT=NAME breaks one.
#include <string.h>

#include "test/harness/spec.h"

enum {
  NONE,
  MISSES_THE_LAST_ELEMENT,
  FORGETS_THE_SHIFT_WITHOUT_A_WEIGHT,
  STORES_A_NULL_RESULT,
  LEAVES_A_RESULT_UNSET,
  PICKS_THE_LAST_TIE,
  SKIPS_NAN,
  ROUNDS_TIES_AWAY,
  FLUSHES_SUBNORMALS
};

#ifndef FAULT
#define FAULT NONE
#endif

// y = (x - largest) * weight * scale, with `largest` as a result.
static void shift(kiln_spec_call call) {
  const float *x = call.inputs[0], *weight = call.inputs[1];
  float *y = call.outputs[0], *result = call.outputs[1];
  float largest = -INFINITY;
  for (size_t i = 0; i + (FAULT == MISSES_THE_LAST_ELEMENT && call.n > 40) < call.n; i++) {
    if (x[i] > largest) largest = x[i];
  }
  for (size_t i = 0; i < call.n; i++) {
    const int forgets = FAULT == FORGETS_THE_SHIFT_WITHOUT_A_WEIGHT && weight == NULL;
    const double shifted = (double)x[i] - (forgets ? 0 : largest);
    y[i] = (float)(shifted * (weight == NULL ? 1 : weight[i]) * call.extra->scalars.f32[0]);
  }
  if (FAULT == LEAVES_A_RESULT_UNSET && call.n == 0) return;
  if (result != NULL || FAULT == STORES_A_NULL_RESULT) *result = largest;
}

static void expect_shift(size_t n, const double* const* inputs, const double* scalars,
                         double* const* outputs) {
  *outputs[1] = -INFINITY;
  for (size_t i = 0; i < n; i++) {
    if (!isnan(inputs[0][i])) *outputs[1] = fmax(*outputs[1], inputs[0][i]);
  }
  for (size_t i = 0; i < n; i++) {
    const double weight = inputs[1] == NULL ? 1 : inputs[1][i];
    outputs[0][i] = (inputs[0][i] - *outputs[1]) * weight * scalars[0];
  }
}

static void argmax(kiln_spec_call call) {
  const float* x = call.inputs[0];
  size_t best = 0;
  for (size_t i = 1; i < call.n && !isnan(x[best]); i++) {
    const int wins = FAULT == PICKS_THE_LAST_TIE ? x[i] >= x[best] : x[i] > x[best];
    if (wins || (isnan(x[i]) && FAULT != SKIPS_NAN)) best = i;
  }
  *(size_t*)call.outputs[0] = best;
}

static void expect_argmax(size_t n, const double* const* inputs, const double* scalars,
                          double* const* outputs) {
  (void)scalars;
  size_t best = n == 0 ? 0 : n - 1;
  for (size_t i = n; i-- != 0;) {
    if (isnan(inputs[0][i]) || inputs[0][i] >= inputs[0][best]) best = i;
  }
  *outputs[0] = (double)best;
}

static void narrow(kiln_spec_call call) {
  const float* x = call.inputs[0];
  for (size_t i = 0; i < call.n; i++) {
    uint32_t bits = 0;
    memcpy(&bits, &x[i], sizeof(bits));
    bits += 0x7FFF + (FAULT == ROUNDS_TIES_AWAY ? 1 : bits >> 16 & 1);
    ((uint16_t*)call.outputs[0])[i] = isnan(x[i]) ? 0x7FC0 : (uint16_t)(bits >> 16);
  }
}

static void widen(kiln_spec_call call) {
  for (size_t i = 0; i < call.n; i++) {
    uint32_t bits = (uint32_t)((const uint16_t*)call.inputs[0])[i] << 16;
    if (FAULT == FLUSHES_SUBNORMALS && (bits & 0x7F800000) == 0) bits &= 0x80000000;
    memcpy((float*)call.outputs[0] + i, &bits, sizeof(bits));
  }
}

static void expect_identity(const double* arguments, long double* results) {
  results[0] = arguments[0];
}

static void prepare_scale(const double* scalars, kiln_spec_extra* extra) {
  extra->scalars.f32[0] = (float)scalars[0];
}

static void prepare_nothing(const double* scalars, kiln_spec_extra* extra) {
  (void)scalars, (void)extra;
}

static void run(kiln_function kernel, kiln_spec_call call, size_t repeats) {
  while (repeats-- != 0) ((void (*)(kiln_spec_call))kernel)(call);
}

static const kiln_spec_argument arguments[] = {
    {"x", KILN_ROLE_ELEMENT, -INFINITY, INFINITY, NAN, 0},
    {"weight", KILN_ROLE_ELEMENT, -8, 8, NAN, 1},
    {"scale", KILN_ROLE_ELEMENT, 0.5, 2, 1.5, 0},
};

static const char* const written_names[] = {"y", "largest"};

// x, weight, scale, y and largest.
static const double shift_values[] = {1, 3, 2, 5, 0.5, -2, 0, 3};
static const kiln_spec_example shift_example = {2, shift_values, 0};

#define SPEC(name, from, to, ...)                                                           \
  &(const kiln_spec) {                                                                      \
    .op = name, .input_type = KILN_SPEC_##from, .output_type = KILN_SPEC_##to, .strict = 1, \
    .arguments = arguments, .lowest_result = -INFINITY, .highest_result = INFINITY,         \
    .written_names = written_names, .absolute_below = -INFINITY, .run = run, __VA_ARGS__    \
  }

const kiln_spec* const kiln_specs[] = {
    SPEC("shift", F32, F32, .inputs = 2, .scalars = 1, .outputs = 1, .results = 1,
         .result_type = KILN_SPEC_F32, .optional_groups = 1, .examples = &shift_example,
         .example_count = 1, .prepare = prepare_scale, .expect_row = expect_shift),
    SPEC("argmax", F32, F32, .inputs = 1, .results = 1, .result_type = KILN_SPEC_INDEX,
         .prepare = prepare_nothing, .expect_row = expect_argmax),
    SPEC("narrow", F32, BF16, .inputs = 1, .outputs = 1, .prepare = prepare_nothing,
         .expect = expect_identity),
    SPEC("widen", BF16, F32, .inputs = 1, .outputs = 1, .prepare = prepare_nothing,
         .expect = expect_identity),
    NULL,
};

#define KERNEL(op_name, bound)           \
  {.name = #op_name,                     \
   .op = #op_name,                       \
   .function = (kiln_function)(op_name), \
   .tile = 4,                            \
   .error_unit = KILN_UNIT_ULP,          \
   .error_bound = (bound)}

// A registry, in the order of the specs.
static const kiln_kernel kernels[] = {KERNEL(shift, 1), KERNEL(argmax, 0), KERNEL(narrow, 0.5),
                                      KERNEL(widen, 0)};

kiln_cpu_features kiln_cpu_detect(void) { return 0; }

size_t kiln_kernel_count(void) { return sizeof(kernels) / sizeof(kernels[0]); }

const kiln_kernel* kiln_kernel_at(size_t index) { return &kernels[index]; }

const kiln_kernel* kiln_kernel_best(const char* op, kiln_cpu_features features, uint32_t flags) {
  (void)features, (void)flags;
  const kiln_kernel* kernel = kernels;
  while (strcmp(kernel->op, op) != 0) kernel++;
  return kernel;
}
