#include <cfloat>

#include "test/harness/rows.h"
#include "test/harness/suite.h"

namespace kiln {
namespace {

class Argmax : public RowKernel {
 protected:
  static size_t Of(const Row& row) {
    return KernelAs<kiln_f32_argmax_ukernel_fn>()(row.size(), row.data());
  }

  // Puts `winner` at each place in a row of `before`, and fills the rest with `after`.
  static void ExpectToWinAnywhere(float before, float winner, float after) {
    for (const size_t n : {1, 7, 16, 131}) {
      for (size_t at = 0; at < n; at++) {
        Row row(at, before);
        row.push_back(winner);
        row.resize(n, after);
        ASSERT_EQ(Of(row), at) << before << ", " << winner << ", " << after << " with n = " << n;
      }
    }
  }
};

TEST_P(Argmax, FindsTheFirstOfTheLargest) {
  ExpectToWinAnywhere(1, std::nextafter(1.0f, 2.0f), 1);
  ExpectToWinAnywhere(-3, -2, -2);
  ExpectToWinAnywhere(-INFINITY, -FLT_MAX, -INFINITY);
  ExpectToWinAnywhere(FLT_MAX, INFINITY, INFINITY);
}

TEST_P(Argmax, TakesBothZerosAsEqual) {
  ExpectToWinAnywhere(-1, -0.0f, 0.0f);
  ExpectToWinAnywhere(-1, 0.0f, -0.0f);
}

TEST_P(Argmax, TellsSubnormalsApart) {
  if (PromiseOf(kernel()).flushes != 0) GTEST_SKIP() << "This kernel flushes subnormals.";
  ExpectToWinAnywhere(0, FLT_TRUE_MIN, 0);
  ExpectToWinAnywhere(-2 * FLT_TRUE_MIN, -FLT_TRUE_MIN, -FLT_TRUE_MIN);
}

TEST_P(Argmax, TheFirstNanBeatsEverything) {
  for (const float nan : {NAN, -NAN}) {
    for (const float other : {-INFINITY, 0.0f, 1.0f, INFINITY}) {
      ExpectToWinAnywhere(other, nan, other);
      ExpectToWinAnywhere(other, nan, -nan);
    }
  }
}

TEST_P(Argmax, GivesZeroWhenNothingStandsOut) {
  EXPECT_EQ(Of({}), 0U);
  EXPECT_EQ(Of(Row(131, -INFINITY)), 0U);
}

TEST(ArgmaxCall, ReturnsAnIndexThatNoFloatHolds) {
  if (TestEffort() == Effort::kQuick) GTEST_SKIP() << "The row takes 64 MB.";
  constexpr size_t kAt = (size_t{1} << 24) + 1;
  Row row(kAt + 2);
  row[kAt] = 1;
  EXPECT_EQ(kiln_f32_argmax(row.size(), row.data()), kAt);
}

KILN_TEST_EVERY_KERNEL(Argmax);

}  // namespace
}  // namespace kiln
