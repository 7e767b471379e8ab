// Seeded typical arguments, for programs that have only libc.
#ifndef KILN_TEST_HARNESS_PORTABLE_DRAW_H_
#define KILN_TEST_HARNESS_PORTABLE_DRAW_H_

#include "../spec.h"

// In [0, 1).
static inline double kiln_random(uint32_t* seed) {
  *seed = *seed * UINT32_C(1664525) + UINT32_C(1013904223);
  return *seed / 4294967296.0;
}

// The value at `share` of the way through the bytes, or through the part of the domain nearest 0.
static inline double kiln_draw_at(const kiln_spec* spec, size_t argument, double share) {
  const kiln_spec_argument* domain = &spec->arguments[argument];
  if (kiln_spec_is_byte(spec->input_type)) {
    return kiln_spec_lowest_byte(spec->input_type) + (int)(256 * share);
  }
  const double low = domain->lowest < -8 && domain->highest > -8 ? -8 : domain->lowest;
  const double high = domain->highest > 8 && low < 8 ? 8 : domain->highest;
  const double span = high - low < 16 ? high - low : 16;
  return kiln_spec_round(spec->input_type, high < -8 ? high - span * share : low + span * share);
}

static inline double kiln_draw(const kiln_spec* spec, size_t argument, uint32_t* seed) {
  const double share = kiln_random(seed), typical = spec->arguments[argument].typical;
  return isnan(typical) ? kiln_draw_at(spec, argument, share) : typical;
}

// NaN stays NaN.
static inline double kiln_draw_clamped(const kiln_spec_argument* domain, double value) {
  if (value < domain->lowest) return domain->lowest;
  return value > domain->highest ? domain->highest : value;
}

#endif  // KILN_TEST_HARNESS_PORTABLE_DRAW_H_
