#include <array>
#include <limits>

#include "test/harness/matrix.h"
#include "test/harness/stored_weights.h"

namespace kiln {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();
constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
constexpr float kUntouched = -77;

std::vector<const kiln_kernel*> AllKernels() {
  std::vector<const kiln_kernel*> kernels;
  for (const Storage& storage : Storages()) {
    for (const kiln_kernel* kernel : RunnableKernels(storage.op)) kernels.push_back(kernel);
  }
  return kernels;
}

bool SameBits(const std::vector<float>& a, const std::vector<float>& b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), [](float p, float q) {
    return std::isnan(p) ? std::isnan(q) : p == q && std::signbit(p) == std::signbit(q);
  });
}

// Dense x times packed weights.
std::vector<float> Multiply(size_t m, const StoredWeights& weights, const float* x,
                            const std::vector<char>& packed, const kiln_linear_options& options) {
  std::vector<float> y(m * weights.n, kUntouched);
  EXPECT_EQ(kiln_f32_linear_packed(m, weights.n, weights.k, x, weights.k, packed.data(), y.data(),
                                   weights.n, &options),
            KILN_OK);
  return y;
}

class Linear : public KernelTest {
 protected:
  Linear()
      : storage_(*std::find_if(Storages().begin(), Storages().end(),
                               [](const Storage& each) { return each.op == GetParam()->op; })) {
    options_.kernel = GetParam();
  }

  size_t WholeBlocks(size_t k) const {
    return (k + storage_.block_values - 1) / storage_.block_values * storage_.block_values;
  }

  std::vector<float> Run(size_t m, const StoredWeights& weights,
                         const std::vector<float>& x) const {
    return Multiply(m, weights, x.data(), weights.Pack(&options_), options_);
  }

  // The flags that reach each of a kernel's loops.
  std::vector<uint32_t> Modes() const {
    return storage_.HasRowScales() ? std::vector<uint32_t>{0, KILN_FAST} : std::vector<uint32_t>{0};
  }

  void ExpectWithinBound(size_t m, const StoredWeights& weights, const std::vector<float>& x) {
    for (const uint32_t mode : Modes()) {
      options_.flags = mode;
      const std::vector<float> y = Run(m, weights, x);
      for (size_t i = 0; i < m; i++) {
        const std::vector<double> row = OnGrid(storage_, &x[i * weights.k], weights.k, mode);
        for (size_t j = 0; j < weights.n; j++) {
          const Expected expected = ExpectedProduct(storage_, row, weights.Row(j));
          ASSERT_NEAR(y[i * weights.n + j], expected.value, expected.bound) << i << ", " << j;
        }
      }
    }
  }

