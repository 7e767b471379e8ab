// Rows that break careless sums and searches. They stay within the op's domain.
#ifndef KILN_TEST_HARNESS_PORTABLE_ROW_PATTERNS_H_
#define KILN_TEST_HARNESS_PORTABLE_ROW_PATTERNS_H_

#include "draw.h"

typedef int kiln_row_pattern;
enum {
  KILN_ROW_TYPICAL,
  KILN_ROW_WIDE,
  KILN_ROW_OFFSET,
  KILN_ROW_CONSTANT,
  KILN_ROW_TIES,
  KILN_ROW_RISING,
  KILN_ROW_FALLING,
  KILN_ROW_OUTLIER,
  KILN_ROW_MASKED,
  KILN_ROW_ONE_NAN,
  KILN_ROW_ONE_INFINITY,
  KILN_ROW_PATTERNS
};

static inline const char* kiln_row_pattern_name(kiln_row_pattern pattern) {
  static const char* const names[KILN_ROW_PATTERNS] = {
      "typical values",
      "widely spread values",
      "a mean 10,000 times the spread",
      "equal values",
      "ties",
      "rising values",
      "falling values",
      "one outlier",
      "half its values at -inf",
      "one NaN",
      "one infinity",
  };
  return names[pattern];
}

// Fills the first input with the pattern. Where the domain has no infinity, that is left out.
static inline void kiln_row_pattern_fill(const kiln_spec* spec, kiln_row_pattern pattern, size_t n,
                                         void* row, uint32_t seed) {
  const kiln_spec_argument* domain = &spec->arguments[0];
  const double centre = kiln_draw_at(spec, 0, kiln_random(&seed));
  const double infinity = kiln_random(&seed) < 0.5 ? -HUGE_VAL : HUGE_VAL;
  const size_t odd_one = (size_t)(kiln_random(&seed) * (double)n);
  for (size_t i = 0; i < n; i++) {
    const double share = kiln_random(&seed), along = (double)i / (double)n;
    double value = kiln_draw_at(spec, 0, share);
    if (pattern == KILN_ROW_WIDE) value *= 25;
    if (pattern == KILN_ROW_OFFSET) value = centre * (1 + (2 * share - 1) * 1e-4);
    if (pattern == KILN_ROW_CONSTANT) value = centre;
    if (pattern == KILN_ROW_TIES) value = kiln_draw_at(spec, 0, floor(3 * share) / 3);
    if (pattern == KILN_ROW_RISING) value = kiln_draw_at(spec, 0, along);
    if (pattern == KILN_ROW_FALLING) value = kiln_draw_at(spec, 0, 1 - along);
    if (pattern == KILN_ROW_OUTLIER) value *= i == odd_one ? 100 : 0.01;
    if (pattern == KILN_ROW_MASKED && kiln_random(&seed) < 0.5 && isinf(domain->lowest)) {
      value = -HUGE_VAL;
    }
    if (pattern == KILN_ROW_ONE_NAN && i == odd_one) value = NAN;
    if (pattern == KILN_ROW_ONE_INFINITY && i == odd_one &&
        kiln_draw_clamped(domain, infinity) == infinity) {
      value = infinity;
    }
    kiln_spec_set(spec->input_type, row, i, kiln_draw_clamped(domain, value));
  }
}

#endif  // KILN_TEST_HARNESS_PORTABLE_ROW_PATTERNS_H_
