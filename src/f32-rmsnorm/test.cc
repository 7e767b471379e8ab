#include "test/harness/norms.h"

namespace kiln {
namespace {

TEST_P(Norm, AConstantRowGivesItsSign) {
  for (const size_t n : {size_t{1}, size_t{256}, kLongRow}) {
    for (const float value : {1234.0f, -0.1f, 1e15f}) {
      const Row y = Of(Row(n, value), 1e-30f);
      EXPECT_NEAR(y[0], value < 0 ? -1 : 1, kBound) << value << " times " << n;
      EXPECT_EQ(y, Row(n, y[0]));
    }
  }
}

TEST(RmsNorm, WorksInPlace) {
  Row row = {3, -4, 0, 0};
  const Row weight = {1, 2, 3, 4};
  kiln_f32_rmsnorm(row.size(), row.data(), weight.data(), 9.75f, row.data());
  const Row expected = {0.75f, -2, 0, 0};
  for (size_t i = 0; i < row.size(); i++) EXPECT_NEAR(row[i], expected[i], 1e-6);
}

}  // namespace
}  // namespace kiln
