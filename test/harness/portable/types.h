// The element types, as tests see them. The 16-bit conversions share no code with the library's.
#ifndef KILN_TEST_HARNESS_PORTABLE_TYPES_H_
#define KILN_TEST_HARNESS_PORTABLE_TYPES_H_

#include <math.h>
#include <stddef.h>
#include <stdint.h>

typedef int kiln_spec_type;
enum {
  KILN_SPEC_F32,
  KILN_SPEC_F64,
  KILN_SPEC_QU8,
  KILN_SPEC_QS8,
  KILN_SPEC_F16,
  KILN_SPEC_BF16,
  KILN_SPEC_INDEX
};

typedef struct kiln_spec_format {
  size_t size;
  int digits;        // Of the significand, with its leading bit. Zero for an integer.
  int min_exponent;  // Of the smallest normal number. The largest exponent is 1 less this.
} kiln_spec_format;

static inline const kiln_spec_format* kiln_spec_format_of(kiln_spec_type type) {
  // In the order of the enum.
  static const kiln_spec_format formats[] = {
      {4, 24, -126}, {8, 53, -1022},         {1, 0, 0}, {1, 0, 0}, {2, 11, -14},
      {2, 8, -126},  {sizeof(size_t), 0, 0},
  };
  return &formats[type];
}

static inline size_t kiln_spec_size(kiln_spec_type type) { return kiln_spec_format_of(type)->size; }

static inline int kiln_spec_is_byte(kiln_spec_type type) { return kiln_spec_size(type) == 1; }

static inline int kiln_spec_is_half(kiln_spec_type type) {
  return type == KILN_SPEC_F16 || type == KILN_SPEC_BF16;
}

static inline int kiln_spec_is_integer(kiln_spec_type type) {
  return kiln_spec_format_of(type)->digits == 0;
}

static inline int kiln_spec_lowest_byte(kiln_spec_type type) {
  return type == KILN_SPEC_QS8 ? -128 : 0;
}

// Of a finite value in a type of floats. Subnormals have that of the smallest normal number.
static inline int kiln_spec_exponent(kiln_spec_type type, double value) {
  const int lowest = kiln_spec_format_of(type)->min_exponent;
  const int exponent = value == 0 ? lowest : ilogb(value);
  return exponent < lowest ? lowest : exponent;
}

static inline double kiln_spec_ulp(kiln_spec_type type, double value) {
  return ldexp(1, kiln_spec_exponent(type, value) + 1 - kiln_spec_format_of(type)->digits);
}

static inline uint16_t kiln_spec_half_infinity(kiln_spec_type type) {
  return (uint16_t)(0x8000 - (1 << (kiln_spec_format_of(type)->digits - 1)));
}

static inline double kiln_spec_from_half(kiln_spec_type type, uint16_t bits) {
  const kiln_spec_format* format = kiln_spec_format_of(type);
  const int places = format->digits - 1, magnitude = bits & 0x7FFF;
  const int binade = magnitude >> places == 0 ? 0 : (magnitude >> places) - 1;
  double value = ldexp(magnitude - (binade << places), format->min_exponent + binade - places);
  if (magnitude == kiln_spec_half_infinity(type)) value = INFINITY;
  if (magnitude > kiln_spec_half_infinity(type)) value = NAN;
  return bits >> 15 ? -value : value;
}

// To nearest, with ties to even.
static inline uint16_t kiln_spec_to_half(kiln_spec_type type, double value) {
  const kiln_spec_format* format = kiln_spec_format_of(type);
  const int sign = signbit(value) ? 0x8000 : 0, infinity = kiln_spec_half_infinity(type);
  if (isnan(value)) return (uint16_t)(sign | 0x7FFF);
  if (isinf(value)) return (uint16_t)(sign | infinity);
  const long binade = kiln_spec_exponent(type, value) - format->min_exponent;
  // A significand that rounds up to the next binade carries into the exponent.
  const long magnitude =
      (binade << (format->digits - 1)) + (long)rint(fabs(value) / kiln_spec_ulp(type, value));
  return (uint16_t)(sign | (magnitude < infinity ? magnitude : infinity));
}

// The nearest value that a type of floats can hold. Integers must be whole already.
static inline double kiln_spec_round(kiln_spec_type type, long double value) {
  if (type == KILN_SPEC_F32) return (float)value;
  if (type == KILN_SPEC_F64) return (double)value;
  if (kiln_spec_is_integer(type)) return value == 0 ? 0 : (double)value;  // They have no -0.
  return kiln_spec_from_half(type, kiln_spec_to_half(type, (double)value));
}

static inline double kiln_spec_get(kiln_spec_type type, const void* buffer, size_t index) {
  if (type == KILN_SPEC_F32) return ((const float*)buffer)[index];
  if (type == KILN_SPEC_F64) return ((const double*)buffer)[index];
  if (type == KILN_SPEC_QU8) return ((const uint8_t*)buffer)[index];
  if (type == KILN_SPEC_QS8) return ((const int8_t*)buffer)[index];
  if (type == KILN_SPEC_INDEX) return (double)((const size_t*)buffer)[index];
  return kiln_spec_from_half(type, ((const uint16_t*)buffer)[index]);
}

static inline void kiln_spec_set(kiln_spec_type type, void* buffer, size_t index, double value) {
  if (type == KILN_SPEC_F32) ((float*)buffer)[index] = (float)value;
  if (type == KILN_SPEC_F64) ((double*)buffer)[index] = value;
  if (type == KILN_SPEC_QU8) ((uint8_t*)buffer)[index] = (uint8_t)value;
  if (type == KILN_SPEC_QS8) ((int8_t*)buffer)[index] = (int8_t)value;
  if (type == KILN_SPEC_INDEX) ((size_t*)buffer)[index] = (size_t)value;
  if (kiln_spec_is_half(type)) ((uint16_t*)buffer)[index] = kiln_spec_to_half(type, value);
}

// Equal bits, except that all NaNs are alike.
static inline int kiln_spec_identical(double a, double b) {
  return a != a ? b != b : a == b && !signbit(a) == !signbit(b);
}

#endif  // KILN_TEST_HARNESS_PORTABLE_TYPES_H_
