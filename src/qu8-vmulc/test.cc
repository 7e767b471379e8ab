#include <gtest/gtest.h>

#include <numeric>
#include <vector>

#include "include/kiln.h"

namespace {

TEST(Qu8Vmulc, EqualsVmulWithARepeatedOperand) {
  std::vector<uint8_t> a(256), y(256), expected(256);
  std::iota(a.begin(), a.end(), 0);
  for (const kiln_rounding rounding : {KILN_ROUND_FP32, KILN_ROUND_RNDNU}) {
    kiln_qu8_vmul_params params;
    ASSERT_EQ(kiln_qu8_vmul_params_init(&params, 100, 7, 90, 0.25f, 3, 250, rounding), KILN_OK);
    for (const uint8_t b : a) {
      kiln_qu8_vmul(256, a.data(), std::vector<uint8_t>(256, b).data(), expected.data(), &params);
      kiln_qu8_vmulc(256, a.data(), b, y.data(), &params);
      ASSERT_EQ(y, expected) << "b = " << int{b};
    }
  }
}

}  // namespace
