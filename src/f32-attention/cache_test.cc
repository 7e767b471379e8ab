#include <cmath>

#ifdef __linux__
#include <sys/mman.h>
#include <unistd.h>
#endif

#include "test/harness/attention.h"
#include "test/harness/matrix.h"

namespace kiln {
namespace {

// A cache at a guard page, set up in memory that was all NaN.
void* NewCache(kiln_storage type, size_t capacity, size_t kv_heads, size_t size) {
  size_t bytes = 0;
  EXPECT_EQ(kiln_kv_cache_size(type, capacity, kv_heads, size, nullptr, &bytes), KILN_OK);
  void* cache = AtGuard(3, std::vector<int32_t>((bytes + 3) / 4, -1));
  EXPECT_EQ(kiln_kv_cache_init(type, capacity, kv_heads, size, cache, bytes, nullptr), KILN_OK);
  return cache;
}

kiln_heads SideBySide(const void* data, kiln_storage type, size_t heads, size_t rows, size_t size) {
  const size_t bytes = size * (type == KILN_STORAGE_F32 ? 4 : 2);
  return {data, type, heads, rows, size, bytes, heads * bytes, nullptr, 0, {}};
}

// The strided form is held against the definition in test.cc. Some positions stay unwritten.
TEST(KvCache, GivesTheBitsOfTheStridedForm) {
  Random random(1);
  for (size_t trial = 0; trial < ByEffort<size_t>(12, 400, 4000) && !HasFailure(); trial++) {
    SCOPED_TRACE(trial);
    const kiln_storage type = trial % 2 == 0 ? KILN_STORAGE_F32 : KILN_STORAGE_F16;
    const size_t kv_heads = 1 + random.Below(2), heads = kv_heads * (1 + random.Below(4));
    const size_t size = trial % 11 == 10 ? 576 : 1 + random.Below(50), width = kv_heads * size;
    const size_t keys = random.Below(trial % 11 == 5 ? 600 : 50);
    const size_t queries = std::min(random.Below(trial % 3 == 0 ? 20 : 3), keys);
    auto k = random.Vector<float>(keys * width, -2, 2), v = random.Vector<float>(k.size(), -1, 1);
    void* cache = NewCache(type, keys + random.Below(3), kv_heads, size);
    for (size_t key = keys; key-- != 0;) {
      float *k_row = &k[key * width], *v_row = &v[key * width];
      if (trial % 4 < 3 || random.Below(9) != 0) {
        ASSERT_EQ(kiln_kv_cache_write(cache, key, 1, k_row, width, v_row, width), KILN_OK);
      } else {
        std::fill_n(k_row, width, 0);
        std::fill_n(v_row, width, 0);
      }
    }

    const auto q = random.Vector<float>(queries * heads * size, -2, 2);
    const auto each_head = random.Vector<float>(heads, 0, 2);
    auto mask = random.Vector<float>(queries * keys + 1, -4, 4);
    for (float& entry : mask) entry = entry < -2 ? -INFINITY : entry;
    kiln_attention_options options = {};
    options.flags = random.Below(2) == 0 ? KILN_ATTENTION_CAUSAL : 0;
    options.window = options.flags != 0 ? random.Below(2) * random.Below(keys + 5) : 0;
    options.softcap = static_cast<float>(random.Below(2));
    options.sinks = random.Below(2) == 0 ? each_head.data() : nullptr;
    const bool is_masked = random.Below(2) == 0;
    options.slopes = is_masked && random.Below(2) == 0 ? each_head.data() : nullptr;

    std::vector<float> k_stored(k.size() + 1), v_stored(k.size() + 1), expected(q.size());
    EncodeRow(type, k.size(), k.data(), reinterpret_cast<char*>(k_stored.data()));
    EncodeRow(type, v.size(), v.data(), reinterpret_cast<char*>(v_stored.data()));
    const kiln_heads views[] = {SideBySide(q.data(), KILN_STORAGE_F32, heads, queries, size),
                                SideBySide(k_stored.data(), type, kv_heads, keys, size),
                                SideBySide(v_stored.data(), type, kv_heads, keys, size),
                                SideBySide(mask.data(), KILN_STORAGE_F32, 1, queries, keys)};
    ASSERT_EQ(
        kiln_f32_attention_strided(views, views + 1, views + 2, is_masked ? views + 3 : nullptr,
                                   expected.data(), heads * size, &options),
        KILN_OK);
    options.mask = is_masked ? mask.data() : nullptr;
    float* y = AtGuard(1, std::vector<float>(q.size(), -77));
    ASSERT_EQ(kiln_f32_attention(queries, keys, heads, AtGuard(0, q), heads * size, cache, y,
                                 heads * size, &options),
              KILN_OK);
    EXPECT_EQ(std::vector<float>(y, y + q.size()), expected);
  }
}

TEST(KvCache, ALinearKernelChoosesTheClass) {
  Random random(2);
  const auto x = random.Vector<float>(640, -1, 1);
  for (const kiln_storage type : {KILN_STORAGE_F32, KILN_STORAGE_F16}) {
    void* cache = NewCache(type, 10, 1, 64);
    ASSERT_EQ(kiln_kv_cache_write(cache, 0, 10, x.data(), 64, x.data(), 64), KILN_OK);
    const auto attend = [&](const kiln_kernel* kernel) {
      kiln_attention_options options = {};
      options.kernel = kernel;
      std::vector<float> y(64);
      EXPECT_EQ(kiln_f32_attention(1, 10, 1, x.data(), 64, cache, y.data(), 64, &options), KILN_OK);
      return y;
    };
    const auto linear = RunnableKernels(type == KILN_STORAGE_F32 ? "linear-f32" : "linear-f16");
    const auto own = RunnableKernels("f32-attention");
    ASSERT_EQ(linear.size(), own.size());
    for (size_t i = 0; i < own.size(); i++) EXPECT_EQ(attend(linear[i]), attend(own[i]));
  }
}

TEST(KvCache, RefusesWhatF16CannotHoldAndWritesNothing) {
  constexpr size_t kSize = 19;
  void* cache = NewCache(KILN_STORAGE_F16, 2, 1, kSize);
  const std::vector<float> ones(2 * kSize, 1);
  std::vector<float> k(ones.size()), v(ones.size());
  for (size_t i = 0; i < ones.size(); i++) {
    std::vector<float> x = ones;
    x[i] = i % 3 == 0 ? 70000 : i % 3 == 1 ? -65520 : 3e38F;
    EXPECT_EQ(kiln_kv_cache_write(cache, 0, 2, x.data(), kSize, ones.data(), kSize),
              KILN_ERROR_VALUE_OVERFLOW);
    EXPECT_EQ(kiln_kv_cache_write(cache, 0, 2, ones.data(), kSize, x.data(), kSize),
              KILN_ERROR_VALUE_OVERFLOW);
  }
  ASSERT_EQ(kiln_kv_cache_read(cache, 0, 2, k.data(), kSize, v.data(), kSize), KILN_OK);
  EXPECT_EQ(k, std::vector<float>(ones.size()));
  EXPECT_EQ(v, k);
  k[0] = 65519.99F;
  k[1] = -INFINITY;
  ASSERT_EQ(kiln_kv_cache_write(cache, 0, 2, k.data(), kSize, k.data(), kSize), KILN_OK);
  ASSERT_EQ(kiln_kv_cache_read(cache, 0, 2, k.data(), kSize, v.data(), kSize), KILN_OK);
  EXPECT_EQ(v[0], 65504);
  EXPECT_EQ(v[1], -INFINITY);
}

#ifdef __linux__
TEST(KvCache, SettingUpTouchesFewPages) {
  if (TestEffort() == Effort::kQuick) GTEST_SKIP() << "An emulator's pages are not its guest's.";
  constexpr size_t kCapacity = 1 << 20, kHeads = 4, kSize = 64;
  size_t bytes = 0;
  ASSERT_EQ(kiln_kv_cache_size(KILN_STORAGE_F16, kCapacity, kHeads, kSize, nullptr, &bytes),
            KILN_OK);
  void* cache = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  ASSERT_NE(cache, MAP_FAILED);
  EXPECT_EQ(kiln_kv_cache_init(KILN_STORAGE_F16, kCapacity, kHeads, kSize, cache, bytes, nullptr),
            KILN_OK);
  std::vector<unsigned char> pages(bytes / static_cast<size_t>(sysconf(_SC_PAGESIZE)) + 1);
  EXPECT_EQ(mincore(cache, bytes, pages.data()), 0);
  const auto touched = std::count_if(pages.begin(), pages.end(), [](int page) { return page & 1; });
  EXPECT_LT(static_cast<size_t>(touched), pages.size() / 50);
  munmap(cache, bytes);
}
#endif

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
  EXPECT_EQ(init(KILN_STORAGE_F16, 4, 1, 1025), KILN_ERROR_INVALID_ARGUMENT);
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

TEST(KvCache, AttentionRefusesBadInputAndWritesNothing) {
  const std::vector<float> x(200, 1);
  const void* cache = NewCache(KILN_STORAGE_F32, 10, 2, 4);
  std::vector<float> y(200);
  kiln_attention_options options = {};
  const auto status = [&](size_t queries = 10, size_t keys = 10, size_t heads = 2,
                          size_t stride = 8) {
    const kiln_attention_options used = options;
    options = {};
    return kiln_f32_attention(queries, keys, heads, x.data(), stride, cache, y.data(), 12, &used);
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
  options.slopes = x.data();
  EXPECT_EQ(status(), KILN_ERROR_INVALID_ARGUMENT);
  options.mask = x.data();
  options.mask_stride = 9;
  EXPECT_EQ(status(), KILN_ERROR_STRIDE_TOO_SMALL);
  options.kernel = kiln_kernel_best("linear-f16", 0, 0);
  EXPECT_EQ(status(), KILN_ERROR_UNUSABLE_KERNEL);
  EXPECT_EQ(y, std::vector<float>(200));
}

}  // namespace
}  // namespace kiln
