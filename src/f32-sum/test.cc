#include <cfloat>

#include "test/harness/rows.h"

namespace kiln {
namespace {

class Sum : public RowKernel {
 protected:
  static float Of(const Row& row) {
    return KernelAs<kiln_f32_sum_ukernel_fn>()(row.size(), row.data());
  }

  static void ExpectItsBound(const Row& row) {
    double sum = 0;
    double magnitudes = 0;
    for (const double x : row) {
      sum += x;
      magnitudes += std::abs(x);
    }
    EXPECT_NEAR(Of(row), sum, 3e-6 * magnitudes) << "n = " << row.size();
  }
};

TEST_P(Sum, KeepsItsBoundWithBothSigns) {
  Random random(5);
  for (const size_t n : {size_t{2}, size_t{63}, size_t{768}, size_t{2049}, kLongRow}) {
    ExpectItsBound(random.Vector<float>(n, -1, 1));
    ExpectItsBound(random.Vector<float>(n, -1e30, 1e29));
    Row cancelling(n, 0.1f);
    std::fill_n(cancelling.begin(), n / 2, -0.1f);
    ExpectItsBound(cancelling);
  }
}

// Each small term is just under half an ULP of the first, so a sum that holds the first loses it.
TEST_P(Sum, KeepsItsBoundWhenEveryAdditionRoundsDown) {
  for (const size_t n : {size_t{512}, size_t{2048}, kLongRow}) {
    Row row(n, 0x1.fep-25f);
    row[0] = 1;
    ExpectItsBound(row);
  }
}

TEST_P(Sum, CountsEachElementOnce) {
  Row row;
  for (int expected = 0; row.size() < 4200; expected += static_cast<int>(row.back())) {
    if (row.size() < 200 || row.size() % 2048 < 2 || row.size() % 97 == 0) {
      ASSERT_EQ(Of(row), static_cast<float>(expected)) << "n = " << row.size();
    }
    const auto magnitude = static_cast<float>(row.size() + 1);
    row.push_back(row.size() % 3 == 0 ? -magnitude : magnitude);
  }
}

TEST_P(Sum, FollowsIeeeForInfinitiesAndNan) {
  for (const size_t n : {2, 83, 2100}) {
    Row row(n, 1);
    row[n - 1] = -INFINITY;
    EXPECT_EQ(Of(row), -INFINITY);
    row[0] = INFINITY;
    EXPECT_TRUE(std::isnan(Of(row)));
    row[n - 1] = 1;
    EXPECT_EQ(Of(row), INFINITY);
    row[n - 1] = NAN;
    EXPECT_TRUE(std::isnan(Of(row)));
    EXPECT_EQ(Of(Row(n, FLT_MAX)), INFINITY);
  }
}

KILN_TEST_EVERY_KERNEL(Sum);

}  // namespace
}  // namespace kiln
