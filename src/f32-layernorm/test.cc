#include "test/harness/norms.h"

namespace kiln {
namespace {

TEST_P(Norm, AConstantRowGivesZeros) {
  for (const size_t n : {size_t{1}, size_t{3}, size_t{256}, size_t{4099}, kLongRow}) {
    for (const float value : {1234.0f, -0.1f, 1e15f}) {
      EXPECT_EQ(Of(Row(n, value), 1e-30f), Row(n, 0)) << value << " times " << n;
    }
  }
}

TEST_P(Norm, AConstantRowIsNanWithoutEpsilon) { EXPECT_TRUE(AllNan(Of(Row(256, 1234), 0))); }

TEST(LayerNorm, WorksInPlace) {
  Row row = {40000, 40001, 40002, 40003};
  kiln_f32_layernorm(row.size(), row.data(), nullptr, nullptr, 1e-5f, row.data());
  const Row expected = {-1.341635f, -0.447212f, 0.447212f, 1.341635f};
  for (size_t i = 0; i < row.size(); i++) EXPECT_NEAR(row[i], expected[i], 1e-6);
}

}  // namespace
}  // namespace kiln
