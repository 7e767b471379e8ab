#include <gtest/gtest.h>

#include <cmath>
#include <cstring>
#include <limits>
#include <vector>

#include "include/kiln.h"
#include "test/harness/kernels.h"

namespace {

using Bytes = std::vector<uint8_t>;

kiln_qu8_vmul_params CentredParams(float scale, kiln_rounding rounding) {
  kiln_qu8_vmul_params params;
  EXPECT_EQ(kiln_qu8_vmul_params_init(&params, 128, 0, 128, scale, 0, 255, rounding), KILN_OK);
  return params;
}

// Makes each product as (128 + p - 128) * 1.
Bytes Requantize(kiln_qu8_vmul_fp32_ukernel_fn multiply, const std::vector<int>& products,
                 const kiln_qu8_vmul_params& params) {
  Bytes y(products.size());
  for (size_t i = 0; i < y.size(); i++) y[i] = 128 + products[i];
  const Bytes ones(y.size(), 1);
  multiply(y.size(), y.data(), ones.data(), y.data(), &params);
  return y;
}

void ExpectOnEveryPath(float scale, const std::vector<int>& products, const Bytes& fp32,
                       const Bytes& rndnu) {
  const kiln_qu8_vmul_params fp32_params = CentredParams(scale, KILN_ROUND_FP32);
  const kiln_qu8_vmul_params rndnu_params = CentredParams(scale, KILN_ROUND_RNDNU);
  EXPECT_EQ(Requantize(kiln_qu8_vmul, products, fp32_params), fp32);
  EXPECT_EQ(Requantize(kiln_qu8_vmul, products, rndnu_params), rndnu);
  // A variant keeps its own rounding, so give each the other one's params.
  for (const kiln_kernel* kernel : kiln::RunnableKernels("qu8-vmul-fp32")) {
    const auto multiply = reinterpret_cast<kiln_qu8_vmul_fp32_ukernel_fn>(kernel->function);
    EXPECT_EQ(Requantize(multiply, products, rndnu_params), fp32) << kernel->name;
  }
  for (const kiln_kernel* kernel : kiln::RunnableKernels("qu8-vmul-rndnu")) {
    const auto multiply = reinterpret_cast<kiln_qu8_vmul_rndnu_ukernel_fn>(kernel->function);
    EXPECT_EQ(Requantize(multiply, products, fp32_params), rndnu) << kernel->name;
  }
}

TEST(Qu8Vmul, Ties) {
  ExpectOnEveryPath(0.5f, {1, 3, 5, -1, -3, -5}, {128, 130, 130, 128, 126, 126},
                    {129, 130, 131, 128, 127, 126});
}

TEST(Qu8Vmul, InexactScale) { ExpectOnEveryPath(0.1f, {5, -5}, {128, 128}, {129, 127}); }

TEST(Qu8Vmul, NothingToDoWithNullPointers) {
  uint8_t y = 7;
  kiln_qu8_vmul(0, nullptr, nullptr, nullptr, nullptr);
  kiln_qu8_vmul(0, nullptr, nullptr, &y, nullptr);
  EXPECT_EQ(y, 7);
}

TEST(Qu8Vmul, BadParamsGetAStatusAndWriteNothing) {
  kiln_qu8_vmul_params params;
  std::memset(&params, 0xA5, sizeof(params));
  const auto init = [&](float scale, uint8_t y_min, uint8_t y_max, kiln_rounding rounding) {
    return kiln_qu8_vmul_params_init(&params, 1, 2, 3, scale, y_min, y_max, rounding);
  };
  for (const float scale : {0.0f, -0.0f, -1.0f, INFINITY, -INFINITY, NAN}) {
    EXPECT_EQ(init(scale, 0, 255, KILN_ROUND_FP32), KILN_ERROR_INVALID_SCALE) << scale;
  }
  EXPECT_EQ(init(1, 9, 8, KILN_ROUND_FP32), KILN_ERROR_INVALID_RANGE);
  EXPECT_EQ(init(1, 0, 255, 2), KILN_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(kiln_qu8_vmul_params_init(nullptr, 1, 2, 3, 1, 0, 255, KILN_ROUND_FP32),
            KILN_ERROR_NULL_POINTER);
  const auto* bytes = reinterpret_cast<const uint8_t*>(&params);
  EXPECT_EQ(Bytes(bytes, bytes + sizeof(params)), Bytes(64, 0xA5));
}

}  // namespace
