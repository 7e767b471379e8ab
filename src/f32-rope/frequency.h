// The double-precision arithmetic of rotary embeddings, without libm. No product is fused, so the
// bits are the same everywhere.
#ifndef KILN_F32_ROPE_FREQUENCY_H_
#define KILN_F32_ROPE_FREQUENCY_H_

#include "../runtime/compiler.h"

KILN_NEEDS_DOUBLE_CONSTANTS;

#define KILN_ROPE_LN2 0.6931471805599453
#define KILN_ROPE_TWO_PI 6.283185307179586

KILN_INLINE double kiln_rope_product(double a, double b) {
  double product = a * b;
  KILN_KEEP_ROUNDED(product);
  return product;
}

// For a finite x of at least 1. With x = m 2^e, log m = 2 atanh((m - 1) / (m + 1)).
KILN_INLINE double kiln_rope_log(double x) {
  uint64_t bits;
  KILN_MEMCPY(&bits, &x, sizeof(bits));
  // m is from 0.75 to 1.5.
  const uint64_t exponent = ((bits + (UINT64_C(1) << 51)) >> 52) - 1023;
  bits -= exponent << 52;
  KILN_MEMCPY(&x, &bits, sizeof(x));
  const double s = (x - 1) / (x + 1), square = s * s;
  double series = 0;
  for (int odd = 23; odd > 0; odd -= 2) series = kiln_rope_product(series, square) + 2.0 / odd;
  return kiln_rope_product(s, series) + kiln_rope_product((int)exponent, KILN_ROPE_LN2);
}

// e^-x, for x from 0 to 710.
KILN_INLINE double kiln_rope_decay(double x) {
  const int halvings = (int)(x / KILN_ROPE_LN2);
  const double rest = kiln_rope_product(halvings, KILN_ROPE_LN2) - x;
  double series = 1;
  for (int i = 17; i > 0; i--) series = kiln_rope_product(series, rest / i) + 1;
  for (int i = 0; i < halvings; i++) series /= 2;
  return series;
}

// The angle of so many turns, from -pi to pi. From 2^51 turns on, it is arbitrary.
KILN_INLINE float kiln_rope_angle(double turns) {
  const double magic = 6755399441055744.0;  // Adding 1.5 * 2^52 rounds to an integer.
  return (float)((turns - ((turns + magic) - magic)) * KILN_ROPE_TWO_PI);
}

#endif  // KILN_F32_ROPE_FREQUENCY_H_
