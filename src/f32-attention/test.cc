// Each kernel's results, through the strided form.

#include <array>
#include <cfloat>
#include <cmath>
#include <numeric>
#include <optional>

#include "test/harness/attention.h"
#include "test/harness/matrix.h"

namespace kiln {
namespace {

constexpr kiln_storage kTypes[] = {KILN_STORAGE_F32, KILN_STORAGE_F16, KILN_STORAGE_BF16,
                                   KILN_STORAGE_Q8_0, KILN_STORAGE_Q4_0};

struct Problem {
  StoredHeads q, k, v;
  std::optional<StoredHeads> mask = std::nullopt;
  kiln_attention_options options = {};

  size_t Width() const { return q.View().heads * v.View().size; }

  // Every buffer touches a guard page.
  std::vector<float> Attend(const kiln_kernel* kernel, bool at_end = true, size_t gap = 0) const {
    constexpr size_t kBytes = 12 << 20;
    static const std::array<Arena, 6> arenas = {Arena(kBytes), Arena(kBytes), Arena(kBytes),
                                                Arena(kBytes), Arena(kBytes), Arena(kBytes)};
    const auto place = [&](size_t slot, const StoredHeads& heads) {
      return heads.View(arenas[slot].Copy(heads.bytes, at_end));
    };
    const kiln_heads views[] = {place(0, q), place(5, k), place(1, v), place(2, mask.value_or(q))};
    kiln_attention_options used = options;
    used.kernel = kernel;
    if (used.workspace_size == 0) {
      EXPECT_EQ(kiln_f32_attention_workspace_size(views[0].rows, views[0].heads,
                                                  std::max(views[1].size, views[2].size), &used,
                                                  &used.workspace_size),
                KILN_OK);
    }
    used.workspace = arenas[3].Place<char>(used.workspace_size, at_end);
    const Matrix<float> y(arenas[4], views[0].rows, Width(), false, gap, at_end);
    y.Fill([] { return -77.0F; });
    EXPECT_EQ(kiln_f32_attention_strided(views, views + 1, views + 2, mask ? views + 3 : nullptr,
                                         y.data, y.stride, &used),
              KILN_OK);
    std::vector<float> dense;
    for (size_t i = 0; i < y.size; i++) {
      if (i % y.stride < Width()) dense.push_back(y.data[i]);
      EXPECT_TRUE(i % y.stride < Width() || y.data[i] == -77);
    }
    return dense;
  }

  // No value's magnitude is above 1. It looks at up to `most` heads of queries.
  void ExpectTrue(const std::vector<float>& y, size_t most = 12) const {
    const size_t heads = q.View().heads, rows = heads * q.View().rows, size = v.View().size;
    ASSERT_EQ(y.size(), rows * size);
    for (size_t row = rows - 1; row < rows; row -= 1 + rows / most) {
      const std::vector<double> truth =
          TrueAttention(q, k, v, mask ? &*mask : nullptr, options, row % heads, row / heads);
      for (size_t i = 0; i < size; i++) {
        ASSERT_NEAR(y[row * size + i], truth[i], 5e-5) << row << ", " << i;
      }
    }
  }
};

// Heads of one element, and queries of 1.
Problem Scalars(const std::vector<float>& k, const std::vector<float>& v, size_t queries = 1) {
  return {StoredHeads(KILN_STORAGE_F32, 1, queries, 1).Fill(std::vector<float>(queries, 1)),
          StoredHeads(KILN_STORAGE_F32, 1, k.size(), 1).Fill(k),
          StoredHeads(KILN_STORAGE_F32, 1, v.size(), 1).Fill(v)};
}

std::vector<uint32_t> BitsOf(const float* x, size_t count) {
  std::vector<uint32_t> bits(count);
  for (size_t i = 0; i < count; i++) {
    const float one_nan = std::isnan(x[i]) ? NAN : x[i];
    std::memcpy(&bits[i], &one_nan, sizeof(float));
  }
  return bits;
}

std::vector<uint32_t> BitsOf(const std::vector<float>& x) { return BitsOf(x.data(), x.size()); }

class Attention : public KernelTest {
 protected:
  bool OneIn(size_t odds) { return random_.Below(odds) == 0; }

  HeadsLayout RandomLayout(size_t indexed_rows = 0, bool hides = false) {
    HeadsLayout layout = {OneIn(2), 4 * random_.Below(3)};
    if (indexed_rows == 0) return layout;
    layout.stored_rows = indexed_rows + random_.Below(5);
    layout.row_indices.resize(layout.stored_rows);
    std::iota(layout.row_indices.begin(), layout.row_indices.end(), 0);
    for (int32_t& index : layout.row_indices) {
      std::swap(index, layout.row_indices[random_.Below(layout.stored_rows)]);
    }
    layout.row_indices.resize(indexed_rows);
    for (size_t i = 0; hides && i < indexed_rows; i++) {
      if (OneIn(8) || i / 16 % 5 == 1) layout.row_indices[i] = -1 - static_cast<int32_t>(i);
    }
    return layout;
  }

