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

static double kiln_element(const kiln_spec* spec, const void* buffer, size_t index) {
  if (spec->element_size == sizeof(double)) return ((const double*)buffer)[index];
  if (spec->element_size == sizeof(float)) return ((const float*)buffer)[index];
  return ((const uint8_t*)buffer)[index];
}

static void kiln_set_element(const kiln_spec* spec, void* buffer, size_t index, double value) {
  if (spec->element_size == sizeof(double)) {
    ((double*)buffer)[index] = value;
  } else if (spec->element_size == sizeof(float)) {
    ((float*)buffer)[index] = (float)value;
  } else {
    ((uint8_t*)buffer)[index] = (uint8_t)value;
  }
}

// Any byte, or a number within 8 and within the argument's domain.
static double kiln_draw(const kiln_spec* spec, size_t argument, uint32_t* seed) {
  *seed = *seed * UINT32_C(1664525) + UINT32_C(1013904223);
  if (spec->element_size == 1) return *seed >> 24;
  const kiln_spec_argument* domain = &spec->arguments[argument];
  const double low = domain->lowest < -8 && domain->highest > -8 ? -8 : domain->lowest;
  const double high = domain->highest > 8 && low < 8 ? 8 : domain->highest;
  const double value = low + (high - low < 16 ? high - low : 16) * (*seed / 4294967296.0);
  return spec->element_size == sizeof(float) ? (float)value : value;
}

static int kiln_ends_with(const char* text, const char* end) {
  return strlen(text) >= strlen(end) && strcmp(text + strlen(text) - strlen(end), end) == 0;
}

// A quantized op's scalars show their role by the end of their names.
static double kiln_typical_scalar(const kiln_spec* spec, size_t argument, uint32_t* seed) {
  const char* name = spec->arguments[argument].name;
  const int quantized = spec->element_size == 1;
  if (kiln_ends_with(name, "scale")) return 0.0071f;
  if (kiln_ends_with(name, "_min")) return quantized ? 1 : -6;
  if (kiln_ends_with(name, "_max")) return quantized ? 254 : 6;
  return quantized ? 120.0 + (double)argument : kiln_draw(spec, argument, seed);
}

static char* kiln_allocate(size_t bytes) {
  char* memory = (char*)calloc(bytes, 1);
  if (memory == NULL) {
    fprintf(stderr, "out of memory\n");
    exit(2);
  }
  return memory;
}

// Free `memory` afterwards.
static void kiln_trial_init(kiln_trial* trial, const kiln_spec* spec, size_t size) {
  // Buffers start on cache lines, and at different offsets in a page, where they would alias.
  const size_t stride = (size * spec->element_size + 4095) / 4096 * 4096 + 320;
  uint32_t seed = 1;
  memset(trial, 0, sizeof(*trial));
  trial->spec = spec;
  trial->memory = kiln_allocate((spec->inputs + spec->outputs) * stride + 64);
  char* next = trial->memory + (0 - (uintptr_t)trial->memory) % 64;
  for (size_t output = 0; output < spec->outputs; output++, next += stride) {
    trial->outputs[output] = next;
  }
  for (size_t input = 0; input < spec->inputs; input++, next += stride) {
    for (size_t i = 0; i < size; i++) {
      kiln_set_element(spec, next, i, kiln_draw(spec, input, &seed));
    }
    trial->inputs[input] = next;
  }
  for (size_t scalar = 0; scalar < spec->scalars; scalar++) {
    trial->scalars[scalar] = kiln_typical_scalar(spec, spec->inputs + scalar, &seed);
  }
  spec->prepare(trial->scalars, &trial->extra);
}

static void kiln_trial_run(const kiln_trial* trial, kiln_function kernel, size_t n,
                           size_t repeats) {
  const kiln_spec_call call = {n, trial->inputs, trial->outputs, &trial->extra};
  trial->spec->run(kernel, call, repeats);
}

#endif  // KILN_STANDALONE_TRIAL_H_
