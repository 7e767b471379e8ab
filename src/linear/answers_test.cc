// Known answers, at the limits of single types.

#include "src/runtime/target.h"
#include "test/harness/linear.h"

namespace kiln {
namespace {

// One output, from one block of Q8_0.
float Q8Product(const kiln_kernel* kernel, uint16_t scale, int8_t weight, float x) {
  Random random(1);
  StoredWeights weights(StorageOf(KILN_STORAGE_Q8_0), 1, 32, random);
  std::fill(weights.bytes.begin(), weights.bytes.end(), static_cast<uint8_t>(weight));
  std::memcpy(weights.bytes.data(), &scale, sizeof(scale));
  kiln_linear_options options = {};
  options.kernel = kernel;
  return Multiply(1, weights, std::vector<float>(32, x).data(), weights.Pack(&options), options)[0];
}

using LinearQ8 = KernelTest;

TEST_P(LinearQ8, GivesKnownAnswers) {
  constexpr uint16_t kOne = 0x3C00;
  EXPECT_EQ(Q8Product(GetParam(), kOne, -128, -1), 4096);
  EXPECT_EQ(Q8Product(GetParam(), kOne, 127, 127), 516128);
  EXPECT_FLOAT_EQ(Q8Product(GetParam(), kOne, 1, 1e7), 3.2e8);
  EXPECT_EQ(Q8Product(GetParam(), kOne, 1, 0), 0);
  EXPECT_EQ(Q8Product(GetParam(), kOne, 1, 1e-38F), 0);
  EXPECT_EQ(Q8Product(GetParam(), 0x0001, 1, 127), 32 * 127 * 0x1p-24F);
}

INSTANTIATE_TEST_SUITE_P(, LinearQ8, testing::ValuesIn(RunnableKernels("linear-q8_0")),
                         KernelTestName);

// Nine rows of 32 equal x, so that every loop runs, times 48 copies of one block.
std::vector<float> BlockProducts(const kiln_kernel* kernel, kiln_storage type,
                                 std::vector<uint8_t> scale, uint8_t codes, float x) {
  constexpr size_t kM = 9, kN = 48;
  Random random(1);
  StoredWeights weights(StorageOf(type), kN, 32, random);
  scale.resize(weights.storage.block_bytes, codes);
  for (size_t at = 0; at < weights.bytes.size(); at++) weights.bytes[at] = scale[at % scale.size()];
  kiln_linear_options options = {};
  options.kernel = kernel;
  return Multiply(kM, weights, std::vector<float>(kM * 32, x).data(), weights.Pack(&options),
                  options);
}

using LinearIq4 = KernelTest;

TEST_P(LinearIq4, TheLargestValuesDoNotSaturate) {
  for (const auto& [codes, expected] : {std::pair<uint8_t, float>{0xFF, 459232}, {0, -516128}}) {
    for (const float y : BlockProducts(GetParam(), KILN_STORAGE_IQ4_NL, {0, 0x3C}, codes, 127)) {
      ASSERT_EQ(y, expected);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, LinearIq4, testing::ValuesIn(RunnableKernels("linear-iq4_nl")),
                         KernelTestName);

using LinearMxfp4 = KernelTest;

// Each x is chosen to bring the product near 1, as far as floats reach.
TEST_P(LinearMxfp4, TakesEveryPowerOfTwo) {
  for (const int exponent : {0, 1, 2, 3, 127, 128, 129, 240, 254, 255}) {
    const int of_x = std::clamp(121 - exponent, -120, 120);
    // The two smallest scales are subnormal, and 32-bit NEON flushes those.
    const bool is_flushed = KILN_ARCH_ARM32 && GetParam()->features != 0 && exponent < 2;
    const float wanted = is_flushed ? 0 : std::ldexp(32.0F * 12 * 127, exponent - 128 + of_x);
    const auto scale = static_cast<uint8_t>(exponent);
    for (const float y :
         BlockProducts(GetParam(), KILN_STORAGE_MXFP4, {scale}, 0x77, std::ldexp(127.0F, of_x))) {
      ASSERT_EQ(y, wanted) << exponent;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, LinearMxfp4, testing::ValuesIn(RunnableKernels("linear-mxfp4")),
                         KernelTestName);

TEST(LinearLayers, TheSmallestScaleOfMxfp4IsNotZero) {
  const uint8_t block[17] = {0, 7};
  float y[32];
  ASSERT_EQ(kiln_storage_to_f32(KILN_STORAGE_MXFP4, 32, block, y), KILN_OK);
  EXPECT_EQ(y[0], 3.526483e-38F);
}

using LinearS8 = KernelTest;

// Nine rows of x, so that every loop runs, times rows of 127 after `zeros` zeros.
std::vector<float> S8Products(const kiln_kernel* kernel, const std::vector<float>& row,
                              size_t zeros, float scale) {
  constexpr size_t kM = 9, kN = 48;
  Random random(1);
  StoredWeights weights(StorageOf(KILN_STORAGE_S8), kN, row.size(), random);
  for (size_t at = 0; at < weights.bytes.size(); at++)
    weights.bytes[at] = at % row.size() < zeros ? 0 : 127;
  weights.scales.assign(kN, scale);
  std::vector<float> x;
  for (size_t i = 0; i < kM; i++) x.insert(x.end(), row.begin(), row.end());
  kiln_linear_options options = {};
  options.kernel = kernel;
  return Multiply(kM, weights, x.data(), weights.Pack(&options), options);
}

TEST_P(LinearS8, AnOutlierSpoilsOnlyItsOwnBlock) {
  std::vector<float> row(100, 1);
  row[5] = 1000;
  for (const float y : S8Products(GetParam(), row, 32, 1)) ASSERT_FLOAT_EQ(y, 68 * 127);
}

TEST_P(LinearS8, ASmallScaleBringsHugeSumsIntoRange) {
  for (const float y : S8Products(GetParam(), std::vector<float>(128, 3e38F), 0, 0x1p-20F)) {
    ASSERT_NEAR(y / 3e38, 128 * 127 * 0x1p-20, 1e-7);
  }
}

INSTANTIATE_TEST_SUITE_P(, LinearS8, testing::ValuesIn(RunnableKernels("linear-s8")),
                         KernelTestName);

}  // namespace
}  // namespace kiln
