#include <array>
#include <cmath>

#include "test/harness/matrix.h"

namespace kiln {
namespace {

struct Heads {
  size_t heads, kv_heads, size;
};

// A cache that holds k and v, and NaN in the positions after them.
class Cache {
 public:
  Cache(kiln_storage type, Heads shape, std::vector<float> keys, std::vector<float> values,
        size_t spare = 0, const Arena* arena = nullptr)
      : shape(shape), k(std::move(keys)), v(std::move(values)) {
    const size_t width = shape.kv_heads * shape.size, count = k.size() / width;
    size_t size = 0;
    EXPECT_EQ(kiln_kv_cache_size(type, count + spare, shape.kv_heads, shape.size, nullptr, &size),
              KILN_OK);
    own_.resize(arena == nullptr ? size : 0);
    memory = arena == nullptr ? own_.data() : arena->Place<char>(size, true);
    EXPECT_EQ(
        kiln_kv_cache_init(type, count + spare, shape.kv_heads, shape.size, memory, size, nullptr),
        KILN_OK);
    const std::vector<float> stale(spare * width, NAN);
    EXPECT_EQ(kiln_kv_cache_write(memory, count, spare, stale.data(), width, stale.data(), width),
              KILN_OK);
    EXPECT_EQ(kiln_kv_cache_write(memory, 0, count, k.data(), width, v.data(), width), KILN_OK);
    for (std::vector<float>* stored : {&k, &v}) {
      std::vector<uint16_t> halves(type == KILN_STORAGE_F16 ? stored->size() : 0);
      kiln_f32_to_f16(halves.size(), stored->data(), halves.data());
      kiln_f16_to_f32(halves.size(), halves.data(), stored->data());
    }
  }

  size_t Keys() const { return k.size() / shape.kv_heads / shape.size; }
  size_t Width() const { return shape.heads * shape.size; }

  std::vector<float> Attend(size_t queries, size_t keys, const float* q,
                            const kiln_attention_options& options) const {
    std::vector<float> y(queries * Width(), -77);
    EXPECT_EQ(kiln_f32_attention(queries, keys, shape.heads, q, Width(), memory, y.data(), Width(),
                                 &options),
              KILN_OK);
    return y;
  }

  // One head of one query, by the header's definition, in double.
  std::vector<double> Truth(size_t queries, size_t query, size_t head, const float* q,
                            const kiln_attention_options& options) const {
    const size_t n = shape.size, keys = Keys();
    const size_t end =
        (options.flags & KILN_ATTENTION_CAUSAL) != 0 ? query + keys - queries + 1 : keys;
    const size_t first = options.window != 0 && end > options.window ? end - options.window : 0;
    const double scale = options.scale != 0 ? options.scale : 1 / std::sqrt(static_cast<double>(n));
    std::vector<double> y(n);
    double total = 0;
    for (size_t key = first; key < end; key++) {
      const size_t at = (key * shape.kv_heads + head / (shape.heads / shape.kv_heads)) * n;
      double score = options.mask != nullptr ? options.mask[query * options.mask_stride + key] : 0;
      for (size_t i = 0; i < n; i++) score += scale * q[i] * k[at + i];
      const double weight = std::exp(score);
      total += weight;
      for (size_t i = 0; i < n; i++) y[i] += weight * v[at + i];
    }
    for (double& value : y) value = total == 0 ? 0 : value / total;
    return y;
  }

  // No value's magnitude is above 1.
  void ExpectTrue(size_t queries, const float* q, size_t ldq, const float* y, size_t ldy,
                  const kiln_attention_options& options) const {
    for (size_t query = 0; query < queries; query++) {
      for (size_t head = 0; head < shape.heads; head++) {
        const size_t at = head * shape.size;
        const std::vector<double> truth =
            Truth(queries, query, head, q + query * ldq + at, options);
        for (size_t i = 0; i < shape.size; i++) {
          ASSERT_NEAR(y[query * ldy + at + i], truth[i], 5e-5)
              << query << ", " << head << ", " << i;
        }
      }
    }
  }

  Heads shape;
  std::vector<float> k, v;  // As stored.
  void* memory;

 private:
  std::vector<char> own_;
};

std::vector<const kiln_kernel*> FloatKernels() {
  std::vector<const kiln_kernel*> kernels = RunnableKernels("linear-f32");
  for (const kiln_kernel* kernel : RunnableKernels("linear-f16")) kernels.push_back(kernel);
  return kernels;
}

class Attention : public KernelTest {
 protected:
  Attention() { options_.kernel = GetParam(); }

  static kiln_storage Type() {
    return std::strcmp(GetParam()->op, "linear-f16") == 0 ? KILN_STORAGE_F16 : KILN_STORAGE_F32;
  }

