// What the conversions from f32 to 16 bits share. These tests work on bits, since passing a value
// through a double would quiet a signalling NaN.
#ifndef KILN_TEST_HARNESS_NARROWING_H_
#define KILN_TEST_HARNESS_NARROWING_H_

#include <cstdint>
#include <cstring>
#include <vector>

#include "test/harness/batch.h"
#include "test/harness/samples.h"
#include "test/harness/vector_op.h"

namespace kiln {

class Narrowing : public VectorOp {
 protected:
  // The input fills every lane of the main loop and of the tail.
  static uint16_t Of(uint32_t bits) {
    const std::vector<uint32_t> x(131, bits);
    std::vector<uint16_t> y(x.size());
    Batch batch(spec(), x.size());
    std::memcpy(batch.inputs[0].data(), x.data(), x.size() * sizeof(x[0]));
    std::memcpy(y.data(), batch.Run(kernel().function)[0].data(), y.size() * sizeof(y[0]));
    EXPECT_EQ(y, std::vector<uint16_t>(y.size(), y[0]));
    return y[0];
  }

  static void ExpectBits(uint32_t x, uint16_t y) {
    // A tie that goes down gives what the float below it gives.
    if (MisroundsTiesTo(spec().output_type) && y % 2 == 0 && Of(x - 1) == y) x--;
    EXPECT_EQ(Of(x), y) << std::hex << x;
    EXPECT_EQ(Of(x | 0x80000000), y | 0x8000) << std::hex << x;
  }
};

// Truncation would make some of these infinite, and rounding would carry others into the sign.
TEST_P(Narrowing, EveryKindOfNanStaysNan) {
  std::vector<uint32_t> payloads = {0x3FFFFF, 0x7FFFFF};
  for (int bit = 0; bit < 23; bit++) payloads.push_back(uint32_t{1} << bit);
  for (const uint32_t payload : payloads) {
    for (const uint32_t infinity : {0x7F800000U, 0xFF800000U}) {
      EXPECT_GT(Of(infinity | payload) & 0x7FFF, kiln_spec_half_infinity(spec().output_type))
          << std::hex << (infinity | payload);
    }
  }
}

KILN_TEST_EVERY_KERNEL(Narrowing);

}  // namespace kiln

#endif  // KILN_TEST_HARNESS_NARROWING_H_
