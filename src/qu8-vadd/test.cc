#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <vector>

#include "include/kiln.h"
#include "test/harness/random.h"
#include "test/harness/suite.h"

namespace kiln {
namespace {

using Bytes = std::vector<uint8_t>;

TEST(Qu8Vadd, StaysWithinOneOfTheRealSum) {
  Bytes a(1 << 16), b(1 << 16), y(1 << 16);
  for (size_t i = 0; i < a.size(); i++) a[i] = i & 255, b[i] = i >> 8;
  Random random(4);
  for (int trial = 0; trial < ByEffort(12, 120, 1200); trial++) {
    // Large ratios that nearly cancel are the hardest. Each third trial has ordinary ones.
    const bool ordinary = trial % 3 == 0;
    const double ratio = ordinary ? random.Uniform(0.1, 2) : std::exp2(random.Uniform(-25, 13));
    const auto sy = static_cast<float>(random.Uniform(0.001, 1));
    const auto sa = static_cast<float>(sy * (trial == 1 ? 8191.9 : ratio));
    const auto sb = static_cast<float>(sa * random.Uniform(trial % 3 == 1 ? 0.9999 : 0.01, 1));
    const int za = trial % 2 == 0 ? static_cast<int>(random.Below(256)) : 0;
    const int zb = 255 - za, zy = static_cast<int>(random.Below(256));
    kiln_qu8_vadd_params params;
    ASSERT_EQ(kiln_qu8_vadd_params_init(&params, za, zb, zy, sa, sb, sy, 2, 253), KILN_OK);
    kiln_qu8_vadd(y.size(), a.data(), b.data(), y.data(), &params);
    size_t different = 0;
    for (size_t i = 0; i < y.size(); i++) {
      const double sum = ((a[i] - za) * double{sa} + (b[i] - zb) * double{sb}) / sy;
      const double real = std::clamp(std::round(sum) + zy, 2.0, 253.0);
      if (y[i] == real) continue;
      different++;
      ASSERT_LE(std::abs(y[i] - real), 1) << sa << " " << sb << " " << sy << " at " << i;
    }
    if (ordinary) {
      EXPECT_LE(different, y.size() / 1000);
    }
  }
}

TEST(Qu8Vadd, TiesGoUp) {
  kiln_qu8_vadd_params params;
  ASSERT_EQ(kiln_qu8_vadd_params_init(&params, 10, 20, 128, 1, 1, 2, 0, 255), KILN_OK);
  Bytes a = {11, 13, 9, 7, 255};
  const Bytes b = {20, 20, 20, 20, 255};
  kiln_qu8_vadd(a.size(), a.data(), b.data(), a.data(), &params);
  EXPECT_EQ(a, (Bytes{129, 130, 128, 127, 255}));
}

TEST(Qu8Vadd, BadParamsGetAStatusAndWriteNothing) {
  kiln_qu8_vadd_params params;
  std::memset(&params, 0xA5, sizeof(params));
  const auto init = [&](float a_scale, float b_scale, float y_scale, uint8_t y_min = 0) {
    return kiln_qu8_vadd_params_init(&params, 1, 2, 3, a_scale, b_scale, y_scale, y_min, 200);
  };
  for (const float bad : {0.0f, -1.0f, INFINITY, NAN}) {
    EXPECT_EQ(init(bad, 1, 1), KILN_ERROR_INVALID_SCALE) << bad;
    EXPECT_EQ(init(1, bad, 1), KILN_ERROR_INVALID_SCALE) << bad;
    EXPECT_EQ(init(1, 1, bad), KILN_ERROR_INVALID_SCALE) << bad;
  }
  EXPECT_EQ(init(8193, 1, 1), KILN_ERROR_SCALE_RATIO);
  EXPECT_EQ(init(1e-38f, 3e38f, 1e-38f), KILN_ERROR_SCALE_RATIO);
  EXPECT_EQ(init(1, 1, 1, 201), KILN_ERROR_INVALID_RANGE);
  EXPECT_EQ(kiln_qu8_vadd_params_init(nullptr, 1, 2, 3, 1, 1, 1, 0, 255), KILN_ERROR_NULL_POINTER);
  const auto* bytes = reinterpret_cast<const uint8_t*>(&params);
  EXPECT_EQ(Bytes(bytes, bytes + sizeof(params)), Bytes(64, 0xA5));
  EXPECT_EQ(init(8192, 8192, 1), KILN_OK);
}

}  // namespace
}  // namespace kiln
