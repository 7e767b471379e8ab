#include <cstdint>
#include <cstring>
#include <numeric>
#include <vector>

#include "test/harness/vector_op.h"

namespace kiln {
namespace {

class Widening : public VectorOp {};

TEST_P(Widening, EveryValueBecomesTheHighHalfOfAFloat) {
  std::vector<uint16_t> x(1 << 16);
  std::iota(x.begin(), x.end(), 0);
  std::vector<float> y(x.size());
  reinterpret_cast<kiln_bf16_to_f32_ukernel_fn>(kernel().function)(x.size(), x.data(), y.data());
  for (const uint32_t half : x) {
    uint32_t bits = 0;
    std::memcpy(&bits, &y[half], sizeof(bits));
    ASSERT_EQ(bits, half << 16);
  }
}

KILN_TEST_EVERY_KERNEL(Widening);

}  // namespace
}  // namespace kiln
