// Resizing against exact coordinates and double sums, kernel by kernel, and what it refuses.
#include <cmath>

#include "test/harness/images.h"

namespace kiln {
namespace {

using Floats = std::vector<float>;

// The input at or before an output, and the weight of the next.
std::pair<size_t, double> Source(const kiln_resize2d_shape& shape, size_t axis, size_t inputs,
                                 size_t output) {
  const auto side = static_cast<int64_t>(inputs), i = static_cast<int64_t>(output);
  auto over = static_cast<int64_t>(shape.size[axis]), under = side;
  if (shape.scale[axis] != 0) under = 1 << 28, over = std::llround(shape.scale[axis] * 0x1p28);
  int64_t numerator = (2 * i + 1) * under - over, denominator = 2 * over;
  if (shape.grid == KILN_GRID_ASYMMETRIC) numerator = 2 * i * under;
  if (shape.grid == KILN_GRID_ALIGN_CORNERS)
    numerator = i * (side - 1) * under, denominator = side * over - under;
  if (shape.size[axis] == 1 && shape.grid != KILN_GRID_HALF_PIXEL) return {0, 0};
  numerator = std::clamp<int64_t>(numerator, 0, (side - 1) * denominator);
  const int64_t before = numerator / denominator, part = numerator % denominator;
  const bool ups[] = {false, 2 * part > denominator, 2 * part >= denominator, false, part != 0};
  const double fraction = static_cast<double>(part) / static_cast<double>(denominator);
  return {before + ups[shape.mode], shape.mode == KILN_RESIZE_LINEAR ? fraction : 0};
}

Floats Resize(const kiln_resize2d_shape& shape, Images in, const Floats& x,
              const kiln_resize_options& options, bool at_end = true) {
  const size_t count = in.batch * shape.size[0] * shape.size[1] * shape.channels;
  float* y = AtGuard(2, Floats(count, NAN), at_end);
  EXPECT_EQ(
      kiln_f32_resize2d(&shape, in.batch, in.height, in.width, AtGuard(3, x, at_end), y, &options),
      KILN_OK);
  return {y, y + count};
}

void ExpectRight(const kiln_resize2d_shape& shape, Images in, const Floats& x, const Floats& y) {
  for (size_t at = 0; at < y.size(); at++) {
    const size_t pixel = at / shape.channels, line = pixel / shape.size[1];
    const auto [row, down] = Source(shape, 0, in.height, line % shape.size[0]);
    const auto [column, across] = Source(shape, 1, in.width, pixel % shape.size[1]);
    double sum = 0;
    for (size_t corner = 0; corner < 4; corner++) {
      const double weight =
          (corner / 2 != 0 ? down : 1 - down) * (corner % 2 != 0 ? across : 1 - across);
      const size_t source =
          (line / shape.size[0] * in.height + row + corner / 2) * in.width + column + corner % 2;
      if (weight != 0) sum += weight * x.at(source * shape.channels + at % shape.channels);
    }
    ASSERT_NEAR(y[at], sum, down == 0 && across == 0 ? 0 : 5e-7)
        << "at " << at << ", mode " << shape.mode << ", grid " << shape.grid << ", " << in.height
        << "x" << in.width << " to " << shape.size[0] << "x" << shape.size[1] << ", scale "
        << shape.scale[1];
  }
}

class Resize2d : public KernelTest {
 protected:
  Floats Line(const Floats& x, size_t size, kiln_resize_mode mode,
              kiln_resize_grid grid = KILN_GRID_HALF_PIXEL) {
    return Resize({1, {1, size}, mode, grid, {}, {}}, {1, 1, x.size()}, x,
                  {0, nullptr, GetParam(), {}});
  }
};

TEST_P(Resize2d, IsRightInsideItsBuffers) {
  Random random(7);
  OutputHash hash;
  for (size_t round = 0; round < ByEffort<size_t>(40, 600, 12000) && !HasFailure(); round++) {
    const Images in = {1 + random.Below(2), 1 + random.Below(5), 1 + random.Below(14)};
    kiln_resize2d_shape shape = {
        1 + random.Below(round % 3 == 0 ? 35 : 5),
        {1 + random.Below(5), 1 + random.Below(round % 19 == 0 ? 300 : 14)},
        static_cast<kiln_resize_mode>(round % 2 * (1 + random.Below(4))),
        static_cast<kiln_resize_grid>(random.Below(4)),
        {},
        {}};
    if (round % 5 == 0)
      shape.scale[1] =
          static_cast<float>((static_cast<double>(shape.size[1]) + random.Uniform(0, 0.9)) /
                             static_cast<double>(in.width));
    const Floats x = random.Vector<float>(in.pixels() * shape.channels, -1, 1);
    const Floats y = Resize(shape, in, x, {0, nullptr, GetParam(), {}}, random.Below(3) != 0);
    if (TestEffort() != Effort::kQuick || round < 6) ExpectRight(shape, in, x, y);
    for (size_t i = 0; round < 40 && i < y.size(); i++) hash.Add(y[i]);
  }
  ReportRun(*GetParam(), hash);
}

TEST_P(Resize2d, GivesTheKnownAnswers) {
  const Floats ramp = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13};
  EXPECT_EQ(Line(ramp, 3, KILN_RESIZE_ROUND_PREFER_CEIL), (Floats{2, 7, 11}));
  EXPECT_EQ(Line(ramp, 3, KILN_RESIZE_ROUND_PREFER_FLOOR), (Floats{2, 6, 11}));
  EXPECT_EQ(Line(ramp, 2, KILN_RESIZE_FLOOR), (Floats{3, 10}));
  EXPECT_EQ(Line({10, 20}, 4, KILN_RESIZE_FLOOR), (Floats{10, 10, 10, 20}));
  EXPECT_EQ(Line({0, 12}, 4, KILN_RESIZE_LINEAR), (Floats{0, 3, 9, 12}));
  EXPECT_EQ(Line({0, 12}, 4, KILN_RESIZE_LINEAR, KILN_GRID_ALIGN_CORNERS), (Floats{0, 4, 8, 12}));
  EXPECT_EQ(Line({1, INFINITY, 3e38f}, 3, KILN_RESIZE_LINEAR), (Floats{1, INFINITY, 3e38f}));
}

INSTANTIATE_TEST_SUITE_P(Kernels, Resize2d, testing::ValuesIn(RunnableKernels("f32-resize2d")),
                         KernelTestName);

TEST(Resize2dCalls, ThreadsChangeNoBit) {
  if (TestEffort() == Effort::kQuick) GTEST_SKIP() << "These are large.";
  for (const Images in : {Images{3, 31, 37}, Images{1, 1, 9000}}) {
    const kiln_resize2d_shape shape = {
        5, {in.height * 5 / 3, 3 * in.width + 1}, KILN_RESIZE_LINEAR, KILN_GRID_HALF_PIXEL, {}, {}};
    const Floats x = Random(1).Vector<float>(in.pixels() * 5, -1, 1), y = Resize(shape, in, x, {});
    const Threads threads(3);
    ExpectRight(shape, in, x, y);
    EXPECT_TRUE(Resize(shape, in, x, {0, threads.parallel(), nullptr, {}}) == y);
    EXPECT_GT(threads.most_tasks(), 1U);
  }
}

TEST(Resize2dCalls, ABadCallGetsAStatusAndWritesNothing) {
  Floats x(4), y(16, 77);
  const auto run = [&](const kiln_resize2d_shape& shape, size_t width = 2) {
    return kiln_f32_resize2d(&shape, 1, 2, width, x.data(), y.data(), nullptr);
  };
  const kiln_resize2d_shape good = {1, {4, 4}, 0, 0, {}, {}};
  EXPECT_EQ(run(good, 0), KILN_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(run(good, (1U << 30) + 1), KILN_ERROR_SIZE_OVERFLOW);
  EXPECT_EQ(run({0, {4, 4}, 0, 0, {}, {}}), KILN_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(run({1, {4, 0}, 0, 0, {}, {}}), KILN_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(run({1, {4, 4}, 5, 0, {}, {}}), KILN_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(run({1, {4, 4}, 0, -1, {}, {}}), KILN_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(run({1, {4, 4}, 0, 0, {2, NAN}, {}}), KILN_ERROR_INVALID_SCALE);
  EXPECT_EQ(run({1, {4, 4}, 0, 0, {2, 3}, {}}), KILN_ERROR_SHAPE_MISMATCH);
  EXPECT_EQ(run({1, {4, 4}, 0, 0, {}, {1}}), KILN_ERROR_UNKNOWN_FLAG);
  EXPECT_EQ(run({SIZE_MAX / 8, {4, 4}, 0, 0, {}, {}}), KILN_ERROR_SIZE_OVERFLOW);
  EXPECT_EQ(kiln_f32_resize2d(nullptr, 1, 2, 2, x.data(), y.data(), nullptr),
            KILN_ERROR_NULL_POINTER);
  EXPECT_EQ(kiln_f32_resize2d(&good, 1, 2, 2, &y[12], y.data(), nullptr), KILN_ERROR_OVERLAP);
  EXPECT_EQ(kiln_f32_resize2d(&good, 0, 2, 2, nullptr, nullptr, nullptr), KILN_OK);
  EXPECT_EQ(y, Floats(16, 77));
}

}  // namespace
}  // namespace kiln
