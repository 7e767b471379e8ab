// Pooling against a double computation, kernel by kernel, and what it refuses.
#include <cfloat>
#include <cmath>

#include "test/harness/images.h"

namespace kiln {
namespace {

using Floats = std::vector<float>;

// With both images at guard pages.
Floats Pool(bool averages, const kiln_pool2d_shape& shape, const Images& in, const Floats& x,
            const kiln_pool_options& options, Images& out, bool at_end = true) {
  out = in;
  EXPECT_EQ(kiln_pool2d_output_size(&shape, in.height, in.width, &options, &out.height, &out.width),
            KILN_OK);
  const size_t count = out.pixels() * shape.channels;
  float* y = AtGuard(0, Floats(count, 77), at_end);
  EXPECT_EQ((averages ? kiln_f32_average_pool2d : kiln_f32_max_pool2d)(
                &shape, in.batch, in.height, in.width, AtGuard(1, x, at_end), y, &options),
            KILN_OK);
  return {y, y + count};
}

class Pool2d : public KernelTest {
 protected:
  Pool2d() { options_.kernel = GetParam(); }

  void Check(bool averages, OutputHash& hash) {
    kiln_pool2d_shape shape = {};
    shape.channels = 1 + random_.Below(85);
    const Images in = RandomWindow(shape, 4, 6, random_);
    options_.flags = random_.Below(2) * KILN_POOL_CEIL;
    options_.flags |= random_.Below(2) * KILN_POOL_COUNT_PADDING;
    // All are negative, so that padding would win a maximum.
    const Floats x = random_.Vector<float>(in.pixels() * shape.channels, -1, 0);
    Images out = {};
    const Floats y = Pool(averages, shape, in, x, options_, out, random_.Below(3) != 0);
    for (size_t at = 0; at < y.size(); at += ByEffort<size_t>(7, 1, 1)) {
      double sum = 0, largest = -HUGE_VAL;
      size_t inside = 0;
      const size_t padded = EachTap(shape, in, out, at / shape.channels, [&](size_t, size_t pixel) {
        const double value = x[pixel * shape.channels + at % shape.channels];
        sum += value;
        largest = std::max(largest, value);
        inside++;
      });
      if (averages) {
        const size_t count = (options_.flags & KILN_POOL_COUNT_PADDING) != 0 ? padded : inside;
        const double bound = static_cast<double>(shape.kernel[0] + shape.kernel[1]) * 0x1p-24;
        ASSERT_NEAR(y[at], inside != 0 ? sum / static_cast<double>(count) : 0, bound)
            << Describe(shape, in);
      } else {
        ASSERT_EQ(y[at], largest) << Describe(shape, in);
      }
      if (at % 7 == 0) hash.Add(y[at]);
    }
  }