  Cache RandomCache(Heads shape, size_t keys, const Arena* arena = nullptr) {
    const size_t count = keys * shape.kv_heads * shape.size;
    const auto k = random_.Vector<float>(count, -2, 2);
    return {Type(), shape, k, random_.Vector<float>(count, -1, 1), random_.Below(20), arena};
  }

  kiln_attention_options options_ = {};
  Random random_{1};
};

TEST_P(Attention, IsWithinItsBoundBetweenGuardPages) {
  constexpr size_t kBytes = 1 << 22;
  static const std::array<Arena, 5> arenas = {Arena(kBytes), Arena(kBytes), Arena(kBytes),
                                              Arena(kBytes), Arena(kBytes)};
  for (size_t trial = 0; trial < ByEffort<size_t>(4, 200, 2000) && !HasFailure(); trial++) {
    SCOPED_TRACE(trial);
    const bool is_wide = trial % 8 == 7, is_long = trial % 8 == 5, at_end = trial % 3 != 2;
    const size_t kv_heads = 1 + random_.Below(2),
                 group = 1 + random_.Below(ByEffort<size_t>(3, 7, 7));
    const Heads shape = {kv_heads * group, kv_heads,
                         is_wide ? 256 - random_.Below(130) : 1 + random_.Below(40)};
    const size_t keys = random_.Below(is_long ? 800 : 50);
    const Cache cache = RandomCache(shape, keys, &arenas[0]);
    kiln_attention_options options = options_;
    options.flags = trial % 2 != 0 ? KILN_ATTENTION_CAUSAL : 0;
    const size_t queries =
        std::min(random_.Below(ByEffort<size_t>(6, 15, 15)), options.flags != 0 ? keys : 99);
    options.window = options.flags != 0 ? random_.Below(2) * random_.Below(keys + 5) : 0;
    options.scale = static_cast<float>(random_.Below(2)) / 5;
    const Matrix<float> q(arenas[1], queries, cache.Width(), false, random_.Below(3), at_end);
    const Matrix<float> y(arenas[2], queries, cache.Width(), false, random_.Below(3), at_end);
    const Matrix<float> mask(arenas[3], queries, keys, false, random_.Below(3), at_end);
    q.Fill([&] { return static_cast<float>(random_.Uniform(-2, 2)); });
    mask.Fill([&] {
      return random_.Below(3) == 0 ? -INFINITY : static_cast<float>(random_.Uniform(-4, 4));
    });
    options.mask = random_.Below(2) == 0 ? mask.data : nullptr;
    options.mask_stride = mask.stride;
    ASSERT_EQ(kiln_f32_attention_workspace_size(queries, shape.heads, shape.size, &options,
                                                &options.workspace_size),
              KILN_OK);
    options.workspace = arenas[4].Place<char>(options.workspace_size, at_end);
    ASSERT_EQ(kiln_f32_attention(queries, keys, shape.heads, q.data, q.stride, cache.memory, y.data,
                                 y.stride, &options),
              KILN_OK);
    cache.ExpectTrue(queries, q.data, q.stride, y.data, y.stride, options);
  }
}

// The queries straddle a page's end, and so do their windows.
TEST_P(Attention, AQueryHasTheSameBitsAloneAndOnEveryIsa) {
  constexpr size_t kQueries = 9, kKeys = 260;
  const Cache cache = RandomCache({3, 1, 35}, kKeys);
  const auto q = random_.Vector<float>(kQueries * cache.Width(), -2, 2);
  options_.flags = KILN_ATTENTION_CAUSAL;
  OutputHash hash;
  for (const size_t window : {3, 20, ByEffort(40, 0, 0)}) {
    options_.window = window;
    const std::vector<float> whole = cache.Attend(kQueries, kKeys, q.data(), options_);
    for (size_t i = 0; i < kQueries; i += ByEffort<size_t>(4, 1, 1)) {
      const size_t at = i * cache.Width();
      const std::vector<float> alone = cache.Attend(1, kKeys - kQueries + i + 1, &q[at], options_);
      EXPECT_EQ(std::memcmp(alone.data(), &whole[at], alone.size() * sizeof(float)), 0) << i;
    }
    for (const float value : whole) hash.Add(window <= 20 && window != 0 ? value : 0);
  }
  ReportHash(std::string("f32-attention/") + GetParam()->op, GetParam()->arithmetic, hash);
}

// Equal terms round the same way each time, and two close scores show it most.
TEST_P(Attention, LargeScoresKeepTheBound) {
  for (size_t trial = 0; trial < ByEffort<size_t>(2, 300, 3000) && !HasFailure(); trial++) {
    const size_t n = 256 >> trial % 3;
    std::vector<float> k(2 * n, static_cast<float>(random_.Uniform(0.5, 2))), v(2 * n, 1);
    const std::vector<float> q(n,
                               static_cast<float>(99.8 / std::sqrt(static_cast<double>(n)) / k[0]));
    for (size_t i = n; i < 2 * n; i++) {
      k[i] *= 0.998F;
      v[i] = -1;
    }
    const Cache cache(Type(), {1, 1, n}, k, v);
    cache.ExpectTrue(1, q.data(), n, cache.Attend(1, 2, q.data(), options_).data(), n, options_);
  }
}

TEST_P(Attention, ManyKeysKeepTheBound) {
  if (TestEffort() == Effort::kQuick) GTEST_SKIP() << "The hashes show that the order is the same.";
  std::vector<float> k(131072), v(k.size(), 0.9F);
  for (const float rise : {0.0F, 1e-5F}) {
    for (size_t i = 0; i < k.size(); i++) k[i] = rise * static_cast<float>(i);
    const Cache cache(Type(), {1, 1, 1}, k, v);
    const float q = 1;
    cache.ExpectTrue(1, &q, 1, cache.Attend(1, k.size(), &q, options_).data(), 1, options_);
  }
}

TEST_P(Attention, HiddenKeysCountForNothing) {
  for (const size_t hidden : {100, 300}) {
    std::vector<float> v(hidden + 1, 1e4), mask(2 * (hidden + 1), -INFINITY);
    v[hidden] = 5;
    mask[hidden] = 0;
    options_.mask = mask.data();
    const float q[] = {1, 1};
    const Cache cache(Type(), {1, 1, 1}, std::vector<float>(hidden + 1, 1), v, 9);
    const std::vector<float> y = cache.Attend(2, hidden + 1, q, options_);
    EXPECT_EQ(y, (std::vector<float>{5, 0}));
  }
}

INSTANTIATE_TEST_SUITE_P(, Attention, testing::ValuesIn(FloatKernels()), [](const auto& info) {
  return std::string(info.param->op).substr(std::strlen("linear-")) + "_" + KernelTestName(info);
});

TEST(AttentionCalls, HeadsShareTheirGroupsValues) {
  const Cache cache(KILN_STORAGE_F16, {28, 4, 1}, {1, 1, 1, 1}, {0, 1, 2, 3});
  const std::vector<float> y = cache.Attend(1, 1, std::vector<float>(28, 1).data(), {});
  for (size_t head = 0; head < 28; head++) EXPECT_EQ(y[head], head / 7);
}

TEST(AttentionCalls, ThreadsShareEvenOneQueryAndChangeNoBit) {
  Random random(2);
  for (const auto& [shape, queries] :
       {std::pair<Heads, size_t>{{9, 3, 64}, 1}, {{8, 1, 64}, 1}, {{2, 2, 16}, 17}}) {
    const auto k = random.Vector<float>(300 * shape.kv_heads * shape.size, -1, 1);
    const Cache cache(KILN_STORAGE_F32, shape, k, k);
    const auto q = random.Vector<float>(queries * cache.Width(), -1, 1);
    kiln_attention_options options = {};
    options.flags = KILN_ATTENTION_CAUSAL;
    const std::vector<float> alone = cache.Attend(queries, 300, q.data(), options);
    const Threads threads(5);
    options.parallel = threads.parallel();
    ASSERT_EQ(kiln_f32_attention_workspace_size(queries, shape.heads, shape.size, &options,
                                                &options.workspace_size),
              KILN_OK);
    std::vector<char> workspace(options.workspace_size);
    options.workspace = workspace.data();
    EXPECT_EQ(cache.Attend(queries, 300, q.data(), options), alone);
    EXPECT_GE(threads.most_tasks(), 2U);
  }
}

TEST(KvCache, ACopyReadsBackWhatWasStoredAndZerosElsewhere) {
  Random random(3);
  constexpr size_t kCapacity = 270, kHeads = 2, kSize = 19, kWidth = kHeads * kSize, kFirst = 250;
  for (const kiln_storage type : {KILN_STORAGE_F32, KILN_STORAGE_F16}) {
    std::vector<float> k(kCapacity * kWidth), v(k.size()), k_read(k.size(), 9), v_read(k.size(), 9);
    for (size_t i = kFirst * kWidth; i < k.size(); i++) {
      k[i] = static_cast<float>(random.Below(2000));
      v[i] = -k[i] / 8;
    }
    size_t size = 0;
    ASSERT_EQ(kiln_kv_cache_size(type, kCapacity, kHeads, kSize, nullptr, &size), KILN_OK);
    std::vector<char> cache(size, 7), copy(size + 4);
    ASSERT_EQ(kiln_kv_cache_init(type, kCapacity, kHeads, kSize, cache.data(), size, nullptr),
              KILN_OK);
    ASSERT_EQ(kiln_kv_cache_write(cache.data(), kFirst, kCapacity - kFirst, &k[kFirst * kWidth],
                                  kWidth, &v[kFirst * kWidth], kWidth),
              KILN_OK);
    std::copy(cache.begin(), cache.end(), &copy[4]);
    ASSERT_EQ(
        kiln_kv_cache_read(&copy[4], 0, kCapacity, k_read.data(), kWidth, v_read.data(), kWidth),
        KILN_OK);
    EXPECT_EQ(k_read, k);
    EXPECT_EQ(v_read, v);
  }
}

TEST(KvCache, RefusesBadInputAndWritesNothing) {
  std::vector<float> memory(2000), rows(8);
  void* cache = memory.data();
  const auto init = [&](kiln_storage type, size_t capacity, size_t heads, size_t size) {
    return kiln_kv_cache_init(type, capacity, heads, size, cache, 8000, nullptr);
  };
  EXPECT_EQ(init(KILN_STORAGE_BF16, 4, 1, 4), KILN_ERROR_UNKNOWN_STORAGE);
  EXPECT_EQ(init(KILN_STORAGE_F16, 4, 0, 4), KILN_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(init(KILN_STORAGE_F16, 4, 1, 257), KILN_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(init(KILN_STORAGE_F16, SIZE_MAX, 1, 4), KILN_ERROR_SIZE_OVERFLOW);
  EXPECT_EQ(init(KILN_STORAGE_F16, 4, SIZE_MAX / 2, 4), KILN_ERROR_SIZE_OVERFLOW);
  EXPECT_EQ(init(KILN_STORAGE_F16, 4000, 1, 4), KILN_ERROR_BUFFER_TOO_SMALL);
  EXPECT_EQ(kiln_kv_cache_write(cache, 0, 1, rows.data(), 4, rows.data(), 4),
            KILN_ERROR_WRONG_PACKING);
  EXPECT_EQ(memory, std::vector<float>(2000));
  ASSERT_EQ(init(KILN_STORAGE_F16, 4, 1, 4), KILN_OK);
  for (const size_t position : {size_t{3}, ~size_t{0}}) {
    EXPECT_EQ(kiln_kv_cache_write(cache, position, 2, rows.data(), 4, rows.data(), 4),
              KILN_ERROR_BEYOND_CAPACITY);
  }
  EXPECT_EQ(kiln_kv_cache_read(cache, 0, 2, rows.data(), 4, rows.data(), 3),
            KILN_ERROR_STRIDE_TOO_SMALL);
  EXPECT_EQ(kiln_kv_cache_read(cache, 0, 2, nullptr, 4, rows.data(), 4), KILN_ERROR_NULL_POINTER);
}

TEST(AttentionCalls, RefuseBadInputAndWriteNothing) {
  const std::vector<float> x(200, 1);
  const Cache cache(KILN_STORAGE_F32, {2, 2, 4}, {x.begin(), x.begin() + 80},
                    {x.begin(), x.begin() + 80});
  std::vector<float> y(200);
  kiln_attention_options options = {};
  const auto status = [&](size_t queries = 10, size_t keys = 10, size_t heads = 2,
                          size_t stride = 8) {
    const kiln_attention_options used = options;
    options = {};
    return kiln_f32_attention(queries, keys, heads, x.data(), stride, cache.memory, y.data(), 12,
                              &used);
  };
  EXPECT_EQ(status(1, 11), KILN_ERROR_BEYOND_CAPACITY);
  EXPECT_EQ(status(1, 1, 3), KILN_ERROR_SHAPE_MISMATCH);
  EXPECT_EQ(status(2, 2, 2, 7), KILN_ERROR_STRIDE_TOO_SMALL);
  options.flags = KILN_ATTENTION_CAUSAL;
  EXPECT_EQ(status(3, 2), KILN_ERROR_SHAPE_MISMATCH);
  options.flags = KILN_GEMM_ACCUMULATE;
  EXPECT_EQ(status(), KILN_ERROR_UNKNOWN_FLAG);
  options.window = 4;
  EXPECT_EQ(status(), KILN_ERROR_INVALID_ARGUMENT);
  options.scale = NAN;
  EXPECT_EQ(status(), KILN_ERROR_INVALID_ARGUMENT);
  options.mask = x.data();
  options.mask_stride = 9;
  EXPECT_EQ(status(), KILN_ERROR_STRIDE_TOO_SMALL);
  options.workspace = y.data();
  EXPECT_EQ(status(), KILN_ERROR_BUFFER_TOO_SMALL);
  options.kernel = kiln_kernel_best("linear-f16", 0, 0);
  EXPECT_EQ(status(), KILN_ERROR_UNUSABLE_KERNEL);
  EXPECT_EQ(y, std::vector<float>(200));
}

}  // namespace
}  // namespace kiln
