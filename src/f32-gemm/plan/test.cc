// Planned products against the plain call, kernel by kernel, and what plans refuse.
#include "test/harness/matrix.h"

namespace kiln {
namespace {

class F32GemmPlan : public KernelTest {
 protected:
  // Runs a plan twice with every buffer at a guard page. All of C must have the plain call's bits.
  void Check(Shape shape, uint32_t flags, bool has_bias, bool has_row_bias = false) {
    const auto [m, n, k] = shape;
    const bool at_end = random_.Below(4) != 0;
    const auto gap = [&] { return random_.Below(2) * random_.Below(6); };
    const Matrix<float> a(ArenaAt(0), m, k, flags & KILN_GEMM_TRANSPOSE_A, gap(), at_end);
    const Matrix<float> b(ArenaAt(1), k, n, flags & KILN_GEMM_TRANSPOSE_B, gap(), at_end);
    const Matrix<float> c(ArenaAt(2), m, n, false, gap(), at_end);
    const Matrix<float> bias(ArenaAt(3), 1, n, false, 0, at_end);
    const Matrix<float> row_bias(ArenaAt(4), 1, has_row_bias ? m : 0, false, 0, at_end);
    kiln_f32_gemm_options options = {};
    options.row_bias = row_bias.data;
    options.kernel = GetParam();
    options.flags = flags;
    if ((options.flags & KILN_GEMM_CLAMP) != 0) {
      options.min = -0.75F;
      options.max = 1.5F;
    }
    options.bias = has_bias ? bias.data : nullptr;
    kiln_f32_gemm_plan plan;
    ASSERT_EQ(kiln_f32_gemm_plan_init(m, n, k, a.stride, b.stride, c.stride, &plan, &options),
              KILN_OK);
    for (int run = 0; run < 2; run++) {
      for (const Matrix<float>* each : {&a, &b, &c, &bias, &row_bias}) {
        each->Fill([&] { return static_cast<float>(random_.Uniform(-1, 1)); });
      }
      std::vector<float> plain(c.data, c.data + c.size);
      ASSERT_EQ(kiln_f32_gemm(m, n, k, a.data, a.stride, b.data, b.stride, plain.data(), c.stride,
                              &options),
                KILN_OK);
      ASSERT_EQ(kiln_f32_gemm_planned(&plan, a.data, b.data, c.data), KILN_OK);
      ASSERT_TRUE(c.size == 0 || std::memcmp(c.data, plain.data(), c.size * sizeof(float)) == 0)
          << shape << " flags=" << flags << " bias=" << has_bias;
    }
  }

  Random random_{11};

