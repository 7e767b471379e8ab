// Each storage type against the `gguf` package. src/linear/test.cc trusts Kiln's own decoder.
#include <cmath>

#include "test/harness/matrix.h"

namespace kiln {
namespace {

struct Sample {
  std::string name;
  kiln_storage type;
  size_t blocks;
  std::vector<uint8_t> bytes;
  std::vector<float> values;
};

void PrintTo(const Sample& sample, std::ostream* out) { *out << sample.name; }

std::vector<Sample> Samples() {
  return {
#include "test/gguf_blocks.inc"
  };
}

// Appends one of the equal parts of `from`.
template <typename T>
void Append(std::vector<T>& to, const std::vector<T>& from, size_t part, size_t parts) {
  const size_t size = from.size() / parts;
  to.insert(to.end(), from.data() + part * size, from.data() + (part + 1) * size);
}

class GgufBlocks : public testing::TestWithParam<Sample> {};

TEST_P(GgufBlocks, DecodeToThePackagesValues) {
  const Sample& sample = GetParam();
  size_t size = 0;
  ASSERT_EQ(kiln_storage_row_bytes(sample.type, sample.values.size(), &size), KILN_OK);
  ASSERT_EQ(size, sample.bytes.size());
  std::vector<float> y(sample.values.size());
  ASSERT_EQ(kiln_storage_to_f32(sample.type, y.size(), sample.bytes.data(), y.data()), KILN_OK);
  EXPECT_EQ(y, sample.values);
}

TEST_P(GgufBlocks, MultiplyAsThePackagesValues) {
  const Sample& sample = GetParam();
  constexpr size_t kBlocksInARow = 2;
  const size_t m = 9, n = 19, k = kBlocksInARow * sample.values.size() / sample.blocks;
  Random random(1);
  std::vector<uint8_t> stored;
  std::vector<float> w;
  for (size_t i = 0; i < n * kBlocksInARow; i++) {
    const size_t block = random.Below(sample.blocks);
    Append(stored, sample.bytes, block, sample.blocks);
    Append(w, sample.values, block, sample.blocks);
  }
  // Whole numbers with a 127 among each 32 lose nothing when the layer quantizes them.
  std::vector<float> x = random.Vector<float>(m * k, -127, 127);
  for (size_t i = 0; i < x.size(); i++) x[i] = i % 32 == 0 ? 127 : std::trunc(x[i]);

  const std::vector<const kiln_kernel*> kernels = RunnableKernels("linear-" + sample.name);
  ASSERT_FALSE(kernels.empty());
  for (const kiln_kernel* kernel : kernels) {
    kiln_linear_options options = {};
    options.kernel = kernel;
    size_t size = 0;
    ASSERT_EQ(kiln_linear_packed_size(sample.type, n, k, &options, &size), KILN_OK);
    std::vector<char> packed(size);
    ASSERT_EQ(kiln_linear_pack(sample.type, n, k, stored.data(), 0, nullptr, packed.data(), size,
                               &options),
              KILN_OK);
    std::vector<float> y(m * n);
    ASSERT_EQ(kiln_f32_linear_packed(m, n, k, x.data(), k, packed.data(), y.data(), n, &options),
              KILN_OK);
    for (size_t at = 0; at < y.size(); at++) {
      double sum = 0, x_total = 0, w_largest = 0;
      for (size_t i = 0; i < k; i++) {
        const double value = x[at / n * k + i], weight = w[at % n * k + i];
        sum += value * weight;
        x_total += std::abs(value);
        w_largest = std::max(w_largest, std::abs(weight));
      }
      ASSERT_NEAR(y[at], sum, 1e-5 * x_total * w_largest) << kernel->name << " at " << at;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, GgufBlocks, testing::ValuesIn(Samples()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace kiln
