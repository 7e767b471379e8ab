// Single graphs on weights in Kiln's buffer, against ggml on plain ones.

#include <ggml-alloc.h>
#include <ggml-cpp.h>
#include <gtest/gtest.h>

#include <cmath>
#include <functional>

#include "test/ggml/switch.h"
#include "test/harness/random.h"

namespace kiln {
namespace {

using Sizes = std::array<int64_t, 4>;

// One side of a comparison. Both get the same random values.
class Side {
 public:
  explicit Side(bool has_kiln, int threads = 3) : has_kiln_(has_kiln) {
    UseKiln(has_kiln);
    backend_.reset(ggml_backend_init_by_type(GGML_BACKEND_DEVICE_TYPE_CPU, nullptr));
    Find<ggml_backend_set_n_threads_t>("ggml_backend_set_n_threads")(backend_.get(), threads);
  }

  ggml_tensor* Weight(ggml_type type, Sizes sizes) {
    auto* packing = Find<ggml_backend_dev_get_extra_bufts_t>("ggml_backend_dev_get_extra_bufts");
    ggml_tensor* tensor =
        Allocate(type, sizes, has_kiln_ ? packing(Device())[0] : ggml_backend_cpu_buffer_type());
    EXPECT_STREQ(ggml_backend_buffer_name(tensor->buffer), has_kiln_ ? "CPU_KILN" : "CPU");
    return Set(tensor, RandomValues(tensor));
  }

  ggml_tensor* Input(Sizes sizes, ggml_type type = GGML_TYPE_F32, std::vector<float> values = {}) {
    ggml_tensor* tensor = Allocate(type, sizes, ggml_backend_cpu_buffer_type());
    return Set(tensor, values.empty() ? RandomValues(tensor) : std::move(values));
  }

  ggml_tensor* Integers(Sizes sizes, const std::vector<int32_t>& values) {
    ggml_tensor* tensor = Allocate(GGML_TYPE_I32, sizes, ggml_backend_cpu_buffer_type());
    ggml_backend_tensor_set(tensor, values.data(), 0, ggml_nbytes(tensor));
    return tensor;
  }

  // Twice, since a graph must be as it was afterward. It is empty if the graph fails.
  std::vector<float> Run(ggml_tensor* output) {
    ggml_cgraph* graph = ggml_new_graph(context());
    ggml_build_forward_expand(graph, output);
    buffers_.emplace_back(ggml_backend_alloc_ctx_tensors(context(), backend_.get()));
    for (int i = 0; i < 2; i++) {
      if (ggml_backend_graph_compute(backend_.get(), graph) != GGML_STATUS_SUCCESS) return {};
    }
    std::vector<float> values(ggml_nelements(output));
    ggml_backend_tensor_get(output, values.data(), 0, ggml_nbytes(output));
    return values;
  }

  ggml_context* context() { return context_.get(); }

  static std::vector<char> Encode(const ggml_tensor* tensor, const std::vector<float>& values) {
    std::vector<char> bytes(ggml_nbytes(tensor));
    ggml_quantize_chunk(tensor->type, values.data(), bytes.data(), 0, ggml_nrows(tensor),
                        tensor->ne[0], nullptr);
    return bytes;
  }

  std::vector<float> RandomValues(const ggml_tensor* tensor) {
    return random.Vector<float>(ggml_nelements(tensor), -1, 1);
  }

  Random random{1};

 private:
  static ggml_backend_dev_t Device() {
    return ggml_backend_dev_by_type(GGML_BACKEND_DEVICE_TYPE_CPU);
  }

  template <typename Function>
  static Function Find(const char* name) {
    return reinterpret_cast<Function>(
        ggml_backend_reg_get_proc_address(ggml_backend_dev_backend_reg(Device()), name));
  }

  ggml_tensor* Allocate(ggml_type type, Sizes sizes, ggml_backend_buffer_type_t place) {
    ggml_context* own = leaves_.emplace_back(ggml_init({1024, nullptr, true})).get();
    ggml_tensor* tensor = ggml_new_tensor(own, type, 4, sizes.data());
    buffers_.emplace_back(ggml_backend_alloc_ctx_tensors_from_buft(own, place));
    return tensor;
  }