  // It hides single keys, runs of them, and whole rows.
  StoredHeads RandomMask(size_t heads, size_t rows, size_t keys) {
    std::vector<float> mask = random_.Vector<float>(heads * rows * keys, -4, 4);
    const size_t run = size_t{1} << random_.Below(10), shift = random_.Below(3) * run / 2;
    const uint64_t pattern = random_.Bits();
    for (size_t i = 0; i < mask.size(); i++) {
      const size_t bit = (i % keys + i / keys / 5 * shift) / run % 64;
      if (mask[i] < -3 || (pattern >> bit & 1) != 0 || i / keys % 7 == 6) mask[i] = -INFINITY;
    }
    return StoredHeads(kTypes[random_.Below(2)], heads, rows, keys, RandomLayout()).Fill(mask);
  }

  Problem RandomProblem(size_t trial) {
    const bool is_wide = trial % 8 == 7, is_long = trial % 4 == 1, is_tall = trial % 16 == 2;
    const kiln_storage k_type = kTypes[trial % 5], v_type = kTypes[(trial + trial / 5) % 5];
    const auto size_for = [&](kiln_storage type) {
      const size_t unit = type == KILN_STORAGE_Q8_0 || type == KILN_STORAGE_Q4_0 ? 32
                          : OneIn(2)                                             ? 16
                                                                                 : 1;
      return unit * (1 + random_.Below((is_wide ? 1024 : ByEffort<size_t>(64, 160, 160)) / unit));
    };
    const size_t k_size = size_for(k_type), v_size = size_for(v_type);
    const size_t kv_heads = 1 + random_.Below(is_wide ? 1 : ByEffort<size_t>(2, 4, 4));
    const size_t heads = kv_heads * (1 + random_.Below(ByEffort<size_t>(3, 6, 6)));
    const size_t keys = random_.Below(is_long ? ByEffort<size_t>(400, 900, 900) : 50);
    const bool is_causal = OneIn(2);
    const size_t most = is_tall ? ByEffort<size_t>(20, 120, 120) : OneIn(2) ? 3 : 14;
    const size_t queries = std::min(random_.Below(most), is_causal ? keys : most);
    const HeadsLayout q_layout = RandomLayout();
    const size_t indexed = OneIn(3) ? keys : 0;
    const HeadsLayout k_layout = RandomLayout(indexed, OneIn(2));
    const HeadsLayout v_layout = OneIn(2) ? k_layout : RandomLayout(OneIn(2) ? keys : 0, true);
    Problem problem = {
        StoredHeads(KILN_STORAGE_F32, heads, queries, k_size, q_layout).Fill(random_, 2),
        StoredHeads(k_type, kv_heads, keys, k_size, k_layout).Fill(random_, 2),
        StoredHeads(v_type, kv_heads, keys, v_size, v_layout).Fill(random_, 0.99)};
    if (OneIn(2)) {
      const size_t mask_heads = OneIn(2) ? heads : 1;
      problem.mask = RandomMask(mask_heads, OneIn(3) ? 1 : queries, keys);
    }
    sinks_ = random_.Vector<float>(heads, -3, 12);
    sinks_[0] = OneIn(4) ? -INFINITY : sinks_[0];
    slopes_ = random_.Vector<float>(heads, -1, 3);
    slopes_[0] = OneIn(4) ? 0 : slopes_[0];
    kiln_attention_options& options = problem.options;
    options.flags = is_causal ? KILN_ATTENTION_CAUSAL : 0;
    options.window = is_causal && OneIn(2) ? random_.Below(keys + 5) : 0;
    options.scale = OneIn(2) ? 0 : 40 / static_cast<float>(std::max<size_t>(k_size, 10));
    options.softcap = OneIn(3) ? static_cast<float>(random_.Uniform(0.5, 50)) : 0;
    options.sinks = OneIn(3) ? sinks_.data() : nullptr;
    options.slopes = problem.mask && OneIn(2) ? slopes_.data() : nullptr;
    return problem;
  }

