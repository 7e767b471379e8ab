// Buffers and typical arguments for calling any kernel on vectors, with nothing but libc.
#ifndef KILN_STANDALONE_TRIAL_H_
#define KILN_STANDALONE_TRIAL_H_

#include <string.h>

#include "../../test/harness/portable/draw.h"
#include "../../test/harness/portable/truth.h"

typedef struct kiln_subject {
  const char* name;
  const kiln_spec* spec;
  kiln_function function;  // Null for a private kernel, until it is found in the registry.
  kiln_cpu_features features;
  double error_bound;
  kiln_unit error_unit;
  int approx;
} kiln_subject;

typedef struct kiln_trial {
  const kiln_spec* spec;
  char* memory;
  const void* inputs[KILN_SPEC_MAX_OPERANDS];
  void* outputs[KILN_SPEC_MAX_WRITTEN];  // Then the results.
  double scalars[KILN_SPEC_MAX_OPERANDS];
  kiln_spec_extra extra;
} kiln_trial;

typedef double kiln_drawer(const kiln_spec* spec, size_t argument, uint32_t* seed);

static void kiln_trial_fill(kiln_trial* trial, size_t size, kiln_drawer* draw, uint32_t seed) {
  const kiln_spec* spec = trial->spec;
  for (size_t input = 0; input < spec->inputs; input++) {
    for (size_t i = 0; i < size; i++) {
      kiln_spec_set(spec->input_type, (void*)trial->inputs[input], i, draw(spec, input, &seed));
    }
  }
  for (size_t scalar = 0; scalar < spec->scalars; scalar++) {
    trial->scalars[scalar] = draw(spec, spec->inputs + scalar, &seed);
  }
  spec->prepare(trial->scalars, &trial->extra);
}

// Free `memory` afterwards.
static void kiln_trial_init(kiln_trial* trial, const kiln_spec* spec, size_t size) {
  const size_t from = kiln_spec_size(spec->input_type), to = kiln_spec_size(spec->output_type);
  // Buffers start on cache lines, and at different offsets in a page, where they would alias.
  const size_t stride = (size * (from > to ? from : to) + 4095) / 4096 * 4096 + 320;
  memset(trial, 0, sizeof(*trial));
  trial->spec = spec;
  trial->memory = (char*)kiln_allocate((spec->inputs + kiln_spec_written(spec)) * stride + 64);
  char* next = trial->memory + (0 - (uintptr_t)trial->memory) % 64;
  for (size_t buffer = 0; buffer < kiln_spec_written(spec); buffer++, next += stride) {
    trial->outputs[buffer] = next;
  }
  for (size_t input = 0; input < spec->inputs; input++, next += stride) {
    trial->inputs[input] = next;
  }
  kiln_trial_fill(trial, size, kiln_draw, 1);
}

static void kiln_trial_run(const kiln_trial* trial, kiln_function kernel, size_t n,
                           size_t repeats) {
  const kiln_spec_call call = {n, trial->inputs, trial->outputs, &trial->extra};
  trial->spec->run(kernel, call, repeats);
}

static kiln_judge_case kiln_trial_case(const kiln_trial* trial, size_t n) {
  kiln_judge_case call = {trial->spec, n, {NULL}, trial->scalars};
  memcpy((void*)call.inputs, (const void*)trial->inputs, sizeof(call.inputs));
  return call;
}

#endif  // KILN_STANDALONE_TRIAL_H_