  Random random_{4};
  kiln_pool_options options_ = {};
};

TEST_P(Pool2d, IsRightInsideItsBuffers) {
  OutputHash hash;
  for (size_t round = 0; round < 10 && !HasFailure(); round++) Check(round % 2 == 0, hash);
  Images out = {};
  const kiln_pool2d_shape wide = {35, {3, 29}, {}, {}, {}, {}};
  for (const float y : Pool(true, wide, {1, 3, 33},
                            random_.Vector<float>(size_t{3} * 33 * 35, -1, 1), options_, out))
    hash.Add(y);
  ReportRun(*GetParam(), hash);
  for (size_t round = 0; round < ByEffort<size_t>(0, 300, 5000) && !HasFailure(); round++) {
    Check(round % 2 == 0, hash);
  }
}

TEST_P(Pool2d, ANanWinsAndAZeroIsPositive) {
  const kiln_pool2d_shape shape = {4, {1, 3}, {}, {}, {}, {}};
  const Floats x = {NAN, 1, 1, -0.0F, 2, NAN, 2, -1, INFINITY, 3, NAN, -0.0F};
  Images out = {};
  const Floats y = Pool(false, shape, {1, 1, 3}, x, options_, out);
  EXPECT_TRUE(std::isnan(y[0]) && std::isnan(y[1]) && std::isnan(y[2]));
  EXPECT_TRUE(y[3] == 0 && !std::signbit(y[3]));
}

// Equal terms round the same way each time, which is the worst case for a long sum.
TEST_P(Pool2d, AMeanDoesNotDrift) {
  std::vector<Images> sizes = {{1, 1, 48000}, {1, 6000, 1}, {1, 9, 8}, {1, 61, 37}};
  if (TestEffort() != Effort::kQuick) sizes.insert(sizes.end(), {{1, 48000, 1}, {1, 500, 400}});
  for (const Images& in : sizes) {
    const size_t channels = in.pixels() < 3000 ? 70 : 2;
    Floats x = random_.Vector<float>(channels, 0.1, 1), y(channels);
    x[0] = 0.1F;
    for (size_t i = channels; i < in.pixels() * channels; i++) x.push_back(x[i % channels]);
    ASSERT_EQ(kiln_f32_global_average_pool2d(1, in.height, in.width, channels, x.data(), y.data(),
                                             &options_),
              KILN_OK);
    Images out = {};
    const Floats windowed =
        Pool(true, {channels, {in.height, in.width}, {}, {}, {}, {}}, in, x, options_, out);
    for (size_t i = 0; i < channels; i++) {
      ASSERT_NEAR(y[i], x[i], 1e-6 * x[i]) << in.height << "x" << in.width;
      ASSERT_NEAR(windowed[i], x[i], 1e-6 * x[i]) << in.height << "x" << in.width;
    }
  }
}

TEST_P(Pool2d, AMeanIsInfiniteOnlyIfATermIs) {
  for (const size_t width : {2, 40}) {
    const kiln_pool2d_shape shape = {5, {1, width}, {}, {}, {}, {}};
    Floats x;
    for (size_t i = 0; i < width + 4; i++) x.insert(x.end(), {2e38F, -FLT_MAX, 0.5F, 1, 1});
    x[3] = INFINITY;
    x[4] = NAN;
    Images out = {};
    const Floats y = Pool(true, shape, {1, 1, width + 4}, x, options_, out);
    EXPECT_EQ(Floats(y.data(), &y[4]), (Floats{2e38F, -FLT_MAX, 0.5F, INFINITY}));
    EXPECT_TRUE(std::isnan(y[4]));
    EXPECT_EQ(Floats(y.end() - 5, y.end()), (Floats{2e38F, -FLT_MAX, 0.5F, 1, 1}));
  }
}

TEST_P(Pool2d, TheCeilingMayGiveTheOnlyWindow) {
  options_.flags = KILN_POOL_CEIL;
  Images out = {};
  EXPECT_EQ(Pool(false, {1, {3, 3}, {2, 2}, {}, {}, {}}, {1, 2, 2}, {1, 2, 3, 4}, options_, out),
            Floats{4});
  for (const uint32_t counts : {0U, KILN_POOL_COUNT_PADDING}) {
    options_.flags |= counts;
    EXPECT_EQ(
        Pool(true, {1, {2, 2}, {2, 2}, {}, {}, {}}, {1, 1, 5}, {1, 2, 3, 4, 5}, options_, out),
        (Floats{1.5F, 3.5F, 5}));
  }
  // It would overhang by a whole stride.
  const kiln_pool2d_shape shape = {1, {4, 1}, {2, 1}, {}, {}, {}};
  EXPECT_EQ(kiln_pool2d_output_size(&shape, 2, 2, &options_, &out.height, &out.width),
            KILN_ERROR_SHAPE_MISMATCH);
}

INSTANTIATE_TEST_SUITE_P(Kernels, Pool2d, testing::ValuesIn(RunnableKernels("f32-pool2d")),
                         KernelTestName);

TEST(Pooling, TheCeilingAddsOnlyAWindowThatStartsBeforeTheImageEnds) {
  kiln_pool_options options = {};
  options.flags = KILN_POOL_CEIL;
  const kiln_pool2d_shape shape = {1, {2, 2}, {2, 2}, {}, {0, 1, 0, 1}, {}};
  size_t height = 0, width = 0;
  ASSERT_EQ(kiln_pool2d_output_size(&shape, 5, 5, &options, &height, &width), KILN_OK);
  EXPECT_EQ(height, 3U);
  EXPECT_EQ(width, 3U);
  ASSERT_EQ(kiln_pool2d_output_size(&shape, 5, 5, nullptr, &height, &width), KILN_OK);
  EXPECT_EQ(height, 2U);
}

TEST(Pooling, AMeanMayHaveMoreTermsThanAFloatCounts) {
  if (TestEffort() == Effort::kQuick) GTEST_SKIP() << "It takes 64 MB.";
  const Floats x(size_t{4097} * 4097, 0.1F);
  float y = 0;
  ASSERT_EQ(kiln_f32_global_average_pool2d(1, 4097, 4097, 1, x.data(), &y, nullptr), KILN_OK);
  EXPECT_EQ(y, 0.1F);
}

TEST(Pooling, ThreadsShareAGlobalMeanAndChangeNoBit) {
  constexpr size_t kSide = 24, kChannels = 70;
  const Floats x = Random(1).Vector<float>(kSide * kSide * kChannels, 0, 1);
  Floats alone(kChannels), shared(kChannels);
  const Threads threads(3);
  kiln_pool_options options = {};
  options.parallel = threads.parallel();
  ASSERT_EQ(
      kiln_f32_global_average_pool2d(1, kSide, kSide, kChannels, x.data(), alone.data(), nullptr),
      KILN_OK);
  ASSERT_EQ(
      kiln_f32_global_average_pool2d(1, kSide, kSide, kChannels, x.data(), shared.data(), &options),
      KILN_OK);
  EXPECT_GT(threads.most_tasks(), 1U);
  EXPECT_EQ(alone, shared);
  for (size_t channel = 0; channel < kChannels; channel++) {
    double sum = 0;
    for (size_t at = channel; at < x.size(); at += kChannels) sum += x[at];
    ASSERT_NEAR(alone[channel], sum / (kSide * kSide), 1e-6);
  }
}

TEST(Pooling, BadInputGetsAStatusAndWritesNothing) {
  const Floats x(16);
  Floats y(16, 77);
  const auto run = [&](const kiln_pool2d_shape& shape, size_t batch = 1, uint32_t flags = 0) {
    const kiln_pool_options options = {flags, nullptr, nullptr, 0, nullptr, {}};
    return kiln_f32_max_pool2d(&shape, batch, 4, 4, x.data(), y.data(), &options);
  };
  const kiln_pool2d_shape good = {1, {2, 2}, {}, {}, {}, {}};
  EXPECT_EQ(run({0, {2, 2}, {}, {}, {}, {}}), KILN_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(run({1, {2, 0}, {}, {}, {}, {}}), KILN_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(run({1, {5, 2}, {}, {}, {}, {}}), KILN_ERROR_SHAPE_MISMATCH);
  EXPECT_EQ(run({1, {2, 2}, {}, {1, 4}, {}, {}}), KILN_ERROR_SHAPE_MISMATCH);
  EXPECT_EQ(run({SIZE_MAX / 8, {2, 2}, {}, {}, {}, {}}), KILN_ERROR_SIZE_OVERFLOW);
  EXPECT_EQ(run({1, {2, 2}, {}, {}, {}, {0, 1}}), KILN_ERROR_UNKNOWN_FLAG);
  EXPECT_EQ(run(good, SIZE_MAX), KILN_ERROR_SIZE_OVERFLOW);
  EXPECT_EQ(run(good, 1, KILN_GEMM_ACCUMULATE), KILN_ERROR_UNKNOWN_FLAG);
  EXPECT_EQ(run(good, 0), KILN_OK);
  EXPECT_EQ(kiln_f32_max_pool2d(nullptr, 1, 4, 4, x.data(), y.data(), nullptr),
            KILN_ERROR_NULL_POINTER);
  EXPECT_EQ(kiln_f32_max_pool2d(&good, 1, 4, 4, nullptr, y.data(), nullptr),
            KILN_ERROR_NULL_POINTER);
  EXPECT_EQ(kiln_f32_max_pool2d(&good, 1, 4, 4, y.data(), y.data(), nullptr), KILN_ERROR_OVERLAP);
  EXPECT_EQ(kiln_f32_global_average_pool2d(1, 0, 4, 1, x.data(), y.data(), nullptr),
            KILN_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(y, Floats(16, 77));
}

}  // namespace
}  // namespace kiln
