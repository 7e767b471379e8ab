// What holds for every kernel of every type.

#include <array>
#include <limits>

#include "test/harness/linear.h"

namespace kiln {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();
constexpr float kNan = std::numeric_limits<float>::quiet_NaN();

std::vector<const kiln_kernel*> AllKernels() {
  std::vector<const kiln_kernel*> kernels;
  for (const Storage& storage : Storages()) {
    for (const kiln_kernel* kernel : RunnableKernels(storage.op)) kernels.push_back(kernel);
  }
  return kernels;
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

}  // namespace
}  // namespace kiln
