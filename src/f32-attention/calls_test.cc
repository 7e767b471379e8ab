// What does not depend on the kernel: threads, workspaces and bad input.

#include <cmath>
#include <functional>

#include "test/harness/attention.h"
#include "test/harness/matrix.h"

namespace kiln {
namespace {

std::vector<float> Attend(const StoredHeads& q, const StoredHeads& k, const StoredHeads& v,
                          const kiln_attention_options& options) {
  const kiln_heads views[] = {q.View(), k.View(), v.View()};
  const size_t width = views[0].heads * views[2].size;
  std::vector<float> y(views[0].rows * width);
  EXPECT_EQ(
      kiln_f32_attention_strided(views, views + 1, views + 2, nullptr, y.data(), width, &options),
      KILN_OK);
  return y;
}

TEST(AttentionCalls, HeadsShareTheirGroupsValues) {
  const StoredHeads q = StoredHeads(KILN_STORAGE_F32, 28, 1, 1).Fill(std::vector<float>(28, 1));
  const StoredHeads kv = StoredHeads(KILN_STORAGE_F16, 4, 1, 1).Fill({0, 1, 2, 3});
  const std::vector<float> y = Attend(q, kv, kv, {});
  for (size_t head = 0; head < 28; head++) EXPECT_EQ(y[head], head / 7);
}

TEST(AttentionCalls, AllThreadsWorkAndNoBitChanges) {
  struct Case {
    size_t queries, keys, heads, kv_heads, size, threads;
  };
  std::vector<Case> cases = {{1, 700, 9, 3, 64, 5}, {17, 300, 2, 2, 16, 2}};
  if (TestEffort() != Effort::kQuick) {
    cases.insert(cases.end(), {{1, 30000, 1, 1, 32, 8},
                               {1, 30000, 2, 1, 16, 2},
                               {3, 2000, 40, 1, 128, 3},
                               {1, 200, 16, 1, 128, 4},
                               {300, 300, 6, 3, 32, 2}});
  }
  Random random(2);
  for (const Case& each : cases) {
    SCOPED_TRACE(each.keys);
    const StoredHeads q =
        StoredHeads(KILN_STORAGE_F32, each.heads, each.queries, each.size).Fill(random, 9);
    const StoredHeads k =
        StoredHeads(KILN_STORAGE_F16, each.kv_heads, each.keys, each.size).Fill(random, 1);
    // Only the last query sees this, so the others are computed again.
    StoredHeads v = k;
    if (each.queries > 1) v.Set(0, each.keys - 1, std::vector<float>(each.size, INFINITY).data());
    kiln_attention_options options = {};
    options.flags = KILN_ATTENTION_CAUSAL;
    const std::vector<float> alone = Attend(q, k, v, options);
    const Threads threads(each.threads);
    options.parallel = threads.parallel();
    ASSERT_EQ(kiln_f32_attention_workspace_size(each.queries, each.heads, each.size, &options,
                                                &options.workspace_size),
              KILN_OK);
    std::vector<char> workspace(options.workspace_size);
    options.workspace = workspace.data();
    const std::vector<float> shared = Attend(q, k, v, options);
    const auto agree = [](float a, float b) { return a == b || (std::isnan(a) && std::isnan(b)); };
    EXPECT_TRUE(std::equal(alone.begin(), alone.end(), shared.begin(), agree));
    EXPECT_TRUE(std::isfinite(shared[0]));
    EXPECT_GE(threads.most_tasks(), each.threads);
  }
}

TEST(AttentionCalls, ASinkCountsOnce) {
  constexpr size_t kKeys = 300, kSize = 1024;
  const StoredHeads q = StoredHeads(KILN_STORAGE_F32, 1, 1, kSize).Fill(std::vector<float>(kSize));
  const StoredHeads kv =
      StoredHeads(KILN_STORAGE_F16, 1, kKeys, kSize).Fill(std::vector<float>(kKeys * kSize, 1));
  const float sink = std::log(300.0F);
  for (const size_t count : {1, 2, 7}) {
    const Threads threads(count);
    kiln_attention_options options = {};
    options.parallel = threads.parallel();
    options.sinks = &sink;
    EXPECT_NEAR(Attend(q, kv, kv, options)[0], 0.5, 2e-7);
    EXPECT_EQ(threads.most_tasks() > 1, count > 1);
  }
}

// Only the keys that the mask shows have memory behind them. The next ones lie in the guard page.
TEST(AttentionCalls, BlocksThatAMaskHidesAreNotRead) {
  constexpr size_t kKeys = 70, kShown = 32, kQueries = 20, kSize = 16;
  std::vector<float> bias(kKeys, -INFINITY), y(kQueries * kSize);
  std::fill_n(bias.begin(), kShown, 0);
  const StoredHeads mask = StoredHeads(KILN_STORAGE_F16, 1, 1, kKeys).Fill(bias);
  const std::vector<float> ones(kShown * kSize, 1);
  const kiln_heads masked = mask.View();
  const kiln_heads kv = {AtGuard(3, ones), KILN_STORAGE_F32, 1, kKeys, kSize, 0, 0, nullptr, 0, {}};
  for (const size_t queries : {size_t{1}, kQueries}) {
    const kiln_heads q = {ones.data(), KILN_STORAGE_F32, 1, queries, kSize, 0, 0, nullptr, 0, {}};
    ASSERT_EQ(kiln_f32_attention_strided(&q, &kv, &kv, &masked, y.data(), kSize, nullptr), KILN_OK);
    EXPECT_EQ(y[queries * kSize - 1], 1);
  }
}

TEST(AttentionCalls, TheWorkspaceIsSmallAndNeverShrinks) {
  const auto size_for = [](size_t rows, size_t head_size, size_t count) {
    const Threads threads(count);
    kiln_attention_options options = {};
    options.parallel = threads.parallel();
    size_t size = 0;
    EXPECT_EQ(kiln_f32_attention_workspace_size(rows, 1, head_size, &options, &size), KILN_OK);
    return size;
  };
  for (size_t rows = 0; rows < 400; rows += 1 + rows / 20) {
    for (const size_t count : {1, 2, 64}) {
      EXPECT_LE(size_for(rows, 128, count), count * 1000000);
      for (const size_t head_size : {1, 16, 128, 1008}) {
        const size_t size = size_for(rows, head_size, count);
        EXPECT_LE(size, size_for(rows + 1, head_size, count));
        EXPECT_LE(size, size_for(rows, head_size + 1, count));
        EXPECT_LE(size, size_for(rows, head_size, count + 1));
      }
    }
  }
}

TEST(AttentionCalls, RefuseBadInputAndWriteNothing) {
  std::vector<float> x(2000), y(2000);
  const int32_t indices[] = {0, -1, 3};
  kiln_heads q, k, v, mask;
  kiln_attention_options options;
  const auto status = [&](const std::function<void()>& change, float* out = nullptr,
                          size_t ldy = 128) {
    q = {x.data(), KILN_STORAGE_F32, 4, 2, 32, 0, 0, nullptr, 0, {}};
    k = v = {x.data(), KILN_STORAGE_Q8_0, 2, 3, 32, 0, 0, nullptr, 0, {}};
    mask = {x.data(), KILN_STORAGE_F16, 1, 2, 3, 0, 0, nullptr, 0, {}};
    options = {};
    change();
    return kiln_f32_attention_strided(&q, &k, &v, &mask, out != nullptr ? out : y.data(), ldy,
                                      &options);
  };
  const std::pair<kiln_status, std::vector<std::function<void()>>> faults[] = {
      {KILN_ERROR_SHAPE_MISMATCH,
       {[&] { q.heads = 3; }, [&] { q.size = 64; }, [&] { v.heads = 1; }, [&] { v.rows = 2; },
        [&] { mask.size = 4; }, [&] { mask.rows = 3; }, [&] { mask.heads = 2; },
        [&] { k.heads = v.heads = 0; },
        [&] { options.flags = KILN_ATTENTION_CAUSAL, q.rows = mask.rows = 4; }}},
      {KILN_ERROR_UNKNOWN_STORAGE,
       {[&] { q.type = KILN_STORAGE_F16; }, [&] { k.type = KILN_STORAGE_Q4_1; },
        [&] { v.type = -1; }, [&] { mask.type = KILN_STORAGE_BF16; }}},
      {KILN_ERROR_PARTIAL_BLOCK, {[&] { q.size = k.size = 16; }, [&] { v.size = 48; }}},
      {KILN_ERROR_INVALID_ARGUMENT,
       {[&] { options.mask = x.data(); }, [&] { options.mask_stride = 3; },
        [&] { options.softcap = -1; }, [&] { options.softcap = INFINITY; },
        [&] { options.softcap = NAN; }, [&] { v.size = 0; }, [&] { q.size = k.size = 1056; },
        [&] { q.row_indices = indices; }, [&] { mask.row_indices = indices; }}},
      {KILN_ERROR_BEYOND_CAPACITY,
       {[&] { k.row_indices = indices, k.stored_rows = 3; }, [&] { v.row_indices = indices; },
        [&] { k.stored_rows = 2; }}},
      {KILN_ERROR_STRIDE_TOO_SMALL, {[&] { k.row_bytes = 32; }, [&] { q.head_bytes = 124; }}},
      {KILN_ERROR_MISALIGNED, {[&] { q.row_bytes = 130; }, [&] { v.head_bytes = 1001; }}},
      {KILN_ERROR_SIZE_OVERFLOW,
       {[&] { k.row_bytes = SIZE_MAX / 2 + 1; }, [&] { q.head_bytes = SIZE_MAX / 4 + 1; }}},
      {KILN_ERROR_NULL_POINTER, {[&] { v.data = nullptr; }, [&] { mask.data = nullptr; }}},
      {KILN_ERROR_UNKNOWN_FLAG, {[&] { k.reserved[3] = 1; }, [&] { options.reserved[0] = 1; }}},
      {KILN_ERROR_UNUSABLE_KERNEL,
       {[&] { options.kernel = kiln_kernel_best("linear-f32", 0, 0); }}},
      {KILN_ERROR_BUFFER_TOO_SMALL, {[&] { options.workspace = &y[1000], q.size = k.size = 64; }}},
      {KILN_ERROR_OVERLAP,
       {[&] { q.data = &y[255]; }, [&] { k.data = y.data(); }, [&] { v.data = &y[128]; },
        [&] { mask.data = &y[9]; }, [&] { options.sinks = y.data(); },
        [&] { options.slopes = &y[255]; },
        [&] { v.row_indices = reinterpret_cast<int32_t*>(y.data()), v.stored_rows = 1; },
        [&] { options.workspace = &x[200], options.workspace_size = 4; }}},
  };
  for (const auto& [expected, changes] : faults) {
    for (size_t i = 0; i < changes.size(); i++) EXPECT_EQ(status(changes[i]), expected) << i;
  }
  EXPECT_EQ(status([] {}, nullptr, 127), KILN_ERROR_STRIDE_TOO_SMALL);
  EXPECT_EQ(kiln_f32_attention_strided(&q, nullptr, &v, nullptr, y.data(), 128, nullptr),
            KILN_ERROR_NULL_POINTER);
  options.slopes = x.data();
  EXPECT_EQ(kiln_f32_attention_strided(&q, &k, &v, nullptr, y.data(), 128, &options),
            KILN_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(y, std::vector<float>(2000));

  // Columns side by side do not overlap.
  const auto beside = [&] { q.data = y.data(), q.head_bytes = 128, q.row_bytes = 1024; };
  EXPECT_EQ(status(beside, &y[128], 256), KILN_OK);
  EXPECT_EQ(status(beside, &y[127], 256), KILN_ERROR_OVERLAP);
}

}  // namespace
}  // namespace kiln
