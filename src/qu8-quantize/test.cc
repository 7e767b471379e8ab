// The signed op has the same formula, and takes its reciprocal from the same function.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <vector>

#include "include/kiln.h"
#include "test/harness/kernels.h"
#include "test/harness/random.h"
#include "test/harness/suite.h"

namespace kiln {
namespace {

float FromBits(uint32_t bits) {
  float value = 0;
  std::memcpy(&value, &bits, sizeof(value));
  return value;
}

// The inputs around every step of the result. Rounding is monotonic, so these decide all others.
void ExpectTrueDivision(const std::vector<const kiln_kernel*>& kernels, float scale) {
  std::vector<float> x;
  for (int step = 0; step < 256; step++) {
    const float tie = (static_cast<float>(step) + 0.5f) * scale;
    const float below = std::nextafter(tie, 0.0f), above = std::nextafter(tie, INFINITY);
    x.insert(x.end(),
             {std::nextafter(below, 0.0f), below, tie, above, std::nextafter(above, INFINITY)});
  }
  std::vector<uint8_t> y(x.size()), expected(x.size());
  for (const int zero_point : {0, 255}) {
    kiln_qu8_quantize_params params;
    ASSERT_EQ(kiln_qu8_quantize_params_init(&params, scale, zero_point), KILN_OK);
    for (size_t i = 0; i < x.size(); i++) {
      const float offset = std::nearbyint(x[i] / scale) + static_cast<float>(zero_point);
      expected[i] = static_cast<uint8_t>(std::clamp(offset, 0.0f, 255.0f));
    }
    for (const kiln_kernel* kernel : kernels) {
      reinterpret_cast<kiln_qu8_quantize_ukernel_fn>(kernel->function)(x.size(), x.data(), y.data(),
                                                                       &params);
      ASSERT_EQ(y, expected) << kernel->name << " with scale " << std::hexfloat << scale;
    }
    for (float& value : x) value = -value;
  }
}

TEST(Quantize, RoundsAsATrueDivisionDoesAtEveryStep) {
  const std::vector<const kiln_kernel*> kernels = RunnableKernels("qu8-quantize");
  Random random(7);
  for (int trial = 0; trial < ByEffort(100, 4000, 40000) && !HasFailure(); trial++) {
    // Any finite scale. Significands near a multiple of 2^16 bring quotients closest to a step.
    auto bits = static_cast<uint32_t>(0x10000 + random.Below(0x7F7E0000));
    if (trial % 2 == 0) bits = (bits & 0xFFFF0000) + static_cast<uint32_t>(random.Below(129)) - 64;
    ExpectTrueDivision(kernels, FromBits(bits));
  }
}

TEST(Quantize, RoundsAsATrueDivisionDoesForEverySignificandAtRisk) {
  const kiln_kernel* best = kiln_kernel_best("qu8-quantize", kiln_cpu_detect(), 0);
  const int reach = ByEffort(1, 64, 1024);
  for (uint32_t multiple = 0x3C000000; multiple < 0x3C800000; multiple += 0x10000) {
    for (int offset = -reach; offset <= reach && !HasFailure(); offset++) {
      ExpectTrueDivision({best}, FromBits(multiple + offset));
    }
  }
}

template <typename Params, typename Byte>
void ExpectRefusals(kiln_status (*init)(Params*, float, Byte)) {
  Params params;
  std::memset(&params, 0xA5, sizeof(params));
  for (const float scale : {0.0f, -0.0f, -1.0f, INFINITY, NAN}) {
    EXPECT_EQ(init(&params, scale, 0), KILN_ERROR_INVALID_SCALE) << scale;
  }
  EXPECT_EQ(init(nullptr, 1, 0), KILN_ERROR_NULL_POINTER);
  const auto* bytes = reinterpret_cast<const uint8_t*>(&params);
  EXPECT_EQ(std::vector<uint8_t>(bytes, bytes + sizeof(params)), std::vector<uint8_t>(64, 0xA5));
}

TEST(Conversions, BadParamsGetAStatusAndWriteNothing) {
  ExpectRefusals(kiln_qu8_quantize_params_init);
  ExpectRefusals(kiln_qs8_quantize_params_init);
  ExpectRefusals(kiln_qu8_dequantize_params_init);
  ExpectRefusals(kiln_qs8_dequantize_params_init);
}

}  // namespace
}  // namespace kiln
