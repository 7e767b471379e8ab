// The three roundings of kiln_requantization as their definitions read, and random quantizations.
#ifndef KILN_TEST_HARNESS_QUANTIZED_H_
#define KILN_TEST_HARNESS_QUANTIZED_H_

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "include/kiln.h"
#include "test/harness/random.h"

namespace kiln {

// Bytes of either sign.
using Bytes = std::vector<uint8_t>;

inline int Lowest(bool is_signed) { return is_signed ? -128 : 0; }

inline int ValueOf(uint8_t byte, bool is_signed) {
  return is_signed ? static_cast<int8_t>(byte) : byte;
}

// Often the ends of the range, where narrow sums would saturate.
inline int RandomByte(bool is_signed, Random& random) {
  const size_t drawn = random.Below(384);
  return Lowest(is_signed) + static_cast<int>(drawn < 256 ? drawn : drawn % 2 * 255);
}

inline Bytes RandomBytes(size_t count, bool is_signed, Random& random) {
  Bytes bytes(count);
  for (uint8_t& byte : bytes) byte = static_cast<uint8_t>(RandomByte(is_signed, random));
  return bytes;
}

// sum * factor * 2^(exponent - 31), in LiteRT's two steps. A result past 2^9 is only as large.
inline int64_t RoundTwice(int64_t sum, int64_t factor, int exponent) {
  if (exponent > 0) sum = std::clamp<int64_t>(sum, -4096, 4096) * (1 << std::min(exponent, 12));
  const int64_t high = (sum * factor + (int64_t{1} << 30)) >> 31;
  return std::llround(std::ldexp(static_cast<double>(high), std::min(exponent, 0)));
}

inline int64_t Round(int64_t sum, float scale, double ratio, kiln_rounding rounding) {
  int exponent = 0;
  if (rounding == KILN_ROUND_TFLITE) {
    const int64_t factor = std::llround(std::ldexp(std::frexp(ratio, &exponent), 31));
    const int carry = static_cast<int>(factor >> 31);
    return RoundTwice(sum, factor >> carry, exponent + carry);
  }
  scale = std::clamp(scale, 0x1p-38f, 0x1p20f);
  if (rounding == KILN_ROUND_FP32) return std::llrint(static_cast<float>(sum) * scale);
  const auto digits = static_cast<int64_t>(std::ldexp(std::frexp(scale, &exponent), 24));
  return (sum * digits + (int64_t{1} << (23 - exponent))) >> (24 - exponent);
}

}  // namespace kiln

#endif  // KILN_TEST_HARNESS_QUANTIZED_H_
