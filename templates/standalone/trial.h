// Buffers and typical arguments for calling any elementwise kernel, with nothing but libc.
#ifndef KILN_STANDALONE_TRIAL_H_
#define KILN_STANDALONE_TRIAL_H_

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../../test/harness/spec.h"

typedef struct kiln_subject {
  const char* name;
  const kiln_spec* spec;
  kiln_function function;
  kiln_cpu_features features;
  double error_bound;
  kiln_unit error_unit;
  int approx;
} kiln_subject;

typedef struct kiln_trial {
  const kiln_spec* spec;
  char* memory;
  const void* inputs[KILN_SPEC_MAX_OPERANDS];
  void* outputs[KILN_SPEC_MAX_OPERANDS];
  double scalars[KILN_SPEC_MAX_OPERANDS];
  kiln_spec_extra extra;
} kiln_trial;

// In [0, 1).
static double kiln_random(uint32_t* seed) {
  *seed = *seed * UINT32_C(1664525) + UINT32_C(1013904223);
  return *seed / 4294967296.0;
}

static double kiln_as_input(const kiln_spec* spec, double value) {
  return spec->input_type == KILN_SPEC_F32 ? (float)value : value;
}

// Any byte, or a number within 8 and within the argument's domain.
static double kiln_draw(const kiln_spec* spec, size_t argument, uint32_t* seed) {
  const kiln_spec_argument* domain = &spec->arguments[argument];
  const double share = kiln_random(seed);
  if (domain->typical == domain->typical) return domain->typical;
  if (spec->input_type == KILN_SPEC_QU8) return (int)(256 * share);
  if (spec->input_type == KILN_SPEC_QS8) return (int)(256 * share) - 128;
  const double low = domain->lowest < -8 && domain->highest > -8 ? -8 : domain->lowest;
  const double high = domain->highest > 8 && low < 8 ? 8 : domain->highest;
  const double span = high - low < 16 ? high - low : 16;
  return kiln_as_input(spec, high < -8 ? high - span * share : low + span * share);
}

static char* kiln_allocate(size_t bytes) {
  char* memory = (char*)calloc(bytes, 1);
  if (memory == NULL) {
    fprintf(stderr, "out of memory\n");
    exit(2);
  }
  return memory;
}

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
  const kiln_spec_type wider =
      kiln_spec_is_byte(spec->input_type) ? spec->output_type : spec->input_type;
  // Buffers start on cache lines, and at different offsets in a page, where they would alias.
  const size_t stride = (size * kiln_spec_size(wider) + 4095) / 4096 * 4096 + 320;
  memset(trial, 0, sizeof(*trial));
  trial->spec = spec;
  trial->memory = kiln_allocate((spec->inputs + spec->outputs) * stride + 64);
  char* next = trial->memory + (0 - (uintptr_t)trial->memory) % 64;
  for (size_t output = 0; output < spec->outputs; output++, next += stride) {
    trial->outputs[output] = next;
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

#endif  // KILN_STANDALONE_TRIAL_H_