  // The same query alone, on dense copies of its keys and values. Hidden keys after the last that
  // it sees are gone, and a mask hides all the others, which are NaN where the type has that.
  static Problem Alone(const Problem& whole, size_t query) {
    const kiln_heads q = whole.q.View(), k = whole.k.View(), v = whole.v.View();
    const size_t window = whole.options.window;
    size_t keys = k.rows - (whole.options.flags != 0 ? q.rows - 1 - query : 0);
    const size_t first = window != 0 && keys > window ? keys - window : 0;
    const auto is_hidden = [&](size_t key) {
      return key < first || !whole.k.Has(key) || !whole.v.Has(key);
    };
    while (keys != 0 && is_hidden(keys - 1)) keys--;
    Problem alone = {StoredHeads(q.type, q.heads, 1, q.size),
                     StoredHeads(KILN_STORAGE_F32, k.heads, keys, k.size),
                     StoredHeads(KILN_STORAGE_F32, k.heads, keys, v.size),
                     StoredHeads(KILN_STORAGE_F32, q.heads, 1, keys), whole.options};
    alone.options.flags = 0;
    alone.options.window = 0;
    for (size_t head = 0; head < q.heads; head++) {
      alone.q.Set(head, 0, whole.q.Row(head, query).data());
      auto mask = whole.mask ? whole.mask->Row(head, query) : std::vector<float>(keys);
      for (size_t key = 0; key < keys; key++) {
        if (is_hidden(key)) mask[key] = -INFINITY;
        if (is_hidden(key) || head >= k.heads) continue;
        alone.k.Set(head, key, whole.k.Row(head, key).data());
        alone.v.Set(head, key, whole.v.Row(head, key).data());
      }
      alone.mask.value().Set(head, 0, mask.data());
    }
    return alone;
  }

  std::vector<float> Attend(const Problem& problem) { return problem.Attend(GetParam()); }

