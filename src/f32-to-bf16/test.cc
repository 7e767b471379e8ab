#include "test/harness/narrowing.h"

namespace kiln {
namespace {

TEST_P(Narrowing, GivesKnownBits) {
  ExpectBits(0x3F808000, 0x3F80);  // A tie, down to even.
  ExpectBits(0x3F818000, 0x3F82);  // A tie, up to even.
  ExpectBits(0x3F808001, 0x3F81);
  ExpectBits(0x00008001, 0x0001);  // Subnormals are rounded too.
  ExpectBits(0x007FFFFF, 0x0080);
  ExpectBits(0x7F7F7FFF, 0x7F7F);
  ExpectBits(0x7F7F8000, 0x7F80);  // The tie with the first value beyond the range.
}

}  // namespace
}  // namespace kiln
