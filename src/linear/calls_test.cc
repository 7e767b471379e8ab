// The driver: activations, threads, sizes and errors.

#include <array>
#include <limits>

#include "test/harness/linear.h"

namespace kiln {
namespace {

constexpr float kNan = std::numeric_limits<float>::quiet_NaN();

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
  options_.reserved[2] = 1;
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