  Random random_{1};
  std::vector<float> sinks_, slopes_;
};

TEST_P(Attention, IsWithinItsBoundBetweenGuardPages) {
  for (size_t trial = 0; trial < ByEffort<size_t>(10, 400, 4000) && !HasFailure(); trial++) {
    SCOPED_TRACE(trial);
    const Problem problem = RandomProblem(trial);
    problem.ExpectTrue(problem.Attend(GetParam(), trial % 3 != 2, random_.Below(3)),
                       ByEffort<size_t>(2, 12, 12));
  }
}

TEST_P(Attention, AQuerysBitsDependOnNothingElse) {
  for (size_t trial = 0; trial < ByEffort<size_t>(5, 250, 2500) && !HasFailure(); trial++) {
    SCOPED_TRACE(trial);
    Problem problem = RandomProblem(trial);
    const std::vector<float> whole = Attend(problem);
    if (whole.empty()) continue;
    const size_t query = random_.Below(problem.q.View().rows), width = problem.Width();
    EXPECT_EQ(BitsOf(Attend(Alone(problem, query))), BitsOf(&whole[query * width], width));
    const Threads threads(2 + random_.Below(2));
    problem.options.parallel = threads.parallel();
    const bool is_narrow = std::max(problem.k.View().size, problem.v.View().size) <= 256;
    problem.options.workspace_size = is_narrow && OneIn(2) ? 40000 : 0;
    EXPECT_EQ(BitsOf(Attend(problem)), BitsOf(whole));
  }
}

// Every type takes every height of patch, and the panels. The queries straddle a chunk's end.
TEST_P(Attention, EveryPatchHasTheSameBitsOnEveryIsa) {
  constexpr size_t kKeys = 260;
  OutputHash hash;
  for (const kiln_storage type : kTypes) {
    const size_t size = type == KILN_STORAGE_F16 ? 144 : type == KILN_STORAGE_Q4_0 ? 96 : 32;
    const auto q = random_.Vector<float>(23 * size, -2, 2);
    const StoredHeads k = StoredHeads(type, 1, kKeys, size).Fill(random_, 2);
    const float sink = 0.5F, slope = 0.7F;
    Problem problem = {k, k, k};
    problem.mask = StoredHeads(kTypes[type % 2], 1, 1, kKeys).Fill(random_, 3);
    problem.options = {};
    problem.options.flags = KILN_ATTENTION_CAUSAL;
    problem.options.window = type == KILN_STORAGE_BF16 ? 100 : 20;
    problem.options.softcap = type == KILN_STORAGE_F32 ? 3 : 0;
    problem.options.sinks = &sink;
    problem.options.slopes = &slope;
    std::vector<float> all;
    for (const size_t queries : {23, 4, 3, 2, 1}) {
      problem.q = StoredHeads(KILN_STORAGE_F32, 1, queries, size)
                      .Fill({q.end() - static_cast<ptrdiff_t>(queries * size), q.end()});
      const std::vector<float> y = Attend(problem);
      all = all.empty() ? y : all;
      EXPECT_EQ(BitsOf(y), BitsOf(&all[all.size() - y.size()], y.size()))
          << type << ", " << queries;
    }
    for (const float value : all) hash.Add(value);
  }
  ReportRun(*GetParam(), hash);
}

// Equal terms round the same way each time, and two close scores show it most.
TEST_P(Attention, LargeScoresKeepTheBound) {
  for (size_t trial = 0; trial < ByEffort<size_t>(2, 500, 5000) && !HasFailure(); trial++) {
    const size_t n = 1024 >> trial % 5;
    std::vector<float> k(2 * n, static_cast<float>(random_.Uniform(0.5, 2)));
    const auto q = static_cast<float>(99.8 / std::sqrt(static_cast<double>(n)) / k[0]);
    for (size_t i = n; i < 2 * n; i++) k[i] *= 0.998F;
    const Problem problem = {StoredHeads(KILN_STORAGE_F32, 1, 1, n).Fill(std::vector<float>(n, q)),
                             StoredHeads(KILN_STORAGE_F32, 1, 2, n).Fill(k),
                             StoredHeads(KILN_STORAGE_F32, 1, 2, 1).Fill({1, -1})};
    problem.ExpectTrue(Attend(problem));
  }
}

// Scores that rise slowly give each chunk a new top.
TEST_P(Attention, AMillionKeysKeepTheBound) {
  if (TestEffort() == Effort::kQuick) GTEST_SKIP() << "The hashes show that the order is the same.";
  std::vector<float> k(1 << 20), v(k.size(), 0.9F);
  std::fill(v.begin() + (1 << 19), v.end(), -0.9F);
  for (const float rise : {0.0F, 1e-6F, 9e-5F}) {
    for (size_t i = 0; i < k.size(); i++) k[i] = rise * static_cast<float>(i);
    const Problem problem = Scalars(k, v);
    problem.ExpectTrue(Attend(problem));
  }
  k.assign(524288, -21);
  v.assign(k.size(), 0);
  k[0] = 0;
  v[0] = 1;
  EXPECT_NEAR(Attend(Scalars(k, v))[0], 0.9996026, 2e-7);
}

TEST_P(Attention, WhatAQueryCannotSeeNeverReachesIt) {
  for (const float bad : {INFINITY, -INFINITY, NAN}) {
    Problem windowed = Scalars({bad, 0, 0, 0}, {bad, 1, 6, 8}, 4);
    windowed.options.flags = KILN_ATTENTION_CAUSAL;
    windowed.options.window = 2;
    const std::vector<float> y = Attend(windowed);
    EXPECT_FALSE(std::isfinite(y[1]) && !(bad < 0));
    EXPECT_EQ(y[2], 3.5);
    EXPECT_EQ(y[3], 7);
    // Enough queries for the panels.
    for (const size_t queries : {1, 20}) {
      Problem masked = Scalars({0, 0, bad, 0}, {2, 4, bad, 6}, queries);
      masked.mask = StoredHeads(KILN_STORAGE_F16, 1, 1, 4).Fill({0, 0, -INFINITY, 0});
      EXPECT_EQ(Attend(masked), std::vector<float>(queries, 4));
    }
  }
}

TEST_P(Attention, WhatAQuerySeesReachesIt) {
  EXPECT_TRUE(std::isnan(Attend(Scalars({0, -200}, {1, NAN}))[0]));
  EXPECT_TRUE(std::isnan(Attend(Scalars({0, NAN}, {1, 1}))[0]));
  EXPECT_EQ(Attend(Scalars({0, 0}, {1, INFINITY}))[0], INFINITY);
}

TEST_P(Attention, LargeValuesDoNotOverflow) {
  EXPECT_EQ(Attend(Scalars({0, 0}, {2e38F, 2e38F}))[0], 2e38F);
  for (const float value : {FLT_MAX, -FLT_MAX}) {
    const auto k = random_.Vector<float>(300, -1, 1);
    EXPECT_NEAR(Attend(Scalars(k, std::vector<float>(k.size(), value)))[0] / value, 1, 5e-5);
  }
}

TEST_P(Attention, CapsScores) {
  Problem problem = Scalars({100, 0}, {1, 0});
  problem.options.softcap = 2;
  EXPECT_NEAR(Attend(problem)[0], 0.880797, 1e-6);
}

// The second element would vanish on any grid that holds the first.
TEST_P(Attention, DoesNotRoundLargeQueries) {
  std::vector<float> q(32), k(64);
  q[0] = 1e7F;
  q[1] = 8;
  k[1] = 1;
  for (const kiln_storage type : {KILN_STORAGE_F16, KILN_STORAGE_Q8_0, KILN_STORAGE_Q4_0}) {
    const Problem problem = {StoredHeads(KILN_STORAGE_F32, 1, 1, 32).Fill(q),
                             StoredHeads(type, 1, 2, 32).Fill(k),
                             StoredHeads(type, 1, 2, 32).Fill(k)};
    problem.ExpectTrue(Attend(problem));
  }
}

INSTANTIATE_TEST_SUITE_P(, Attention, testing::ValuesIn(RunnableKernels("f32-attention")),
                         KernelTestName);

}  // namespace
}  // namespace kiln
