#include "test/harness/narrowing.h"

namespace kiln {
namespace {

TEST_P(Narrowing, GivesKnownBits) {
  ExpectBits(0x38400000, 0x0300);  // 4.577637e-5, a subnormal f16.
  ExpectBits(0x33000000, 0x0000);  // 2^-25, a tie, down to even.
  ExpectBits(0x33000001, 0x0001);
  ExpectBits(0x3F801000, 0x3C00);  // A tie, down to even.
  ExpectBits(0x3F803000, 0x3C02);  // A tie, up to even.
  ExpectBits(0x477FEF00, 0x7BFF);  // 65519
  ExpectBits(0x477FF000, 0x7C00);  // 65520, the tie with the first value beyond the range.
}

}  // namespace
}  // namespace kiln