  static ggml_tensor* Set(ggml_tensor* tensor, const std::vector<float>& values) {
    ggml_backend_tensor_set(tensor, Encode(tensor, values).data(), 0, ggml_nbytes(tensor));
    return tensor;
  }

  bool has_kiln_;
  ggml_backend_ptr backend_;
  ggml_context_ptr context_{ggml_init({1 << 20, nullptr, true})};
  std::vector<ggml_context_ptr> leaves_;
  std::vector<ggml_backend_buffer_ptr> buffers_;
};

// The two sides round x differently. Every row must be near, so that a wrong one cannot hide.
void ExpectAlike(const std::function<ggml_tensor*(Side&, ggml_context*)>& build,
                 double tolerance = 3e-4) {
  Side plain(false), kiln(true);
  const std::vector<float> expected = plain.Run(build(plain, plain.context()));
  ggml_tensor* output = build(kiln, kiln.context());
  const std::vector<float> y = kiln.Run(output);
  ASSERT_FALSE(y.empty());
  ASSERT_EQ(y.size(), expected.size());
  for (size_t first = 0; first < y.size(); first += output->ne[0]) {
    double errors = 0, squares = 0;
    for (size_t i = first; i < first + output->ne[0]; i++) {
      errors += std::pow(y[i] - expected[i], 2);
      squares += std::pow(expected[i], 2);
    }
    ASSERT_LE(errors, tolerance * squares) << "row " << first / output->ne[0];
  }
}

using Weights = testing::TestWithParam<ggml_type>;

TEST_P(Weights, EverySliceOfABatchIsRight) {
  const std::pair<Sizes, Sizes> shapes[] = {{{256, 40, 1, 1}, {256, 9, 1, 1}},
                                            {{256, 40, 1, 1}, {256, 3, 2, 4}},
                                            {{256, 40, 1, 1}, {256, 1, 5, 1}},
                                            {{256, 33, 2, 1}, {256, 5, 4, 3}},
                                            {{256, 33, 2, 2}, {256, 1, 2, 2}}};
  for (const auto& shape : shapes) {
    for (const int view : {0, 1, 2}) {
      ExpectAlike([&](Side& side, ggml_context* c) {
        const auto [k, m, a, b] = shape.second;
        ggml_tensor* w = side.Weight(GetParam(), shape.first);
        ggml_tensor* x = side.Input(view == 1 ? Sizes{k, a, m, b} : Sizes{k + 8, m + view, a, b});
        x = view == 1 ? ggml_permute(c, x, 0, 2, 1, 3)
                      : ggml_view_4d(c, x, k, m, a, b, x->nb[1], x->nb[2], x->nb[3], 16);
        return ggml_mul_mat(c, w, x);
      });
    }
  }
}

// Every third token names one expert twice, and one expert has more rows than it takes at a time.
TEST_P(Weights, ExpertsMayRepeat) {
  for (const int64_t tokens : {1, 7, 150}) {
    for (const int64_t inputs : {1, 3}) {
      ExpectAlike([&](Side& side, ggml_context* c) {
        std::vector<int32_t> ids;
        for (int32_t token = 0; token < tokens; token++) {
          ids.insert(ids.end(), {2, token % 3 == 0 ? 2 : 0, 3 + token % 5, 99});
        }
        ggml_tensor* experts = side.Weight(GetParam(), {256, 24, 9, 1});
        ggml_tensor* all = side.Integers({4, tokens, 1, 1}, ids);
        return ggml_mul_mat_id(c, experts, side.Input({256, inputs, tokens, 1}),
                               ggml_view_2d(c, all, 3, tokens, all->nb[1], 0));
      });
    }
  }
}

TEST_P(Weights, RowsAreExact) {
  ExpectAlike(
      [&](Side& side, ggml_context* c) {
        ggml_tensor* table = side.Weight(GetParam(), {768, 40, 1, 1});
        return ggml_get_rows(c, table, side.Integers({7, 1, 1, 1}, {39, 0, 16, 16, 3, 4, 15}));
      },
      1e-12);
}

TEST_P(Weights, OtherOpsReadThemDecoded) {
  ExpectAlike(
      [&](Side& side, ggml_context* c) {
        ggml_tensor* w = side.Weight(GetParam(), {512, 20, 2, 1});
        return ggml_cast(c, ggml_view_2d(c, w, 256, 9, w->nb[1], w->nb[2] + w->nb[1] / 2),
                         GGML_TYPE_F32);
      },
      1e-12);
  ExpectAlike([&](Side& side, ggml_context* c) {
    ggml_tensor* w = side.Weight(GetParam(), {256, 48, 1, 1});
    ggml_tensor* x = side.Input({256, 5, 1, 1});
    return ggml_concat(c, ggml_mul_mat(c, ggml_view_2d(c, w, 256, 20, w->nb[1], 3 * w->nb[1]), x),
                       ggml_mul_mat(c, w, x), 0);
  });
}

INSTANTIATE_TEST_SUITE_P(, Weights,
                         testing::Values(GGML_TYPE_F32, GGML_TYPE_Q4_0, GGML_TYPE_Q8_0,
                                         GGML_TYPE_Q2_K, GGML_TYPE_Q4_K, GGML_TYPE_Q6_K,
                                         GGML_TYPE_IQ4_XS, GGML_TYPE_MXFP4),
                         [](const auto& info) { return ggml_type_name(info.param); });

TEST(Buffers, TakeAWeightInPiecesAndGiveItBack) {
  for (const ggml_type type : {GGML_TYPE_F32, GGML_TYPE_Q8_0, GGML_TYPE_IQ2_S}) {
    Side side(true);
    ggml_tensor* w = side.Weight(type, {256, 20, 1, 1});
    const std::vector<char> bytes = Side::Encode(w, side.RandomValues(w));
    ggml_backend_tensor_set(w, bytes.data(), 0, 101);
    ggml_backend_tensor_set(w, &bytes[101], 101, bytes.size() - 101);
    std::vector<char> read(bytes.size());
    ggml_backend_tensor_get(w, read.data(), 0, read.size());
    EXPECT_EQ(read, bytes) << ggml_type_name(type);
  }
}

TEST(Experts, AWrongNumberFailsTheGraph) {
  Side side(true);
  ggml_tensor* experts = side.Weight(GGML_TYPE_Q8_0, {32, 16, 2, 1});
  ggml_tensor* y = ggml_mul_mat_id(side.context(), experts, side.Input({32, 1, 1, 1}),
                                   side.Integers({1, 1, 1, 1}, {2}));
  EXPECT_TRUE(side.Run(y).empty());
}

// Masks that put the queries in one group, in several, and each in its own.
TEST(Attention, SeesWhatTheMaskShows) {
  constexpr int64_t kQueries = 24, kKeys = 512;
  const std::function<bool(int64_t, int64_t)> rules[] = {
      [](int64_t query, int64_t key) { return key <= 300 + query; },
      [](int64_t query, int64_t key) { return key % 3 == query / 8 && key <= 400 + query; },
      [](int64_t query, int64_t key) { return key > 250 + query && key <= 300 + query; },
      [](int64_t query, int64_t key) { return (key * key + query) % 7 < 3; }};
  for (const auto& shows : rules) {
    for (const float max_bias : {0.0F, 8.0F}) {
      ExpectAlike([&](Side& side, ggml_context* c) {
        std::vector<float> mask = side.random.Vector<float>(2 * kQueries * kKeys, -2, 0);
        for (size_t i = 0; i < mask.size(); i++) {
          const auto at = static_cast<int64_t>(i);
          if (!shows(at / kKeys % kQueries, at % kKeys)) mask[i] = -INFINITY;
        }
        ggml_tensor* q = side.Input({32, kQueries, 6, 2});
        ggml_tensor* k = side.Input({32, kKeys, 2, 2}, GGML_TYPE_F16);
        ggml_tensor* v = side.Input({64, kKeys, 2, 2}, GGML_TYPE_F16);
        ggml_tensor* y = ggml_flash_attn_ext(
            c, q, k, v, side.Input({kKeys, kQueries, 1, 2}, GGML_TYPE_F16, mask), 0.4F, max_bias,
            5);
        ggml_flash_attn_ext_add_sinks(y, side.Input({6, 1, 1, 1}));
        return y;
      });
    }
  }
}

}  // namespace
}  // namespace kiln
