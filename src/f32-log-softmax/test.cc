#include <cfloat>

#include "test/harness/rows.h"

namespace kiln {
namespace {

class LogSoftmax : public RowKernel {
 protected:
  // Relative to 1 + |y|, so it implies 1e-5 * max(1, |y|).
  static constexpr double kBound = 5e-6;

  static Row Of(Row row) {
    KernelAs<kiln_f32_log_softmax_ukernel_fn>()(row.size(), row.data(), row.data());
    return row;
  }
};

TEST_P(LogSoftmax, KeepsItsBoundOnLongRows) {
  static const Oracle oracle = [] {
    Random random(5);
    std::vector<Batch> calls;
    // Equal terms round the same way every time, which is the worst case for a sum.
    for (Row row : {random.Vector<float>(kLongRow, -20, 20), Row(kLongRow, -0.1f),
                    Row(kLongRow - 1, -11.4f), Row(kLongRow, -16.6f)}) {
      row[0] = 0;
      calls.push_back(CallOn(row));
    }
    return Oracle(calls);
  }();
  ExpectErrorAtMost(kBound, oracle);
}

TEST_P(LogSoftmax, IsStableForHugeInputs) {
  EXPECT_EQ(Of({10000, 10001, 10002}), Of({0, 1, 2}));
  EXPECT_EQ(Of({-FLT_MAX, -FLT_MAX}), Of({0, 0}));
  // Softmax's result would underflow, and its logarithm be -inf.
  ExpectErrorAtMost(kBound, Oracle({CallOn({0, -200, -1e30f}), CallOn({FLT_MAX, 0, -FLT_MAX})}));
}

TEST_P(LogSoftmax, MaskedEntriesStayMaskedAndChangeNothing) {
  Random random(6);
  for (const size_t n : {1, 5, 16, 17, 64, 100, 2047, 2048, 2049}) {
    Row row = random.Vector<float>(n, -8, 8);
    Row expected = Of(row);
    for (const size_t padded : {n + 1, n + 16, n + 2100}) {
      row.resize(padded, -INFINITY);
      expected.resize(padded, -INFINITY);
      EXPECT_EQ(Of(row), expected) << n << " of " << padded;
    }
  }
}

TEST_P(LogSoftmax, RowsWithoutADistributionAreNan) {
  for (const size_t n : {1, 7, 16, 83, 2100}) {
    EXPECT_TRUE(AllNan(Of(Row(n, -INFINITY)))) << n;
    for (size_t at = 0; at < n; at += n < 100 ? 1 : 419) {
      for (const float poison : {NAN, -NAN, INFINITY}) {
        Row row(n, at % 2 == 0 ? 1 : -INFINITY);
        row[at] = poison;
        EXPECT_TRUE(AllNan(Of(row))) << poison << " at " << at << " of " << n;
      }
    }
  }
}

KILN_TEST_EVERY_KERNEL(LogSoftmax);

}  // namespace
}  // namespace kiln
