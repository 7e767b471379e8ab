#include <cfloat>

#include "test/harness/rows.h"

namespace kiln {
namespace {

class Softmax : public RowKernel {
 protected:
  static Row Of(Row row) {
    KernelAs<kiln_f32_softmax_ukernel_fn>()(row.size(), row.data(), row.data());
    return row;
  }
};

TEST_P(Softmax, KeepsItsBoundOnLongRows) {
  static const Oracle oracle = [] {
    Random random(5);
    std::vector<Batch> calls;
    // Equal terms round the same way every time, which is the worst case for a sum.
    for (Row row : {random.Vector<float>(kLongRow, -1, 1), random.Vector<float>(kLongRow, -20, 20),
                    Row(kLongRow, -0.1f), Row(kLongRow - 1, -2.7f), Row(kLongRow, -17.0f)}) {
      row[0] = 0;
      calls.push_back(CallOn(row));
    }
    return Oracle(calls);
  }();
  ExpectErrorAtMost(1e-5, oracle);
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
  for (const size_t n : {1, 7, 16, 83, 600}) {
    EXPECT_TRUE(AllNan(Of(Row(n, -INFINITY)))) << n;
    for (size_t at = 0; at < n; at += n < 100 ? 1 : 37) {
      for (const float poison : {NAN, -NAN, INFINITY}) {
        Row row(n, at % 2 == 0 ? 1 : -INFINITY);
        row[at] = poison;
        EXPECT_TRUE(AllNan(Of(row))) << poison << " at " << at << " of " << n;
      }
    }
  }
}

KILN_TEST_EVERY_KERNEL(Softmax);

}  // namespace
}  // namespace kiln
