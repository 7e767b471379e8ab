// A fixture for the hand-written tests of an f32 op on a row.
#ifndef KILN_TEST_HARNESS_ROWS_H_
#define KILN_TEST_HARNESS_ROWS_H_

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "test/harness/oracle.h"
#include "test/harness/random.h"
#include "test/harness/vector_op.h"

namespace kiln {

using Row = std::vector<float>;

constexpr size_t kLongRow = 100000;

inline bool AllNan(const Row& row) {
  return std::all_of(row.begin(), row.end(), [](float y) { return std::isnan(y); });
}

class RowKernel : public VectorOp {
 protected:
  template <typename Function>
  static Function KernelAs() {
    return reinterpret_cast<Function>(kernel().function);
  }

  // A call on `x`, with every optional input null.
  static Batch CallOn(const Row& x, std::vector<double> scalars = {}) {
    Batch batch(spec(), x.size());
    std::copy(x.begin(), x.end(), static_cast<float*>(batch.inputs[0].data()));
    batch.scalars = std::move(scalars);
    batch.absent_groups = (1U << spec().optional_groups) - 1;
    return batch;
  }

  // Class approx is held to the same bound as the others.
  static void ExpectErrorAtMost(double bound, const Oracle& oracle) {
    const WorstCase worst = oracle.Measure(kernel());
    EXPECT_LE(worst.error, bound) << worst.where;
  }
};

}  // namespace kiln

#endif  // KILN_TEST_HARNESS_ROWS_H_