  // Every buffer touches a guard page, and has exactly the size that was asked for.
  void CheckGuarded(Shape shape, bool at_end) {
    constexpr size_t kBytes = 1 << 22;
    static const std::array<Arena, 7> arenas = {Arena(kBytes), Arena(kBytes), Arena(kBytes),
                                                Arena(kBytes), Arena(kBytes), Arena(kBytes),
                                                Arena(kBytes)};
    const auto [m, n, k] = shape;
    SCOPED_TRACE(shape);
    const StoredWeights weights(storage_, n, k, random_);
    const size_t row_bytes = storage_.RowBytes(k);
    const Matrix<uint8_t> w(arenas[0], n, row_bytes, false, random_.Below(4), at_end);
    for (size_t j = 0; j < n && k != 0; j++) {
      std::memcpy(w.At(j, 0), &weights.bytes[j * row_bytes], row_bytes);
    }
    float* scales = storage_.HasRowScales() ? arenas[1].Place<float>(n, at_end) : nullptr;
    std::copy(weights.scales.begin(), weights.scales.end(), scales);
    const Matrix<float> x(arenas[2], m, k, false, random_.Below(3), at_end);
    const Matrix<float> y(arenas[3], m, n, false, random_.Below(3), at_end);
    const Matrix<float> bias(arenas[4], 1, n, false, 0, at_end);
    const auto next = [&] { return static_cast<float>(random_.Uniform(-2, 2)); };
    for (const Matrix<float>* matrix : {&x, &y, &bias}) matrix->Fill(next);
    const std::vector<float> old(y.data, y.data + y.size);

    kiln_linear_options options = options_;
    options.flags = random_.Below(2) == 0 ? KILN_GEMM_ACCUMULATE : 0;
    const bool accumulates = options.flags != 0;
    options.flags |= random_.Below(2) * KILN_FAST;
    options.bias = random_.Below(2) == 0 ? bias.data : nullptr;
    size_t size = 0;
    ASSERT_EQ(kiln_linear_packed_size(storage_.type, n, k, &options, &size), KILN_OK);
    ASSERT_EQ(kiln_f32_linear_packed_workspace_size(m, n, k, &options, &options.workspace_size),
              KILN_OK);
    char* packed = arenas[5].Place<char>(size, at_end);
    options.workspace = arenas[6].Place<char>(options.workspace_size, at_end);
    ASSERT_EQ(
        kiln_linear_pack(storage_.type, n, k, w.data, w.stride, scales, packed, size, &options),
        KILN_OK);
    ASSERT_EQ(kiln_f32_linear_packed(m, n, k, x.data, x.stride, packed, y.data, y.stride, &options),
              KILN_OK);

    std::vector<std::vector<double>> rows(m);
    for (size_t i = 0; i < m; i++) rows[i] = OnGrid(storage_, x.At(i, 0), k, options.flags);
    for (size_t j = 0; j < n; j++) {
      const std::vector<double> column = weights.Row(j);
      for (size_t i = 0; i < m; i++) {
        const Expected expected = ExpectedProduct(storage_, rows[i], column);
        const double before = accumulates ? old[i * y.stride + j] : 0;
        const double added = options.bias != nullptr ? bias.data[j] : 0;
        const auto roundings = static_cast<double>(storage_.IsFloat() ? k + 2 : k / 512 + 3);
        ASSERT_NEAR(*y.At(i, j), expected.value + before + added,
                    expected.bound + roundings * 0x1p-24 * (std::abs(before) + std::abs(added)))
            << i << ", " << j;
      }
    }
    for (size_t at = 0; at < y.size; at++) {
      ASSERT_TRUE(at % y.stride < n || y.data[at] == old[at]) << "a gap was written";
    }
  }

  const Storage& storage_;
  kiln_linear_options options_ = {};
  Random random_{1};
};

TEST_P(Linear, IsWithinItsBoundBetweenGuardPages) {
  std::vector<Shape> shapes = {{1, 17, 1}, {2, 1, 37}, {3, 33, 0},
                               {0, 5, 1},  {5, 0, 1},  {1, 1, 530}};
  for (size_t i = 0; i < ByEffort<size_t>(0, 60, 600); i++) {
    shapes.push_back({1 + i % 30, 1 + random_.Below(115), 1 + random_.Below(i % 4 ? 140 : 1100)});
  }
  // Past a block of rows, and past a block of columns.
  if (TestEffort() != Effort::kQuick) shapes.insert(shapes.end(), {{131, 49, 520}, {27, 401, 33}});
  for (size_t i = 0; i < shapes.size() && !HasFailure(); i++) {
    CheckGuarded({shapes[i].m, shapes[i].n, WholeBlocks(shapes[i].k)}, i % 3 != 2);
  }
}

// It reaches every patch, and both sides of a chunk's end.
TEST_P(Linear, ARowHasTheSameBitsAloneAndOnEveryIsa) {
  const size_t m = storage_.IsFloat() ? 25 : 11, n = 51, k = WholeBlocks(515);
  const StoredWeights weights(storage_, n, k, random_);
  const std::vector<char> packed = weights.Pack(&options_);
  const auto x = random_.Vector<float>(m * k, -3, 3), bias = random_.Vector<float>(n, -1, 1);
  options_.bias = bias.data();
  options_.activation = KILN_ACT_SILU;
  OutputHash hash;
  for (const uint32_t mode : Modes()) {
    options_.flags = mode;
    const std::vector<float> y = Multiply(m, weights, x.data(), packed, options_);
    const size_t most = ByEffort<size_t>(3, m - 1, m - 1);
    for (size_t rows = 1; rows <= most; rows++) {
      const size_t first = (7 * rows) % (m - rows);
      const std::vector<float> alone = Multiply(rows, weights, &x[first * k], packed, options_);
      EXPECT_TRUE(SameBits(alone, {&y[first * n], &y[(first + rows) * n]})) << rows << " rows";
    }
    for (const float value : y) hash.Add(value);
  }
  ReportRun(*GetParam(), hash);
}