 private:
  // Shared by all tests, since WebAssembly never gives memory back.
  static const Arena& ArenaAt(size_t index) {
    constexpr size_t kBytes = 1 << 18;
    static const Arena arenas[] = {Arena(kBytes), Arena(kBytes), Arena(kBytes), Arena(kBytes),
                                   Arena(kBytes)};
    return arenas[index];
  }
};

TEST_P(F32GemmPlan, EveryRoutineHasThePlainBits) {
  for (const size_t m : {1, 2, 3, 4, 5, 6, 8, 12, 16}) {
    for (const size_t n : {1, 2, 3, 4, 5, 7, 8, 9, 12, 15, 16, 24, 32, 48, 64}) {
      for (size_t round = 0; round < ByEffort<size_t>(1, 12, 100); round++) {
        const uint32_t flags = random_.Below(2) == 0 ? KILN_GEMM_ACCUMULATE : 0;
        ASSERT_NO_FATAL_FAILURE(Check({m, n, 1 + random_.Below(8)}, flags, random_.Below(2) == 0));
      }
    }
  }
}

TEST_P(F32GemmPlan, AnyShapeAndFlagHasThePlainBits) {
  for (size_t round = 0; round < ByEffort<size_t>(40, 1500, 15000); round++) {
    uint32_t flags = 0;
    for (const uint32_t flag : {KILN_GEMM_TRANSPOSE_A, KILN_GEMM_TRANSPOSE_B, KILN_GEMM_ACCUMULATE,
                                KILN_GEMM_CLAMP, KILN_GEMM_ANY_ORDER}) {
      if (random_.Below(4) == 0) flags |= flag;
    }
    const size_t limit = round % 50 == 49 ? 160 : 20;
    const Shape shape = {random_.Below(limit), random_.Below(limit), random_.Below(limit)};
    ASSERT_NO_FATAL_FAILURE(Check(shape, flags, random_.Below(2) == 0, round % 3 == 1));
  }
}

TEST_P(F32GemmPlan, ReachesItsTinyKernel) {
  const auto [m, n, k] = Shape{8, 32, 9};
  const std::vector<float> a = random_.Vector<float>(m * k, -1, 1);
  const std::vector<float> b = random_.Vector<float>(k * n, -1, 1);
  std::vector<float> c(m * n);
  kiln_f32_gemm_options options = {};
  options.kernel = GetParam();
  kiln_f32_gemm_plan plan;
  ASSERT_EQ(kiln_f32_gemm_plan_init(m, n, k, k, n, n, &plan, &options), KILN_OK);
  ASSERT_EQ(kiln_f32_gemm_planned(&plan, a.data(), b.data(), c.data()), KILN_OK);
  bool has_kernel = false;
  for (const kiln_kernel* kernel : RunnableKernels("f32-gemm-plan")) {
    has_kernel |= std::strcmp(kernel->isa, GetParam()->isa) == 0;
  }
  ASSERT_EQ(plan.private_patch != nullptr, has_kernel);
  std::vector<float> plain(m * n);
  ASSERT_EQ(kiln_f32_gemm(m, n, k, a.data(), k, b.data(), n, plain.data(), n, &options), KILN_OK);
  ASSERT_EQ(c, plain);
  OutputHash hash;
  for (const float value : c) hash.Add(value);
  ReportDotKernel("f32-gemm-plan", *GetParam(), hash);
}

INSTANTIATE_TEST_SUITE_P(, F32GemmPlan, testing::ValuesIn(RunnableKernels("f32-gemm")),
                         KernelTestName);

TEST(F32GemmPlanChecks, InitRefusesWhatTheProductWouldAndWritesNothing) {
  kiln_f32_gemm_plan plan = {};
  const auto init = [&](size_t lda, size_t ldb, size_t ldc, uint32_t flags = 0) {
    kiln_f32_gemm_options options = {};
    options.flags = flags;
    options.min = (flags & KILN_GEMM_CLAMP) != 0 ? 1 : 0;
    return kiln_f32_gemm_plan_init(2, 3, 4, lda, ldb, ldc, &plan, &options);
  };
  EXPECT_EQ(init(3, 3, 3), KILN_ERROR_STRIDE_TOO_SMALL);
  EXPECT_EQ(init(4, 2, 3), KILN_ERROR_STRIDE_TOO_SMALL);
  EXPECT_EQ(init(4, 3, 2), KILN_ERROR_STRIDE_TOO_SMALL);
  EXPECT_EQ(init(4, 3, 3, KILN_GEMM_TRANSPOSE_B), KILN_ERROR_STRIDE_TOO_SMALL);
  EXPECT_EQ(init(SIZE_MAX / 2, 3, 3), KILN_ERROR_SIZE_OVERFLOW);
  EXPECT_EQ(init(4, 3, 3, 0x40000000), KILN_ERROR_UNKNOWN_FLAG);
  EXPECT_EQ(init(4, 3, 3, KILN_GEMM_CLAMP), KILN_ERROR_INVALID_RANGE);
  EXPECT_EQ(init(4, 3, 3, KILN_GEMM_ANY_ORDER | KILN_REPRODUCIBLE), KILN_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(kiln_f32_gemm_plan_init(2, 3, 4, 4, 3, 3, nullptr, nullptr), KILN_ERROR_NULL_POINTER);

  float x[12] = {};
  EXPECT_EQ(kiln_f32_gemm_planned(&plan, x, x, x), KILN_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(init(2, 3, 3, KILN_GEMM_TRANSPOSE_A), KILN_OK);
}

TEST(F32GemmPlanChecks, ARunRefusesNullMatrices) {
  const float one = 1;
  float c = 7;
  kiln_f32_gemm_plan plan;
  ASSERT_EQ(kiln_f32_gemm_plan_init(1, 1, 1, 1, 1, 1, &plan, nullptr), KILN_OK);
  EXPECT_EQ(kiln_f32_gemm_planned(nullptr, &one, &one, &c), KILN_ERROR_NULL_POINTER);
  EXPECT_EQ(kiln_f32_gemm_planned(&plan, nullptr, &one, &c), KILN_ERROR_NULL_POINTER);
  EXPECT_EQ(kiln_f32_gemm_planned(&plan, &one, nullptr, &c), KILN_ERROR_NULL_POINTER);
  EXPECT_EQ(kiln_f32_gemm_planned(&plan, &one, &one, nullptr), KILN_ERROR_NULL_POINTER);
  EXPECT_EQ(c, 7);
}

TEST(F32GemmPlanChecks, ACopyOutlivesThePlanAndItsOptions) {
  const std::vector<float> a = Random(1).Vector<float>(64, -1, 1);
  const std::vector<float> b = Random(2).Vector<float>(64, -1, 1);
  std::vector<float> plain(64);
  std::vector<float> planned(64);
  kiln_f32_gemm_options options = {};
  options.flags = KILN_REPRODUCIBLE;
  options.bias = a.data();
  ASSERT_EQ(kiln_f32_gemm(8, 8, 8, a.data(), 8, b.data(), 8, plain.data(), 8, &options), KILN_OK);
  kiln_f32_gemm_plan plan;
  ASSERT_EQ(kiln_f32_gemm_plan_init(8, 8, 8, 8, 8, 8, &plan, &options), KILN_OK);
  const kiln_f32_gemm_plan copy = plan;
  std::memset(&plan, 0xFF, sizeof(plan));
  std::memset(&options, 0xFF, sizeof(options));
  ASSERT_EQ(kiln_f32_gemm_planned(&copy, a.data(), b.data(), planned.data()), KILN_OK);
  EXPECT_TRUE(planned == plain);
}

}  // namespace
}  // namespace kiln
