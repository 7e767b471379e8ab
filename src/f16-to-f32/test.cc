#include <cmath>
#include <cstdint>
#include <numeric>
#include <vector>

#include "test/harness/vector_op.h"

namespace kiln {
namespace {

class Widening : public VectorOp {};

// Against the format's definition, so as not to rely on the harness's own decoder.
TEST_P(Widening, DecodesEveryValue) {
  std::vector<uint16_t> x(1 << 16);
  std::iota(x.begin(), x.end(), 0);
  std::vector<float> y(x.size());
  reinterpret_cast<kiln_f16_to_f32_ukernel_fn>(kernel().function)(x.size(), x.data(), y.data());
  for (const uint16_t bits : x) {
    const int exponent = bits >> 10 & 31;
    const int fraction = bits & 1023;
    double magnitude = std::ldexp(1024 + fraction, exponent - 25);
    if (exponent == 0) magnitude = std::ldexp(fraction, -24);
    if (exponent == 31) magnitude = fraction == 0 ? INFINITY : NAN;
    ASSERT_TRUE(kiln_spec_identical(y[bits], bits < 0x8000 ? magnitude : -magnitude))
        << std::hex << bits << " gives " << y[bits];
  }
}

KILN_TEST_EVERY_KERNEL(Widening);

}  // namespace
}  // namespace kiln