TEST_P(Linear, PackedRowsDecodeAsTheirSource) {
  const size_t k = WholeBlocks(ByEffort<size_t>(515, 1100, 1100));
  const StoredWeights weights(storage_, 19, k, random_);
  const std::vector<char> packed = weights.Pack(&options_);
  float* y = AtGuard(3, std::vector<float>(k));
  for (size_t row = 0; row < weights.n; row += ByEffort<size_t>(9, 1, 1)) {
    ASSERT_EQ(kiln_linear_packed_row(packed.data(), row, k, y), KILN_OK);
    const std::vector<double> expected = weights.Row(row);
    EXPECT_EQ(std::vector<float>(y, y + k), std::vector<float>(expected.begin(), expected.end()));
  }
  EXPECT_EQ(kiln_linear_packed_row(packed.data(), weights.n, k, y), KILN_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(kiln_linear_packed_row(packed.data(), 0, k - storage_.block_values, y),
            KILN_ERROR_SHAPE_MISMATCH);
  EXPECT_EQ(kiln_linear_packed_row(packed.data(), 0, k, nullptr), KILN_ERROR_NULL_POINTER);
  EXPECT_EQ(kiln_linear_packed_row(y, 0, k, y), KILN_ERROR_WRONG_PACKING);
  std::vector<char> copy = packed;
  EXPECT_EQ(kiln_linear_packed_row(copy.data(), 0, k, reinterpret_cast<float*>(&copy[64])),
            KILN_ERROR_OVERLAP);
}

// Bytes of all ones and of all zeros are the largest and the smallest codes, where 16-bit sums
// would overflow. Bytes that may be a scale's exponent keep their values.
TEST_P(Linear, ExtremeCodesDoNotSaturate) {
  const size_t k = WholeBlocks(32), size = storage_.block_bytes;
  const size_t m = ByEffort<size_t>(1, 9, 9);
  StoredWeights weights(storage_, ByEffort<size_t>(6, 48, 48), k, random_);
  for (size_t j = 0; j < weights.n && !storage_.IsFloat(); j++) {
    uint8_t* row = &weights.bytes[j * storage_.RowBytes(k)];
    for (size_t at = 0; at < storage_.RowBytes(k); at++) {
      const bool is_exponent =
          size % 2 == 1 ? at == 0 : at == 1 || at == 3 || at + 3 == size || at + 1 == size;
      if (size == 1 || !is_exponent)
        row[at] = std::array<uint8_t, 6>{0xFF, 0, 0x7F, 0x80, 0x77, 0x88}[j % 6];
    }
  }
  for (const float value : {127.0F, -127.0F}) {
    ExpectWithinBound(m, weights, std::vector<float>(m * k, value));
  }
}

TEST_P(Linear, TakesHugeTinyAndEmptyRows) {
  const size_t k = WholeBlocks(64);
  const StoredWeights weights(storage_, 3, k, random_, 0.01);
  std::vector<float> x;
  for (const double size : {1e7, 1e33, 1e-25, 0.0, storage_.IsFloat() ? 1 : 1e-38}) {
    for (const float value : random_.Vector<float>(k, -size, size)) x.push_back(value);
  }
  ExpectWithinBound(x.size() / k, weights, x);
}

TEST_P(Linear, RoundsTiesToEven) {
  std::vector<float> x(WholeBlocks(32));
  for (size_t i = 0; i < x.size(); i++)
    x[i] = i % 32 == 0 ? 127 : static_cast<float>(i % 32) - 15.5F;
  ExpectWithinBound(1, StoredWeights(storage_, 4, x.size(), random_, 0.01), x);
}

TEST_P(Linear, NanOrInfinitySpoilsOnlyItsOwnRow) {
  const size_t m = ByEffort<size_t>(4, 9, 9), n = ByEffort<size_t>(2, 49, 49);
  const size_t k = WholeBlocks(ByEffort<size_t>(33, 600, 600));
  const StoredWeights weights(storage_, n, k, random_);
  for (const uint32_t mode : Modes()) {
    options_.flags = mode;
    std::vector<float> x = random_.Vector<float>(m * k, -1, 1);
    std::vector<float> expected = Run(m, weights, x);
    x[k - 1] = kNan;
    std::fill_n(expected.begin(), n, kNan);
    if (!storage_.IsFloat()) {
      x[2 * k] = kInfinity;
      x[3 * k + 32] = -kInfinity;
      std::fill_n(&expected[2 * n], 2 * n, kNan);
    }
    EXPECT_TRUE(SameBits(Run(m, weights, x), expected));
  }
}

// Equal terms round the same way each time, which is the worst case for a long sum.
TEST_P(Linear, LongSumsKeepTheBound) {
  if (TestEffort() == Effort::kQuick) GTEST_SKIP() << "The hashes show that the order is the same.";
  const size_t k = 16384, size = storage_.block_bytes;
  StoredWeights weights(storage_, 16, k, random_);
  for (size_t at = 0; at < weights.bytes.size(); at++) {
    if (at % storage_.RowBytes(k) >= size) weights.bytes[at] = weights.bytes[at - size];
  }
  ExpectWithinBound(1, weights, std::vector<float>(k, 0.1F));
}

INSTANTIATE_TEST_SUITE_P(, Linear, testing::ValuesIn(AllKernels()), [](const auto& info) {
  return std::string(info.param->op).substr(std::strlen("linear-")) + "_" + KernelTestName(info);
});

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
    const auto scale = static_cast<uint8_t>(exponent);
    for (const float y :
         BlockProducts(GetParam(), KILN_STORAGE_MXFP4, {scale}, 0x77, std::ldexp(127.0F, of_x))) {
      ASSERT_EQ(y, std::ldexp(32.0F * 12 * 127, exponent - 128 + of_x)) << exponent;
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

TEST(LinearLayers, HalvesWidenExactly) {
  std::vector<uint16_t> halves;
  for (size_t bits = 0; bits < 65536; bits += ByEffort<size_t>(257, 1, 1)) halves.push_back(bits);
  halves.insert(halves.end(), {0x0001, 0x8000, 0x7C00, 0xFC00, 0x03FF, 0x0400});
  std::vector<float> y(halves.size()), expected(halves.size());
  for (const auto& [type, widen] : {std::pair{KILN_STORAGE_F16, &kiln_f16_to_f32},
                                    std::pair{KILN_STORAGE_BF16, &kiln_bf16_to_f32}}) {
    ASSERT_EQ(kiln_storage_to_f32(type, halves.size(), halves.data(), y.data()), KILN_OK);
    widen(halves.size(), halves.data(), expected.data());
    EXPECT_TRUE(SameBits(y, expected));
  }
}

TEST(LinearLayers, FloatsHaveTheBitsOfTheProduct) {
  Random random(2);
  const size_t m = 3, n = 19, k = 530;
  const auto x = random.Vector<float>(m * k, -1, 1), bias = random.Vector<float>(n, -1, 1);
  for (const Storage& storage : Storages()) {
    if (!storage.IsFloat()) continue;
    const StoredWeights weights(storage, n, k, random);
    std::vector<float> widened(n * k), expected(m * n, kUntouched);
    kiln_storage_to_f32(storage.type, n * k, weights.bytes.data(), widened.data());
    for (const uint32_t flags : {0U, KILN_REPRODUCIBLE | KILN_GEMM_ACCUMULATE}) {
      kiln_f32_gemm_options product = {};
      kiln_linear_options options = {};
      product.flags = flags | KILN_GEMM_TRANSPOSE_B;
      options.flags = flags;
      product.bias = options.bias = bias.data();
      std::fill(expected.begin(), expected.end(), kUntouched);
      kiln_f32_gemm(m, n, k, x.data(), k, widened.data(), k, expected.data(), n, &product);
      EXPECT_TRUE(
          SameBits(Multiply(m, weights, x.data(), weights.Pack(&options), options), expected));
    }
  }
}

TEST(LinearLayers, ActivationsComeLast) {
  const std::pair<kiln_activation, double (*)(double)> activations[] = {
      {KILN_ACT_IDENTITY, [](double x) { return x; }},
      {KILN_ACT_RELU, [](double x) { return std::max(x, 0.0); }},
      {KILN_ACT_CLAMP, [](double x) { return std::clamp(x, -1.0, 2.0); }},
      {KILN_ACT_SIGMOID, [](double x) { return 1 / (1 + std::exp(-x)); }},
      {KILN_ACT_TANH, [](double x) { return std::tanh(x); }},
      {KILN_ACT_GELU, [](double x) { return x * (1 + std::erf(x / std::sqrt(2.0))) / 2; }},
      {KILN_ACT_SILU, [](double x) { return x / (1 + std::exp(-x)); }},
      {KILN_ACT_HARD_SWISH, [](double x) { return x * std::clamp(x + 3, 0.0, 6.0) / 6; }}};
  Random random(3);
  const size_t m = 2, n = ByEffort<size_t>(19, 211, 211), k = 544;
  const StoredWeights weights(StorageOf(KILN_STORAGE_Q4_0), n, k, random);
  const auto x = random.Vector<float>(m * k, -0.4, 0.4), bias = random.Vector<float>(n, 76, 78);
  const std::vector<char> packed = weights.Pack();
  kiln_linear_options options = {};
  options.flags = KILN_GEMM_ACCUMULATE;
  options.bias = bias.data();
  const std::vector<float> before = Multiply(m, weights, x.data(), packed, options);
  for (const auto& [activation, function] : activations) {
    options.activation = activation;
    options.min = activation == KILN_ACT_CLAMP ? -1 : 0;
    options.max = activation == KILN_ACT_CLAMP ? 2 : 0;
    const std::vector<float> y = Multiply(m, weights, x.data(), packed, options);
    for (size_t i = 0; i < y.size(); i++) {
      ASSERT_NEAR(y[i], function(before[i]), 2e-6 * (1 + std::abs(before[i]))) << activation;
    }
  }
}

TEST(LinearLayers, AnActivationOfS8IsPlainOnlyOnRequest) {
  Random random(3);
  const StoredWeights weights(StorageOf(KILN_STORAGE_S8), 70, 32, random, 0.01);
  const auto x = random.Vector<float>(32, -1, 1);
  for (const uint32_t flags : {0, +KILN_REPRODUCIBLE}) {
    kiln_linear_options options = {};
    options.flags = flags;
    const std::vector<char> packed = weights.Pack(&options);
    std::vector<float> expected = Multiply(1, weights, x.data(), packed, options);
    const kiln_function gelu = kiln_kernel_best("f32-vgelu", kiln_cpu_detect(), flags)->function;
    reinterpret_cast<kiln_f32_vgelu_ukernel_fn>(gelu)(70, expected.data(), expected.data());
    options.activation = KILN_ACT_GELU;
    EXPECT_TRUE(SameBits(Multiply(1, weights, x.data(), packed, options), expected)) << flags;
  }
}

TEST(LinearLayers, ThreadsShareEvenOneRowAndChangeNoBit) {
  Random random(4);
  for (const Storage& storage : Storages()) {
    if (TestEffort() == Effort::kQuick && storage.type != KILN_STORAGE_Q4_0) continue;
    const size_t rows = ByEffort<size_t>(1, 50, 50);
    for (const Shape& shape :
         {Shape{1, 150, 768}, Shape{rows, 70, 1024}, Shape{3 * rows, 17, 4096}}) {
      const auto [m, n, k] = shape;
      const StoredWeights weights(storage, n, k, random);
      const auto x = random.Vector<float>(m * k, -1, 1);
      kiln_linear_options options = {};
      options.activation = KILN_ACT_GELU;
      const std::vector<float> alone = Multiply(m, weights, x.data(), weights.Pack(), options);
      for (const size_t count : {2, 7}) {
        const Threads packers(count), threads(count);
        options.parallel = packers.parallel();
        const std::vector<char> packed = weights.Pack(&options);
        options.parallel = threads.parallel();
        ASSERT_EQ(kiln_f32_linear_packed_workspace_size(m, n, k, &options, &options.workspace_size),
                  KILN_OK);
        std::vector<char> workspace(options.workspace_size);
        options.workspace = workspace.data();
        EXPECT_TRUE(SameBits(Multiply(m, weights, x.data(), packed, options), alone)) << storage.op;
        EXPECT_GE(std::min(packers.most_tasks(), threads.most_tasks()), 2U) << storage.op << shape;
      }
    }
  }
}

// Too many rows, or too long ones, take several rounds.
TEST(LinearLayers, ThreadsThatShareQuantizedXChangeNoBit) {
  Random random(8);
  std::vector<Shape> shapes = {{35, 50, 576}};
  if (TestEffort() != Effort::kQuick)
    shapes.insert(shapes.end(), {{519, 33, 544}, {131, 100, 2592}, {7, 70, 9248}});
  for (const kiln_storage type : {KILN_STORAGE_Q4_0, KILN_STORAGE_MXFP4, KILN_STORAGE_S8}) {
    for (const auto& [m, n, k] : shapes) {
      const StoredWeights weights(StorageOf(type), n, k, random);
      const std::vector<char> packed = weights.Pack();
      const auto x = random.Vector<float>(m * k, -1, 1), bias = random.Vector<float>(n, -1, 1);
      kiln_linear_options options = {};
      options.flags = KILN_FAST | KILN_GEMM_ACCUMULATE;
      options.bias = bias.data();
      options.activation = KILN_ACT_RELU;
      const std::vector<float> alone = Multiply(m, weights, x.data(), packed, options);
      for (const size_t count : {3, 5}) {
        const Threads threads(count);
        options.parallel = threads.parallel();
        ASSERT_EQ(kiln_f32_linear_packed_workspace_size(m, n, k, &options, &options.workspace_size),
                  KILN_OK);
        options.workspace = AtGuard(3, std::vector<char>(options.workspace_size));
        EXPECT_TRUE(SameBits(Multiply(m, weights, x.data(), packed, options), alone))
            << type << " " << m;
      }
    }
  }
}

TEST(LinearLayers, PackedWeightsMayBeMoved) {
  Random random(5);
  const StoredWeights weights(StorageOf(KILN_STORAGE_Q6_K), 17, 256, random);
  const auto x = random.Vector<float>(256, -1, 1);
  const std::vector<char> packed = weights.Pack();
  std::vector<char> moved(packed.size() + 4);
  std::copy(packed.begin(), packed.end(), moved.begin() + 4);
  std::vector<float> y(17);
  ASSERT_EQ(kiln_f32_linear_packed(1, 17, 256, x.data(), 256, &moved[4], y.data(), 17, nullptr),
            KILN_OK);
  EXPECT_TRUE(SameBits(y, Multiply(1, weights, x.data(), packed, {})));
}

TEST(LinearLayers, WeightsStayCompressed) {
  for (const Storage& storage : Storages()) {
    // Q3_K's multipliers grow from 6 bits to 8, which leaves less room for a last strip's padding.
    const size_t least = storage.type == KILN_STORAGE_Q3_K ? 384 : 256;
    for (size_t n = least; n <= least + 17; n += ByEffort<size_t>(17, 1, 1)) {
      for (size_t k = 256; k <= ByEffort<size_t>(288, 1100, 1100); k += storage.block_values) {
        size_t size = 0;
        ASSERT_EQ(kiln_linear_packed_size(storage.type, n, k, nullptr, &size), KILN_OK);
        ASSERT_LE(10 * size, 11 * n * storage.RowBytes(k)) << storage.op << " " << n << "x" << k;
      }
    }
  }
}

TEST(LinearLayers, TheWorkspaceNeverShrinksAndFewRowsNeedNone) {
  Random random(6);
  const auto bytes = [](const std::array<size_t, 4>& sizes) {
    const Threads threads(sizes[3]);
    kiln_linear_options options = {};
    options.parallel = threads.parallel();
    size_t size = 1;
    EXPECT_EQ(kiln_f32_linear_packed_workspace_size(sizes[0], sizes[1], sizes[2], &options, &size),
              KILN_OK);
    return size;
  };
  EXPECT_EQ(bytes({4, 200'000, 100'000, 64}), 0U);
  for (size_t i = 0; i < ByEffort<size_t>(200, 20'000, 20'000); i++) {
    const std::array<size_t, 4> sizes = {random.Below(i % 2 ? 40 : 300), random.Below(300),
                                         random.Below(700), random.Below(9)};
    std::array<size_t, 4> larger = sizes;
    larger[random.Below(4)] += 1 + random.Below(20);
    ASSERT_LE(bytes(sizes), bytes(larger));
  }
}

class LinearErrors : public testing::Test {
 protected:
  static constexpr size_t kM = 40, kN = 20, kK = 512;

  kiln_status Pack(kiln_storage type, size_t k, size_t row_bytes = 0, const float* scales = nullptr,
                   size_t lacking = 0) {
    std::vector<char> packed(packed_.size(), 7);
    const kiln_status status =
        kiln_linear_pack(type, kN, k, weights_.bytes.data(), row_bytes, scales, packed.data(),
                         packed.size() - lacking, &options_);
    EXPECT_EQ(packed, std::vector<char>(packed.size(), 7));
    return status;
  }

  kiln_status Run(const void* packed, size_t n = kN, size_t ldx = kK, size_t ldy = kN) {
    std::vector<float> y(kM * kN, kUntouched);
    const kiln_status status =
        kiln_f32_linear_packed(kM, n, kK, x_.data(), ldx, packed, y.data(), ldy, &options_);
    EXPECT_EQ(y, std::vector<float>(y.size(), kUntouched));
    return status;
  }

  // One struct may go to every call, so each must refuse the same options.
  void ExpectRefusedOptions(kiln_status status) {
    size_t size = 0;
    EXPECT_EQ(kiln_linear_packed_size(KILN_STORAGE_Q8_0, kN, kK, &options_, &size), status);
    EXPECT_EQ(kiln_f32_linear_packed_workspace_size(kM, kN, kK, &options_, &size), status);
    EXPECT_EQ(Pack(KILN_STORAGE_Q8_0, kK), status);
    EXPECT_EQ(Run(packed_.data()), status);
    options_ = {};
  }

  Random random_{7};
  StoredWeights weights_{StorageOf(KILN_STORAGE_Q8_0), kN, kK, random_};
  std::vector<char> packed_ = weights_.Pack();
  std::vector<float> x_ = std::vector<float>(kM * kK, 1);
  kiln_linear_options options_ = {};
};

TEST_F(LinearErrors, OfWeights) {
  size_t size = 0;
  float y = kUntouched;
  for (const kiln_storage type : {-1, 4, 16, 999, INT32_MAX}) {
    EXPECT_EQ(Pack(type, kK), KILN_ERROR_UNKNOWN_STORAGE);
    EXPECT_EQ(kiln_storage_to_f32(type, 1, x_.data(), &y), KILN_ERROR_UNKNOWN_STORAGE);
  }
  EXPECT_EQ(Pack(KILN_STORAGE_Q8_0, 172), KILN_ERROR_PARTIAL_BLOCK);
  EXPECT_EQ(Pack(KILN_STORAGE_Q4_K, 4544), KILN_ERROR_PARTIAL_BLOCK);
  EXPECT_EQ(Pack(KILN_STORAGE_Q8_0, kK, kK / 32 * 34 - 1), KILN_ERROR_STRIDE_TOO_SMALL);
  EXPECT_EQ(Pack(KILN_STORAGE_Q8_0, kK, SIZE_MAX / 4), KILN_ERROR_SIZE_OVERFLOW);
  EXPECT_EQ(Pack(KILN_STORAGE_Q8_0, kK, 0, nullptr, 1), KILN_ERROR_BUFFER_TOO_SMALL);
  EXPECT_EQ(Pack(KILN_STORAGE_Q8_0, kK, 0, x_.data()), KILN_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(Pack(KILN_STORAGE_S8, kK), KILN_ERROR_NULL_POINTER);
  EXPECT_EQ(kiln_storage_to_f32(KILN_STORAGE_S8, 1, x_.data(), &y), KILN_ERROR_UNKNOWN_STORAGE);
  EXPECT_EQ(kiln_storage_to_f32(KILN_STORAGE_Q4_0, 1, x_.data(), &y), KILN_ERROR_PARTIAL_BLOCK);
  EXPECT_EQ(kiln_storage_to_f32(KILN_STORAGE_F16, 1, nullptr, &y), KILN_ERROR_NULL_POINTER);
  EXPECT_EQ(kiln_storage_to_f32(KILN_STORAGE_F16, 0, nullptr, nullptr), KILN_OK);
  EXPECT_EQ(y, kUntouched);
  EXPECT_EQ(kiln_storage_row_bytes(KILN_STORAGE_F32, SIZE_MAX / 2, &size),
            KILN_ERROR_SIZE_OVERFLOW);
  for (const Storage& storage : Storages()) {
    for (const auto& [n, k] : {std::pair<size_t, size_t>{SIZE_MAX, 256}, {1, SIZE_MAX - 255}}) {
      EXPECT_EQ(kiln_linear_packed_size(storage.type, n, k, nullptr, &size),
                KILN_ERROR_SIZE_OVERFLOW);
    }
  }
  EXPECT_EQ(size, 0U);
}

TEST_F(LinearErrors, OfProducts) {
  EXPECT_EQ(Run(nullptr), KILN_ERROR_NULL_POINTER);
  EXPECT_EQ(Run(&packed_[1]), KILN_ERROR_MISALIGNED);
  EXPECT_EQ(Run(x_.data()), KILN_ERROR_WRONG_PACKING);
  EXPECT_EQ(Run(packed_.data(), kN - 1), KILN_ERROR_SHAPE_MISMATCH);
  EXPECT_EQ(Run(packed_.data(), kN, kK - 1), KILN_ERROR_STRIDE_TOO_SMALL);
  EXPECT_EQ(Run(packed_.data(), kN, kK, kN - 1), KILN_ERROR_STRIDE_TOO_SMALL);
  char workspace[64];
  options_.workspace = workspace;
  options_.workspace_size = sizeof(workspace);
  EXPECT_EQ(Run(packed_.data()), KILN_ERROR_BUFFER_TOO_SMALL);
  options_ = {};
  options_.kernel = kiln_kernel_best("linear-q4_0", 0, 0);
  EXPECT_EQ(Run(packed_.data()), KILN_ERROR_UNUSABLE_KERNEL);
  const std::vector<const kiln_kernel*> kernels = RunnableKernels("linear-q8_0");
  for (size_t i = 1; i < kernels.size(); i++) {
    options_.kernel = kernels[i];
    EXPECT_EQ(Run(packed_.data()), KILN_ERROR_WRONG_PACKING);
  }
}

TEST_F(LinearErrors, OfOptions) {
  options_.flags = KILN_GEMM_CLAMP;
  ExpectRefusedOptions(KILN_ERROR_UNKNOWN_FLAG);
  options_.reserved[3] = 1;
  ExpectRefusedOptions(KILN_ERROR_UNKNOWN_FLAG);
  for (const kiln_activation activation : {-1, +KILN_ACT_HARD_SIGMOID, 64}) {
    options_.activation = activation;
    ExpectRefusedOptions(KILN_ERROR_UNKNOWN_ACTIVATION);
  }
  options_.max = 6;
  ExpectRefusedOptions(KILN_ERROR_INVALID_ARGUMENT);
  for (const float min : {1.0F, kNan}) {
    options_.activation = KILN_ACT_CLAMP;
    options_.min = min;
    ExpectRefusedOptions(KILN_ERROR_INVALID_RANGE);
  }
}

}  // namespace
}  // namespace kiln
