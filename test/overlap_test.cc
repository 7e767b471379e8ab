// Every function that returns a status refuses to write over another of its buffers.
#include <functional>
#include <set>

#include "test/harness/matrix.h"

namespace kiln {
namespace {

using Bytes = std::vector<char>;
using Pointers = std::vector<void*>;

struct Buffer {
  std::string name;
  bool is_written;
  Bytes contents;
};

Buffer In(const char* name, size_t words) { return {name, false, Bytes(4 * words)}; }
Buffer Out(const char* name, size_t words) { return {name, true, Bytes(4 * words)}; }

// Memory of the size that `query` gives, which `fill` has set up.
template <typename Query, typename Fill>
Buffer Made(const char* name, bool is_written, Query query, Fill fill) {
  size_t size = 0;
  EXPECT_EQ(query(&size), KILN_OK);
  Bytes bytes(size);
  EXPECT_EQ(fill(bytes.data(), size), KILN_OK);
  return {name, is_written, bytes};
}

Buffer Target(Buffer packed) {
  packed.is_written = true;
  return packed;
}

float* F(void* pointer) { return static_cast<float*>(pointer); }

const float* Zeros() {
  static const float zeros[1024] = {};
  return zeros;
}

// Lets each two buffers touch, then share their last and first 8 bytes, and then their start.
// `in_place` names the pair that may do the last.
void ExpectOverlapsRefused(const std::vector<Buffer>& buffers,
                           const std::function<kiln_status(const Pointers&)>& call,
                           const std::set<std::string>& in_place = {}) {
  size_t slot = 0;
  for (const Buffer& buffer : buffers) slot = std::max(slot, buffer.contents.size() / 8 * 8 + 8);
  const auto run = [&](size_t first, size_t second, size_t offset) {
    Bytes memory(slot * (buffers.size() + 2));
    Pointers pointers;
    for (size_t i = 0; i < buffers.size(); i++) pointers.push_back(&memory[(i + 2) * slot]);
    // The second is aligned for any type.
    pointers[second] = &memory[slot];
    pointers[first] = &memory[slot - offset];
    for (size_t i = 0; i <= buffers.size(); i++) {
      const size_t each = i < buffers.size() ? i : second;
      const Bytes& contents = buffers[each].contents;
      std::memcpy(pointers[each], contents.data(), contents.size());
    }
    const Bytes before = memory;
    const kiln_status status = call(pointers);
    EXPECT_TRUE(status == KILN_OK || memory == before);
    return status;
  };
  const auto is_blank = [](const Bytes& bytes) { return bytes == Bytes(bytes.size()); };
  for (size_t first = 0; first < buffers.size(); first++) {
    for (size_t second = 0; second < buffers.size(); second++) {
      const Buffer &a = buffers[first], &b = buffers[second];
      if (first == second || !(a.is_written || b.is_written)) continue;
      SCOPED_TRACE(a.name + ", then " + b.name);
      EXPECT_EQ(run(first, second, a.contents.size()), KILN_OK);
      EXPECT_EQ(run(first, second, a.contents.size() - 8), KILN_ERROR_OVERLAP);
      if (!is_blank(a.contents)) continue;
      const bool is_allowed = in_place == std::set<std::string>{a.name, b.name};
      EXPECT_EQ(run(first, second, 0), is_allowed ? KILN_OK : KILN_ERROR_OVERLAP);
    }
  }
}

constexpr size_t kM = 12, kN = 16, kK = 32, kScratch = 1 << 12;

template <typename Options>
Options WithWorkspace(void* workspace) {
  Options options = {};
  options.workspace = workspace;
  options.workspace_size = 4 * kScratch;
  return options;
}

TEST(Overlap, F32Products) {
  const auto options_of = [](const Pointers& p) {
    auto options = WithWorkspace<kiln_f32_gemm_options>(p[5]);
    options.bias = F(p[3]);
    options.row_bias = F(p[4]);
    return options;
  };
  std::vector<Buffer> buffers = {In("a", kM * kK), In("b", kK * kN),   Out("c", kM * kN),
                                 In("bias", kN),   In("row bias", kM), Out("workspace", kScratch)};
  ExpectOverlapsRefused(buffers, [&](const Pointers& p) {
    const auto options = options_of(p);
    return kiln_f32_gemm(kM, kN, kK, F(p[0]), kK, F(p[1]), kN, F(p[2]), kN, &options);
  });
  // Plans have a routine for each of these.
  for (const size_t count : {3, 4, 6}) {
    for (const uint32_t flags : {0U, KILN_GEMM_TRANSPOSE_B}) {
      ExpectOverlapsRefused({&buffers[0], &buffers[0] + count}, [&](Pointers p) {
        p.resize(6);
        auto options = options_of(p);
        options.flags = flags;
        kiln_f32_gemm_plan plan;
        EXPECT_EQ(kiln_f32_gemm_plan_init(kM, kN, kK, kK, flags ? kK : kN, kN, &plan, &options),
                  KILN_OK);
        return kiln_f32_gemm_planned(&plan, F(p[0]), F(p[1]), F(p[2]));
      });
    }
  }
  const auto pack = [](const float* b, void* to, size_t size) {
    return kiln_f32_gemm_pack(kN, kK, b, kN, to, size, nullptr);
  };
  buffers[1] = Made(
      "packed", false,
      [](size_t* size) { return kiln_f32_gemm_packed_size(kN, kK, nullptr, size); },
      [&](void* to, size_t size) { return pack(Zeros(), to, size); });
  ExpectOverlapsRefused({In("b", kK * kN), Target(buffers[1])}, [&](const Pointers& p) {
    return pack(F(p[0]), p[1], buffers[1].contents.size());
  });
  ExpectOverlapsRefused(buffers, [&](const Pointers& p) {
    const auto options = options_of(p);
    return kiln_f32_gemm_packed(kM, kN, kK, F(p[0]), kK, p[1], F(p[2]), kN, &options);
  });
}

// Three matrices at random in a small array, against a map of its elements.
TEST(Overlap, IsExactForStridedMatrices) {
  Random random(1);
  size_t interleaved = 0, refused = 0;
  for (size_t round = 0; round < ByEffort<size_t>(3000, 50'000, 500'000); round++) {
    const size_t m = 1 + random.Below(4), n = 1 + random.Below(3), k = 1 + random.Below(3);
    const size_t common = 4 + random.Below(8);
    std::vector<float> memory(128);
    struct Placed {
      size_t start, stride;
      std::set<size_t> elements;
    };
    const auto place = [&](size_t rows, size_t columns, bool is_transposed) {
      if (is_transposed) std::swap(rows, columns);
      Placed placed = {random.Below(48), random.Below(2) ? common : columns + random.Below(12), {}};
      for (size_t i = 0; i < rows * columns; i++) {
        placed.elements.insert(placed.start + i / columns * placed.stride + i % columns);
      }
      return placed;
    };
    kiln_f32_gemm_options options = {};
    options.flags = random.Below(2) * KILN_GEMM_TRANSPOSE_A;
    options.flags |= random.Below(2) * KILN_GEMM_TRANSPOSE_B;
    const Placed a = place(m, k, options.flags & KILN_GEMM_TRANSPOSE_A);
    const Placed b = place(k, n, options.flags & KILN_GEMM_TRANSPOSE_B), c = place(m, n, false);
    const bool overlaps = std::any_of(c.elements.begin(), c.elements.end(), [&](size_t at) {
      return a.elements.count(at) + b.elements.count(at) != 0;
    });
    const kiln_status expected = overlaps ? KILN_ERROR_OVERLAP : KILN_OK;
    ASSERT_EQ(kiln_f32_gemm(m, n, k, &memory[a.start], a.stride, &memory[b.start], b.stride,
                            &memory[c.start], c.stride, &options),
              expected)
        << round;
    kiln_f32_gemm_plan plan;
    ASSERT_EQ(kiln_f32_gemm_plan_init(m, n, k, a.stride, b.stride, c.stride, &plan, &options),
              KILN_OK);
    ASSERT_EQ(kiln_f32_gemm_planned(&plan, &memory[a.start], &memory[b.start], &memory[c.start]),
              expected)
        << round;
    refused += overlaps;
    interleaved += !overlaps && a.start < c.start && c.start < *a.elements.rbegin();
  }
  EXPECT_GT(std::min(interleaved, refused), 100U);
}

TEST(Overlap, EightBitProducts) {
  const auto bytes = [](void* pointer) { return static_cast<int8_t*>(pointer); };
  const auto options_of = [](const Pointers& p) {
    auto options = WithWorkspace<kiln_i8_gemm_options>(p[6]);
    options.bias = static_cast<int32_t*>(p[3]);
    options.a_zero_points = p[4];
    options.b_zero_points = p[5];
    return options;
  };
  std::vector<Buffer> buffers = {In("a", kM * kK / 4),
                                 In("b", kK * kN / 4),
                                 Out("c", kM * kN),
                                 In("bias", kN),
                                 In("a's zero points", kM / 4),
                                 In("b's zero points", kN / 4),
                                 Out("workspace", kScratch)};
  ExpectOverlapsRefused(buffers, [&](const Pointers& p) {
    const auto options = options_of(p);
    return kiln_s8_gemm(kM, kN, kK, bytes(p[0]), kK, bytes(p[1]), kN, static_cast<int32_t*>(p[2]),
                        kN, &options);
  });
  const auto pack = [](const void* b, void* to, size_t size) {
    return kiln_s8_gemm_pack(kN, kK, static_cast<const int8_t*>(b), kN, to, size, nullptr);
  };
  buffers[1] = Made(
      "packed", false, [](size_t* size) { return kiln_i8_gemm_packed_size(kN, kK, nullptr, size); },
      [&](void* to, size_t size) { return pack(Zeros(), to, size); });
  ExpectOverlapsRefused({In("b", kK * kN / 4), Target(buffers[1])}, [&](const Pointers& p) {
    return pack(p[0], p[1], buffers[1].contents.size());
  });
  ExpectOverlapsRefused(buffers, [&](const Pointers& p) {
    const auto options = options_of(p);
    return kiln_s8_gemm_packed(kM, kN, kK, bytes(p[0]), kK, p[1], static_cast<int32_t*>(p[2]), kN,
                               &options);
  });
}

TEST(Overlap, TheShapeOfATensorProduct) {
  size_t dims[8] = {3, 4, 2, 0, 8, 5, 6}, rank = 0;
  const kiln_tensor_gemm_shape shape = {3, dims, 1, 3, dims + 4, 1};
  EXPECT_EQ(kiln_tensor_gemm_output_shape(&shape, 3, dims + 5, &rank), KILN_ERROR_OVERLAP);
  ASSERT_EQ(kiln_tensor_gemm_output_shape(&shape, 3, dims, &rank), KILN_OK);
  EXPECT_EQ(std::vector<size_t>(dims, dims + rank), (std::vector<size_t>{3, 5, 6}));
}

TEST(Overlap, LinearLayers) {
  const auto pack = [](const void* weights, const float* scales, void* to, size_t size) {
    return kiln_linear_pack(KILN_STORAGE_S8, kN, kK, weights, 0, scales, to, size, nullptr);
  };
  const Buffer packed = Made(
      "packed", false,
      [](size_t* size) { return kiln_linear_packed_size(KILN_STORAGE_S8, kN, kK, nullptr, size); },
      [&](void* to, size_t size) { return pack(Zeros(), Zeros(), to, size); });
  ExpectOverlapsRefused(
      {In("weights", kN * kK / 4), In("scales", kN), Target(packed)},
      [&](const Pointers& p) { return pack(p[0], F(p[1]), p[2], packed.contents.size()); });
  ExpectOverlapsRefused(
      {In("x", kM * kK), packed, Out("y", kM * kN), In("bias", kN), Out("workspace", kScratch)},
      [](const Pointers& p) {
        auto options = WithWorkspace<kiln_linear_options>(p[4]);
        options.bias = F(p[3]);
        return kiln_f32_linear_packed(kM, kN, kK, F(p[0]), kK, p[1], F(p[2]), kN, &options);
      });
  ExpectOverlapsRefused({In("row", kK / 2), Out("y", kK)}, [](const Pointers& p) {
    return kiln_storage_to_f32(KILN_STORAGE_F16, kK, p[0], F(p[1]));
  });
}

TEST(Overlap, Attention) {
  constexpr size_t kRows = 3, kWidth = 8;
  const Buffer cache = Made(
      "cache", false,
      [](size_t* size) { return kiln_kv_cache_size(KILN_STORAGE_F16, kRows, 2, 4, nullptr, size); },
      [](void* to, size_t size) {
        return kiln_kv_cache_init(KILN_STORAGE_F16, kRows, 2, 4, to, size, nullptr);
      });
  ExpectOverlapsRefused(
      {Target(cache), In("k", kRows * kWidth), In("v", kRows * kWidth)}, [](const Pointers& p) {
        return kiln_kv_cache_write(p[0], 0, kRows, F(p[1]), kWidth, F(p[2]), kWidth);
      });
  ExpectOverlapsRefused(
      {cache, Out("k", kRows * kWidth), Out("v", kRows * kWidth)}, [](const Pointers& p) {
        return kiln_kv_cache_read(p[0], 0, kRows, F(p[1]), kWidth, F(p[2]), kWidth);
      });
  ExpectOverlapsRefused({In("q", kRows * kWidth), cache, Out("y", kRows * kWidth),
                         In("mask", kRows * kRows), Out("workspace", kScratch)},
                        [](const Pointers& p) {
                          auto options = WithWorkspace<kiln_attention_options>(p[4]);
                          options.mask = F(p[3]);
                          return kiln_f32_attention(kRows, kRows, 2, F(p[0]), kWidth, p[1], F(p[2]),
                                                    kWidth, &options);
                        });
  ExpectOverlapsRefused({In("x", kRows * kWidth), Out("y", kRows * kWidth), In("frequencies", 4)},
                        [](const Pointers& p) {
                          kiln_rope_options options = {};
                          options.frequencies = static_cast<double*>(p[2]);
                          return kiln_f32_rope(kRows, 2, 4, 7, F(p[0]), kWidth, F(p[1]), kWidth,
                                               &options);
                        },
                        {"x", "y"});
  float rows[3 * kWidth] = {};
  EXPECT_EQ(kiln_f32_rope(2, 2, 4, 7, rows, kWidth, rows, kWidth + 1, nullptr), KILN_ERROR_OVERLAP);
}

TEST(Overlap, Conv1d) {
  const kiln_conv1d_shape shape = {4, 6, 2, 3, 1, {}};
  const auto pack = [&](const float* weights, const float* bias, void* to, size_t size) {
    return kiln_f32_conv1d_pack(&shape, weights, bias, to, size, nullptr);
  };
  const Buffer packed = Made(
      "packed", false,
      [&](size_t* size) { return kiln_f32_conv1d_packed_size(&shape, nullptr, size); },
      [&](void* to, size_t size) { return pack(Zeros(), nullptr, to, size); });
  const Buffer history = Made(
      "history", true,
      [&](size_t* size) { return kiln_f32_conv1d_history_size(&shape, nullptr, size); },
      [&](void* to, size_t size) {
        return kiln_f32_conv1d_history_reset(&shape, to, size, nullptr);
      });
  ExpectOverlapsRefused({In("weights", 36), In("bias", 6), Target(packed)}, [&](const Pointers& p) {
    return pack(F(p[0]), F(p[1]), p[2], packed.contents.size());
  });
  ExpectOverlapsRefused({In("x", 20), packed, history, Out("y", 30), Out("workspace", kScratch)},
                        [](const Pointers& p) {
                          const auto options = WithWorkspace<kiln_conv_options>(p[4]);
                          return kiln_f32_conv1d(5, F(p[0]), 5, p[1], p[2], F(p[3]), 5, &options);
                        });
}

TEST(Overlap, Conv2dAndPooling) {
  const kiln_conv2d_shape shape = {4, 6, 2, {2, 2}, {}, {}, {}, {}, {}};
  const auto pack = [&](const float* weights, const float* bias, void* to, size_t size) {
    return kiln_f32_conv2d_pack(&shape, weights, bias, to, size, nullptr);
  };
  const Buffer packed = Made(
      "packed", false,
      [&](size_t* size) { return kiln_f32_conv2d_packed_size(&shape, nullptr, size); },
      [&](void* to, size_t size) { return pack(Zeros(), nullptr, to, size); });
  ExpectOverlapsRefused({In("weights", 48), In("bias", 6), Target(packed)}, [&](const Pointers& p) {
    return pack(F(p[0]), F(p[1]), p[2], packed.contents.size());
  });
  ExpectOverlapsRefused({In("x", 72), packed, Out("y", 48), Out("workspace", kScratch)},
                        [](const Pointers& p) {
                          const auto options = WithWorkspace<kiln_conv_options>(p[3]);
                          return kiln_f32_conv2d(2, 3, 3, F(p[0]), p[1], F(p[2]), &options);
                        });
  for (const auto pool : {kiln_f32_max_pool2d, kiln_f32_average_pool2d}) {
    ExpectOverlapsRefused({In("x", 72), Out("y", 32), Out("workspace", kScratch)},
                          [&](const Pointers& p) {
                            const kiln_pool2d_shape window = {4, {2, 2}, {}, {}, {}, {}};
                            const auto options = WithWorkspace<kiln_pool_options>(p[2]);
                            return pool(&window, 2, 3, 3, F(p[0]), F(p[1]), &options);
                          });
  }
}

TEST(Overlap, Conv2dAndPoolingOfBytes) {
  const kiln_conv2d_shape shape = {4, 6, 2, {2, 2}, {}, {}, {}, {}, {}};
  const float scale = 1;
  const auto bytes = [](void* pointer) { return static_cast<int8_t*>(pointer); };
  const auto pack = [&](const void* weights, const float* scales, void* to, size_t size) {
    const kiln_requantization quantization = {1, 1, scales, 1, 0, 0, 0, KILN_ROUND_FP32, {}};
    return kiln_qs8_conv2d_pack(&shape, static_cast<const int8_t*>(weights), nullptr, &quantization,
                                to, size, nullptr);
  };
  const Buffer packed = Made(
      "packed", false,
      [&](size_t* size) { return kiln_qs8_conv2d_packed_size(&shape, nullptr, size); },
      [&](void* to, size_t size) { return pack(Zeros(), &scale, to, size); });
  ExpectOverlapsRefused({In("weights", 12), Target(packed)}, [&](const Pointers& p) {
    return pack(p[0], &scale, p[1], packed.contents.size());
  });
  std::vector<float> both(packed.contents.size(), 1);
  EXPECT_EQ(pack(Zeros(), &both[9], both.data(), packed.contents.size()), KILN_ERROR_OVERLAP);
  ExpectOverlapsRefused({In("x", 18), packed, Out("y", 12), Out("workspace", kScratch)},
                        [&](const Pointers& p) {
                          const auto options = WithWorkspace<kiln_conv_options>(p[3]);
                          return kiln_qs8_conv2d(2, 3, 3, bytes(p[0]), p[1], bytes(p[2]), &options);
                        });
  ExpectOverlapsRefused({In("x", 18), Out("y", 8)}, [&](const Pointers& p) {
    const kiln_pool2d_shape window = {4, {2, 2}, {}, {}, {}, {}};
    return kiln_qs8_max_pool2d(&window, 2, 3, 3, bytes(p[0]), bytes(p[1]), nullptr);
  });
}

TEST(Overlap, Cells) {
  constexpr size_t kD = 6;
  const auto lstm = [](auto cell, auto real) {
    const size_t block = kD * sizeof(real) / 4;
    ExpectOverlapsRefused({In("gates", 4 * block), In("c_prev", block), In("peephole", 3 * block),
                           Out("c", block), Out("h", block)},
                          [&](const Pointers& p) {
                            const auto at = [&](size_t i) {
                              return static_cast<decltype(real)*>(p[i]);
                            };
                            return cell(kD, at(0), at(1), at(2), at(3), at(4), nullptr);
                          },
                          {"c_prev", "c"});
  };
  lstm(kiln_f32_lstm_cell, 0.0F);
  lstm(kiln_f64_lstm_cell, 0.0);
  // The reset reads only the first block.
  for (const auto& each :
       {std::pair{&kiln_f32_gru_cell, 3 * kD}, std::pair{&kiln_f32_gru_reset, kD}}) {
    ExpectOverlapsRefused(
        {In("x_gates", each.second), In("h_gates", each.second), In("h_prev", kD), Out("h", kD)},
        [&](const Pointers& p) {
          return each.first(kD, F(p[0]), F(p[1]), F(p[2]), F(p[3]), nullptr);
        },
        {"h_prev", "h"});
  }
}

TEST(Overlap, RecurrentLayers) {
  constexpr size_t kI = 2, kH = 4, kSteps = 3, kBatch = 4;
  const auto pack = [](const Pointers& p, void* to, size_t size) {
    const kiln_f32_rnn_weights weights = {F(p[0]), F(p[1]), F(p[2]), F(p[3]), F(p[4]), {}};
    return kiln_f32_lstm_layer_pack(kI, kH, &weights, to, size, nullptr);
  };
  Bytes zeros(1024);
  const Buffer layer = Made(
      "layer", false, [](size_t* size) { return kiln_f32_lstm_layer_size(kI, kH, nullptr, size); },
      [&](void* to, size_t size) { return pack(Pointers(5, zeros.data()), to, size); });
  ExpectOverlapsRefused({In("input", 4 * kH * kI), In("recurrent", 4 * kH * kH), In("bias", 4 * kH),
                         In("recurrent bias", 4 * kH), In("peephole", 3 * kH), Target(layer)},
                        [&](const Pointers& p) { return pack(p, p[5], layer.contents.size()); });
  ExpectOverlapsRefused(
      {layer, In("x", kSteps * kBatch * kI), Out("h", kBatch * kH), Out("c", kBatch * kH),
       Out("y", kSteps * kBatch * kH), Out("workspace", kScratch)},
      [](const Pointers& p) {
        const auto options = WithWorkspace<kiln_rnn_run_options>(p[5]);
        return kiln_f32_lstm_layer_run(p[0], kSteps, kBatch, F(p[1]), F(p[2]), F(p[3]), F(p[4]),
                                       &options);
      });
  float c[kBatch * kH] = {};
  ExpectOverlapsRefused({In("lengths", kBatch * sizeof(size_t) / 4), Out("h", kBatch * kH)},
                        [&](const Pointers& p) {
                          kiln_rnn_run_options options = {};
                          options.lengths = static_cast<size_t*>(p[0]);
                          return kiln_f32_lstm_layer_step(layer.contents.data(), kBatch, Zeros(),
                                                          F(p[1]), c, &options);
                        });
}

}  // namespace
}  // namespace kiln
