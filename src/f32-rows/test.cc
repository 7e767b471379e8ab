// Many rows at once against one at a time, kernel by kernel.
#include <cmath>

#include "test/harness/matrix.h"

namespace kiln {
namespace {

class Rows : public KernelTest {
 protected:
  template <typename Function>
  Function Single(const char* op) const {
    const uint32_t flags = GetParam()->arithmetic == KILN_CLASS_PLAIN ? KILN_REPRODUCIBLE : 0;
    return reinterpret_cast<Function>(kiln_kernel_best(op, kiln_cpu_detect(), flags)->function);
  }

  void Check(size_t m, size_t n, const kiln_parallel* parallel = nullptr) {
    const bool at_end = random_.Below(3) != 0, has_specials = random_.Below(3) == 0;
    const Matrix<float> x(SharedArena(3), m, n, false, random_.Below(2) * 3, at_end);
    const Matrix<float> apart(SharedArena(2), m, n, false, random_.Below(2), at_end);
    const Matrix<float>& y = random_.Below(3) == 0 ? x : apart;
    // Few values give ties.
    x.Fill([&] {
      const float specials[] = {-INFINITY, -INFINITY, -0.0f, 3e38f, INFINITY, NAN};
      if (has_specials && random_.Below(2 * n) == 0) return specials[random_.Below(6)];
      return static_cast<float>(random_.Below(31)) * 0.37f - 9;
    });
    const std::vector<float> given(x.data, x.data + x.size);
    const kiln_rows_options options = {0, parallel, GetParam(), {}};
    size_t* indices = AtGuard(1, std::vector<size_t>(m, 77));
    ASSERT_EQ(kiln_f32_argmax_rows(m, n, x.data, x.stride, indices, &options), KILN_OK);
    ASSERT_EQ(kiln_f32_softmax_rows(m, n, x.data, x.stride, y.data, y.stride, &options), KILN_OK);
    const auto argmax = Single<kiln_f32_argmax_ukernel_fn>("f32-argmax");
    const auto softmax = Single<kiln_f32_softmax_ukernel_fn>("f32-softmax");
    std::vector<float> alone(n);
    for (size_t row = 0; row < m; row++) {
      ASSERT_EQ(indices[row], argmax(n, &given[row * x.stride])) << row << " of " << m << "x" << n;
      softmax(n, &given[row * x.stride], alone.data());
      for (size_t i = 0; i < n; i++) {
        const float found = *y.At(row, i);
        ASSERT_TRUE(found == alone[i] || (std::isnan(found) && std::isnan(alone[i])))
            << found << " for " << alone[i] << " at " << row << ", " << i << " of " << m << "x"
            << n;
        hash_.Add(found);
      }
    }
  }

  Random random_{9};
  OutputHash hash_;
};

TEST_P(Rows, EachHasTheBitsThatItHasAlone) {
  for (const size_t n : {1, 2, 3, 5, 8, 15, 16, 21, 33, 64, 65}) Check(17 + n % 3, n);
  ReportRun(*GetParam(), hash_);
  for (size_t round = 0; round < ByEffort<size_t>(0, 420, 7000) && !HasFailure(); round++) {
    Check(1 + random_.Below(50), 1 + round % 70);
  }
}

TEST_P(Rows, ThreadsChangeNoBit) {
  if (TestEffort() == Effort::kQuick) GTEST_SKIP() << "These are many.";
  const Threads threads(3);
  Check(3001, 21, threads.parallel());
  EXPECT_GT(threads.most_tasks(), 1U);
}

INSTANTIATE_TEST_SUITE_P(Kernels, Rows, testing::ValuesIn(RunnableKernels("f32-rows")),
                         KernelTestName);

TEST(RowsCalls, ABadCallGetsAStatusAndWritesNothing) {
  std::vector<float> x(12, 77);
  std::vector<size_t> indices(2, 77);
  const kiln_rows_options fast = {KILN_FAST, nullptr, nullptr, {}};
  EXPECT_EQ(kiln_f32_softmax_rows(2, 3, x.data(), 3, &x[1], 3, nullptr), KILN_ERROR_OVERLAP);
  EXPECT_EQ(kiln_f32_softmax_rows(2, 3, x.data(), 3, x.data(), 4, nullptr), KILN_ERROR_OVERLAP);
  EXPECT_EQ(kiln_f32_softmax_rows(2, 3, x.data(), 2, &x[6], 3, nullptr),
            KILN_ERROR_STRIDE_TOO_SMALL);
  EXPECT_EQ(kiln_f32_softmax_rows(2, 3, x.data(), 3, &x[6], 3, &fast), KILN_ERROR_UNKNOWN_FLAG);
  EXPECT_EQ(kiln_f32_argmax_rows(2, 3, x.data(), 3, nullptr, nullptr), KILN_ERROR_NULL_POINTER);
  EXPECT_EQ(kiln_f32_argmax_rows(2, 3, nullptr, 3, indices.data(), nullptr),
            KILN_ERROR_NULL_POINTER);
  EXPECT_EQ(kiln_f32_softmax_rows(2, 0, nullptr, 0, nullptr, 0, nullptr), KILN_OK);
  EXPECT_EQ(x, std::vector<float>(12, 77));
  EXPECT_EQ(indices, std::vector<size_t>(2, 77));
  EXPECT_EQ(kiln_f32_argmax_rows(2, 0, nullptr, 0, indices.data(), nullptr), KILN_OK);
  EXPECT_EQ(indices, std::vector<size_t>(2, 0));
}

}  // namespace
}  // namespace kiln
