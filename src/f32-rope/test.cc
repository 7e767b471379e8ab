#include <cmath>

#include "test/harness/matrix.h"

namespace kiln {
namespace {

std::vector<float> Turned(std::vector<float> x, size_t position, const kiln_rope_options& options) {
  const size_t n = x.size();
  EXPECT_EQ(kiln_f32_rope(1, 1, n, position, x.data(), n, x.data(), n, &options), KILN_OK);
  return x;
}

TEST(Rope, GivesKnownAnswersInBothLayouts) {
  const float adjacent[] = {-1.142640, 1.922076, 2.959851, 4.029800};
  const float halves[] = {-1.984111, 1.959901, 2.462378, 4.019800};
  kiln_rope_options options = {};
  for (size_t i = 0; i < 4; i++)
    EXPECT_NEAR(Turned({1, 2, 3, 4}, 1, options)[i], adjacent[i], 2e-6);
  options.flags = KILN_ROPE_HALVES;
  for (size_t i = 0; i < 4; i++) EXPECT_NEAR(Turned({1, 2, 3, 4}, 1, options)[i], halves[i], 2e-6);

  std::vector<float> x(128);
  x[2] = 1;
  x = Turned(x, 131071, {});
  EXPECT_NEAR(x[2], -0.978271, 1e-6);
  EXPECT_NEAR(x[3], -0.207331, 1e-6);
}

TEST(Rope, IsWithinItsBoundBetweenGuardPages) {
  const Arena in(1 << 16), out(1 << 16);
  Random random(1);
  for (size_t trial = 0; trial < ByEffort<size_t>(40, 3000, 30000); trial++) {
    const size_t rows = random.Below(4), heads = 1 + random.Below(3);
    const size_t size = 2 + 2 * random.Below(trial % 4 == 0 ? 150 : 20);
    const size_t position = random.Below(trial % 3 == 0 ? 1 << 27 : 131072);
    kiln_rope_options options = {};
    options.flags = (trial % 2 == 0 ? KILN_ROPE_HALVES : 0) | random.Below(2) * KILN_REPRODUCIBLE;
    options.rotated = trial % 5 == 0 ? 2 * random.Below(size / 2) : 0;
    const size_t pairs = (options.rotated != 0 ? options.rotated : size) / 2;
    const auto given = random.Vector<double>(pairs, -1, 1);
    if (trial % 7 == 0) options.frequencies = given.data();
    if (trial % 7 > 2) options.base = std::pow(10, random.Uniform(0, trial % 7 == 6 ? 308 : 7));

    const Matrix<float> x(in, rows, heads * size, false, random.Below(3), trial % 3 != 1);
    const Matrix<float> apart(out, rows, heads * size, false, random.Below(3), trial % 3 != 1);
    const Matrix<float>& y = random.Below(2) == 0 ? x : apart;
    x.Fill([&] { return static_cast<float>(random.Uniform(-9, 9)); });
    const std::vector<float> before(x.data, x.data + x.size);
    ASSERT_EQ(
        kiln_f32_rope(rows, heads, size, position, x.data, x.stride, y.data, y.stride, &options),
        KILN_OK);
    for (size_t row = 0; row < rows; row++) {
      for (size_t head = 0; head < heads; head++) {
        const float *from = &before[row * x.stride + head * size], *to = y.At(row, head * size);
        ASSERT_TRUE(std::equal(from + 2 * pairs, from + size, to + 2 * pairs));
        for (size_t i = 0; i < pairs; i++) {
          const size_t first = trial % 2 == 0 ? i : 2 * i,
                       second = first + (trial % 2 == 0 ? pairs : 1);
          const double exponent = -static_cast<double>(i) / static_cast<double>(pairs);
          const double frequency = options.frequencies != nullptr
                                       ? given[i]
                                       : std::pow(options.base != 0 ? options.base : 1e4, exponent);
          const double t = static_cast<double>(position + row) * frequency;
          const double a = from[first], b = from[second];
          const double bound = 1e-6 * std::max(std::abs(a), std::abs(b));
          ASSERT_NEAR(to[first], a * std::cos(t) - b * std::sin(t), bound) << trial;
          ASSERT_NEAR(to[second], a * std::sin(t) + b * std::cos(t), bound) << trial;
        }
      }
    }
  }
}

// With a base near 1, every pair of a long head turns fast, so no frequency's error may build up.
TEST(Rope, IsWithinItsBoundAtTheLastPosition) {
  const size_t position = (1 << 28) - 1, pairs = 512;
  Random random(3);
  for (size_t trial = 0; trial < ByEffort<size_t>(4, 200, 5000); trial++) {
    kiln_rope_options options = {};
    options.base = std::pow(10, random.Uniform(0, 1));
    const std::vector<float> y = Turned(std::vector<float>(2 * pairs, 1), position, options);
    for (size_t i = 0; i < pairs; i++) {
      const double t = position * std::pow(options.base, -static_cast<double>(i) / pairs);
      ASSERT_NEAR(y[2 * i], std::cos(t) - std::sin(t), 1e-6) << options.base;
      ASSERT_NEAR(y[2 * i + 1], std::sin(t) + std::cos(t), 1e-6) << options.base;
    }
  }
}

TEST(Rope, IsReproducible) {
  kiln_rope_options options = {};
  options.flags = KILN_REPRODUCIBLE;
  options.base = 500000;
  const size_t position = 99991, pairs = 128;
  const std::vector<float> x = Random(2).Vector<float>(2 * pairs, -1, 1);
  const std::vector<float> y = Turned(x, position, options);
  for (size_t i = 0; i < pairs; i++) {
    const double t = position * std::pow(options.base, -static_cast<double>(i) / pairs);
    ASSERT_NEAR(y[2 * i], x[2 * i] * std::cos(t) - x[2 * i + 1] * std::sin(t), 1e-6) << i;
    ASSERT_NEAR(y[2 * i + 1], x[2 * i] * std::sin(t) + x[2 * i + 1] * std::cos(t), 1e-6) << i;
  }
  OutputHash hash;
  for (const float value : y) hash.Add(value);
  ReportHash("f32-rope", KILN_CLASS_PLAIN, hash);
}

TEST(Rope, RefusesBadInputAndWritesNothing) {
  const float x[8] = {1, 2, 3, 4, 5, 6, 7, 8};
  float y[8] = {};
  const auto status = [&](const kiln_rope_options& options, size_t size = 4, size_t stride = 4) {
    return kiln_f32_rope(2, 1, size, 1, x, stride, y, 4, &options);
  };
  const double finite[] = {1, 1}, infinite[] = {1, INFINITY};
  EXPECT_EQ(status({}, 3), KILN_ERROR_SHAPE_MISMATCH);
  EXPECT_EQ(status({}, 4, 3), KILN_ERROR_STRIDE_TOO_SMALL);
  EXPECT_EQ(status({KILN_FAST, 0, 0, nullptr, {}}), KILN_ERROR_UNKNOWN_FLAG);
  EXPECT_EQ(status({0, 6, 0, nullptr, {}}), KILN_ERROR_SHAPE_MISMATCH);
  for (const double base : {-1.0, 0.5, double{NAN}, double{INFINITY}}) {
    EXPECT_EQ(status({0, 0, base, nullptr, {}}), KILN_ERROR_INVALID_ARGUMENT);
  }
  EXPECT_EQ(status({0, 0, 100, finite, {}}), KILN_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(status({0, 0, 0, infinite, {}}), KILN_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(kiln_f32_rope(2, 1, 4, SIZE_MAX, x, 4, y, 4, nullptr), KILN_ERROR_SIZE_OVERFLOW);
  EXPECT_EQ(kiln_f32_rope(2, 1, 4, 0, nullptr, 4, y, 4, nullptr), KILN_ERROR_NULL_POINTER);
  EXPECT_EQ(std::count(y, y + 8, 0.0F), 8);
}

TEST(Rope, RefusesPositionsAndAnglesBeyondItsBound) {
  constexpr size_t kLimit = size_t{1} << 28;
  float x[4] = {};
  EXPECT_EQ(kiln_f32_rope(1, 1, 2, kLimit - 1, x, 2, x, 2, nullptr), KILN_OK);
  EXPECT_EQ(kiln_f32_rope(2, 1, 2, kLimit - 1, x, 2, x, 2, nullptr), KILN_ERROR_INVALID_ARGUMENT);
  const double frequency = -4;
  kiln_rope_options options = {};
  options.frequencies = &frequency;
  EXPECT_EQ(kiln_f32_rope(1, 1, 2, kLimit / 4 - 1, x, 2, x, 2, &options), KILN_OK);
  EXPECT_EQ(kiln_f32_rope(1, 1, 2, kLimit / 4, x, 2, x, 2, &options), KILN_ERROR_INVALID_ARGUMENT);
}

}  // namespace
}  // namespace kiln
