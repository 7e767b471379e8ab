// The integer square root, which only targets without an instruction use, against libm's.
#include <gtest/gtest.h>

#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>

#include "src/runtime/sqrt.h"
#include "test/harness/random.h"
#include "test/harness/suite.h"

namespace kiln {
namespace {

template <typename To, typename From>
To BitCast(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to = 0;
  std::memcpy(&to, &from, sizeof(to));
  return to;
}

template <typename Real, typename Bits>
bool MatchesLibm(Bits bits) {
  constexpr int kFraction = std::numeric_limits<Real>::digits - 1;
  constexpr int kExponent = 8 * sizeof(Real) - 1 - kFraction;
  const auto root = static_cast<Bits>(kiln_sqrt_of_bits(bits, kFraction, kExponent));
  const Real expected = std::sqrt(BitCast<Real>(bits));
  return std::isnan(expected) ? std::isnan(BitCast<Real>(root)) : root == BitCast<Bits>(expected);
}

template <typename Real, typename Bits>
void ExpectLibmsRoots() {
  constexpr int kWidth = 8 * sizeof(Real);
  constexpr int kFraction = std::numeric_limits<Real>::digits - 1;
  const auto check_around = [](Bits centre) {
    for (const Bits bits : {centre - 1, centre, centre + 1}) {
      ASSERT_TRUE((MatchesLibm<Real>(bits))) << std::hex << bits;
    }
  };
  // Every power of two, with the zeros, the infinities and the NaNs beside them.
  for (Bits high = 0; high < Bits{1} << (kWidth - kFraction); high++) {
    check_around(high << kFraction);
  }
  for (int bit = 0; bit < kFraction; bit++) check_around(Bits{1} << bit);
  Random random(5);
  for (int i = ByEffort(1, 20, 400) * 5000; i > 0 && !testing::Test::HasFailure(); i--) {
    check_around(static_cast<Bits>(random.Bits()));
    check_around(static_cast<Bits>(random.Bits()) >> random.Below(kWidth));
    const auto root = static_cast<Real>(random.Below(size_t{1} << (kFraction / 2)));
    check_around(BitCast<Bits>(root * root));
  }
}

TEST(SqrtOfBits, MatchesLibmInF32) { ExpectLibmsRoots<float, uint32_t>(); }

TEST(SqrtOfBits, MatchesLibmInF64) { ExpectLibmsRoots<double, uint64_t>(); }

// Every other normal float has the digits of one of these, and so does its root.
TEST(SqrtOfBits, MatchesLibmFromOneToFour) {
  const uint32_t stride = ByEffort(1021, 7, 1);
  for (auto bits = BitCast<uint32_t>(1.0f); bits < BitCast<uint32_t>(4.0f); bits += stride) {
    ASSERT_TRUE(MatchesLibm<float>(bits)) << std::hex << bits;
  }
}

}  // namespace
}  // namespace kiln
