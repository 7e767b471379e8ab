#include <gtest/gtest.h>

#include <vector>

#include "include/kiln.h"

namespace {

using Bytes = std::vector<int8_t>;

Bytes Multiply(Bytes a, const Bytes& b, float scale, kiln_rounding rounding) {
  kiln_qs8_vmul_params params;
  EXPECT_EQ(kiln_qs8_vmul_params_init(&params, 0, 0, 0, scale, -128, 127, rounding), KILN_OK);
  kiln_qs8_vmul(a.size(), a.data(), b.data(), a.data(), &params);
  return a;
}

TEST(Qs8Vmul, TiesFollowTheChosenRounding) {
  const Bytes a = {1, 3, 5, -1, -3, -5}, ones(6, 1);
  EXPECT_EQ(Multiply(a, ones, 0.5f, KILN_ROUND_FP32), (Bytes{0, 2, 2, 0, -2, -2}));
  EXPECT_EQ(Multiply(a, ones, 0.5f, KILN_ROUND_RNDNU), (Bytes{1, 2, 3, 0, -1, -2}));
}

TEST(Qs8Vmul, Saturates) {
  EXPECT_EQ(Multiply({-128, -128}, {-128, 127}, 1, KILN_ROUND_FP32), (Bytes{127, -128}));
}

TEST(Qs8Vmul, ComparesItsLimitsAsSigned) {
  kiln_qs8_vmul_params params;
  EXPECT_EQ(kiln_qs8_vmul_params_init(&params, 0, 0, 0, 1, -1, 1, KILN_ROUND_FP32), KILN_OK);
  EXPECT_EQ(kiln_qs8_vmul_params_init(&params, 0, 0, 0, 1, 1, -1, KILN_ROUND_FP32),
            KILN_ERROR_INVALID_RANGE);
  EXPECT_EQ(kiln_qs8_vmul_params_init(nullptr, 0, 0, 0, 1, -1, 1, KILN_ROUND_FP32),
            KILN_ERROR_NULL_POINTER);
}

}  // namespace
