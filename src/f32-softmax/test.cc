#include <gtest/gtest.h>

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <vector>

#include "test/harness/kernels.h"
#include "test/harness/oracle.h"
#include "test/harness/random.h"

namespace kiln {
namespace {

using Row = std::vector<float>;

class Softmax : public testing::TestWithParam<const kiln_kernel*> {
 protected:
  static Row Of(Row row) {
    const auto softmax = reinterpret_cast<kiln_f32_softmax_ukernel_fn>(GetParam()->function);
    softmax(row.size(), row.data(), row.data());
    return row;
  }
};

TEST_P(Softmax, KeepsItsBoundOnLongRows) {
  constexpr size_t kLong = 100000;
  Random random(5);
  // Equal terms round the same way every time, which is the worst case for a sum.
  std::vector<Row> rows = {random.Vector<float>(kLong, -1, 1), random.Vector<float>(kLong, -20, 20),
                           Row(kLong, -0.1f), Row(kLong - 1, -2.7f), Row(kLong, -17.0f)};
  std::vector<Batch> batches;
  for (Row& row : rows) {
    row[0] = 0;
    Batch& batch = batches.emplace_back(*kiln_specs[0], row.size());
    std::copy(row.begin(), row.end(), static_cast<float*>(batch.inputs[0].data()));
  }
  static const Oracle oracle(batches);
  const WorstCase worst = oracle.Measure(*GetParam());
  EXPECT_LE(worst.error, 1e-5) << worst.where;
}

TEST_P(Softmax, IsStableForHugeInputs) {
  EXPECT_EQ(Of({10000, 10001, 10002}), Of({0, 1, 2}));
  EXPECT_EQ(Of({FLT_MAX, -FLT_MAX, FLT_MAX}), (Row{0.5f, 0, 0.5f}));
  EXPECT_EQ(Of({-FLT_MAX, -FLT_MAX}), (Row{0.5f, 0.5f}));
  EXPECT_EQ(Of({-1e30f}), Row{1});
}

TEST_P(Softmax, MaskedEntriesAreZeroAndChangeNothing) {
  Random random(6);
  for (const size_t n : {1, 5, 16, 17, 100, 511, 512, 513, 1030}) {
    Row row = random.Vector<float>(n, -8, 8);
    Row expected = Of(row);
    for (const size_t padded : {n + 1, n + 16, n + 600}) {
      row.resize(padded, -INFINITY);
      expected.resize(padded, 0);
      EXPECT_EQ(Of(row), expected) << n << " of " << padded;
      EXPECT_EQ(static_cast<size_t>(std::count(expected.begin(), expected.end(), 0)), padded - n);
    }
  }
}

TEST_P(Softmax, RowsWithoutADistributionAreNan) {
  const auto all_nan = [](const Row& row) {
    return std::all_of(row.begin(), row.end(), [](float y) { return std::isnan(y); });
  };
  for (const size_t n : {1, 7, 16, 83, 600}) {
    EXPECT_TRUE(all_nan(Of(Row(n, -INFINITY)))) << n;
    for (size_t at = 0; at < n; at += n < 100 ? 1 : 37) {
      for (const float poison : {NAN, -NAN, INFINITY}) {
        Row row(n, at % 2 == 0 ? 1 : -INFINITY);
        row[at] = poison;
        EXPECT_TRUE(all_nan(Of(row))) << poison << " at " << at << " of " << n;
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, Softmax, testing::ValuesIn(RunnableKernels("f32-softmax")),
                         [](const auto& info) { return std::string(info.param->name); });

}  // namespace
}  // namespace kiln
