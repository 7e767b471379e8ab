// The race's jobs for layers: real models' shapes, and calls so short that their checks show.
#include "job.h"

namespace kiln::bench {
namespace {

std::string Sizes(std::initializer_list<size_t> sizes) {
  std::string text;
  for (const size_t size : sizes) text += (text.empty() ? "" : "x") + to_string(size);
  return text;
}

// Memory of the size that `query` gives.
template <typename Query, typename... Arguments>
std::pair<void*, size_t> Sized(Job& job, Query query, Arguments... arguments) {
  size_t size = 0;
  Require(query(arguments..., &size));
  return {job.Scratch<uint8_t>(size), size};
}

void RacePlan(size_t n) {
  Job job("f32-gemm-plan", Sizes({n, n, n}), "f32-gemm");
  float* c = job.Output<float>(n * n);
  const float *a = job.Input<float>(n * n, -1, 1), *b = job.Input<float>(n * n, -1, 1);
  job.Compare([&](Side side) -> Run {
    auto* plan = job.Scratch<kiln_f32_gemm_plan>(1);
    Require(API(f32_gemm_plan_init)(n, n, n, n, n, n, plan, nullptr));
    return [=, call = API(f32_gemm_planned)] { Require(call(plan, a, b, c)); };
  });
}

void RaceLinear(const char* op, kiln_storage type, size_t m, size_t n, size_t k) {
  Job job(op, Sizes({m, n, k}));
  size_t row_bytes = 0;
  if (kiln_storage_row_bytes(type, k, &row_bytes) != KILN_OK || !job.IsWanted()) return;
  // As the upper byte of any float, these make it small and normal.
  const uint8_t* weights = job.Input<uint8_t>(n * row_bytes, 0x28, 0x3C);
  const float *x = job.Input<float>(m * k, -1, 1), *bias = job.Input<float>(n, -1, 1);
  const float* scales = type == KILN_STORAGE_S8 ? job.Input<float>(n, 0.1, 1) : nullptr;
  float* y = job.Output<float>(m * n);
  kiln_linear_options shared = {};
  shared.bias = bias;
  shared.workspace = job.Scratch<uint8_t>(shared.workspace_size = 1 << 20);
  job.Compare([&](Side side) -> Run {
    const auto [packed, size] = Sized(job, API(linear_packed_size), type, n, k, nullptr);
    Require(API(linear_pack)(type, n, k, weights, 0, scales, packed, size, nullptr));
    kiln_linear_options options = shared;
    // What S8 did in 0.2.0 has this flag since.
    if (type == KILN_STORAGE_S8 && API(version_number)() >= 3000) options.flags = KILN_FAST;
    return [=, packed = packed, call = API(f32_linear_packed)] {
      Require(call(m, n, k, x, k, packed, y, n, &options));
    };
  });
}

void RaceAttention(size_t queries, size_t keys, size_t heads, size_t kv_heads, size_t size) {
  const std::string shape = Sizes({queries, keys, heads, kv_heads, size});
  Job job("f32-attention", shape, "linear-f16"), write("kv-cache-write", shape, "linear-f16"),
      rope("f32-rope", shape, "linear-f16");
  const size_t width = heads * size, kv_width = kv_heads * size;
  const float *q = job.Input<float>(queries * width, -1, 1),
              *kv = job.Input<float>(keys * kv_width, -1, 1);
  float *y = job.Output<float>(queries * width), *turned = rope.Output<float>(queries * width);
  kiln_attention_options options = {};
  options.flags = KILN_ATTENTION_CAUSAL;
  options.workspace = job.Scratch<uint8_t>(options.workspace_size = 1 << 20);
  const auto filled = [&](Job& owner, Side side) {
    const auto [cache, bytes] =
        Sized(owner, API(kv_cache_size), KILN_STORAGE_F16, keys, kv_heads, size, nullptr);
    Require(API(kv_cache_init)(KILN_STORAGE_F16, keys, kv_heads, size, cache, bytes, nullptr));
    Require(API(kv_cache_write)(cache, 0, keys, kv, kv_width, kv, kv_width));
    return cache;
  };
  job.Compare([&](Side side) -> Run {
    return [&, cache = filled(job, side), call = API(f32_attention)] {
      Require(call(queries, keys, heads, q, width, cache, y, width, &options));
    };
  });
  write.Compare([&](Side side) -> Run {
    return [&, cache = filled(write, side), call = API(kv_cache_write)] {
      Require(call(cache, 0, queries, kv, kv_width, kv, kv_width));
    };
  });
  rope.Compare([&](Side side) -> Run {
    return [&, call = API(f32_rope)] {
      Require(call(queries, heads, size, keys, q, width, turned, width, nullptr));
    };
  });
}

void RaceConv1d(size_t channels, size_t groups, size_t taps, size_t samples) {
  Job job("f32-conv1d", Sizes({channels, groups, taps, samples}));
  const kiln_conv1d_shape shape = {channels, channels, groups, taps, 4, {}};
  const float* weights = job.Input<float>(channels * channels / groups * taps, -1, 1);
  const float* x = job.Input<float>(channels * samples, -1, 1);
  float* y = job.Output<float>(channels * samples);
  job.Compare([&](Side side) -> Run {
    const auto [packed, size] = Sized(job, API(f32_conv1d_packed_size), &shape, nullptr);
    const auto [history, bytes] = Sized(job, API(f32_conv1d_history_size), &shape, nullptr);
    Require(API(f32_conv1d_pack)(&shape, weights, weights, packed, size, nullptr));
    Require(API(f32_conv1d_history_reset)(&shape, history, bytes, nullptr));
    return [=, packed = packed, history = history, call = API(f32_conv1d)] {
      Require(call(samples, x, samples, packed, history, y, samples, nullptr));
    };
  });
}

void RaceConv2d(size_t length, size_t in, size_t out, size_t groups, size_t taps,
                uint32_t flags = 0) {
  Job job("f32-conv2d", Sizes({length, in, out, groups, taps}) + (flags != 0 ? ", fast" : ""));
  const size_t pad = taps / 2;
  const kiln_conv2d_shape shape = {in, out, groups, {taps, taps}, {}, {}, {pad, pad, pad, pad},
                                   {}, {}};
  const float* weights = job.Input<float>(out * in / groups * taps * taps, -1, 1);
  const float* x = job.Input<float>(length * length * in, -1, 1);
  float* y = job.Output<float>(length * length * out);
  kiln_conv_options options = {};
  options.flags = flags;
  options.activation = KILN_ACT_RELU;
  options.workspace = job.Scratch<uint8_t>(options.workspace_size = 2 << 20);
  job.Compare([&](Side side) -> Run {
    const auto [packed, size] = Sized(job, API(f32_conv2d_packed_size), &shape, &options);
    Require(API(f32_conv2d_pack)(&shape, weights, weights, packed, size, &options));
    return [=, packed = packed, call = API(f32_conv2d)] {
      Require(call(1, length, length, x, packed, y, &options));
    };
  });
}

// With no taps, the global mean.
void RacePool(bool averages, size_t length, size_t channels, size_t taps, size_t stride) {
  Job job(averages ? "average-pool" : "max-pool", Sizes({length, channels, taps, stride}),
          "f32-pool2d");
  float *x = job.Input<float>(length * length * channels, -9, 9),
        *y = job.Output<float>(length * length * channels);
  // Sums of whole numbers are exact in any order.
  for (size_t i = 0; i < length * length * channels; i++) x[i] = std::round(x[i]);
  const kiln_pool2d_shape shape = {channels, {taps, taps}, {stride, stride}, {}, {}, {}};
  job.Compare([&](Side side) -> Run {
    if (taps == 0) {
      return [=, call = API(f32_global_average_pool2d)] {
        Require(call(1, length, length, channels, x, y, nullptr));
      };
    }
    return [=, call = averages ? API(f32_average_pool2d) : API(f32_max_pool2d)] {
      Require(call(&shape, 1, length, length, x, y, nullptr));
    };
  });
}

}  // namespace

void RaceLayers() {
  for (const size_t length : {4, 8, 16}) RacePlan(length);
  for (kiln_storage type = 0; type <= KILN_STORAGE_S8; type++) {
    kiln_linear_options options = {};
    for (size_t i = 0, size = 0; (options.kernel = kiln_kernel_at(i)) != nullptr; i++) {
      if (kiln_linear_packed_size(type, 0, 0, &options, &size) != KILN_OK) continue;
      RaceLinear(options.kernel->op, type, 1, 16, 32);
      for (const size_t m : {1, 4, 32}) RaceLinear(options.kernel->op, type, m, 384, 768);
      break;
    }
  }
  RaceAttention(1, 4, 1, 1, 16);
  RaceAttention(1, 512, 9, 3, 64);
  RaceAttention(1, 1024, 32, 8, 128);
  RaceAttention(32, 256, 9, 3, 64);
  RaceConv1d(3, 1, 3, 1);
  RaceConv1d(16, 1, 3, 8);
  RaceConv1d(16, 1, 3, 64);
  RaceConv1d(128, 1, 3, 64);
  RaceConv1d(256, 256, 4, 64);
  RaceConv2d(1, 8, 8, 1, 1);
  RaceConv2d(14, 64, 64, 1, 3);
  RaceConv2d(14, 64, 64, 1, 3, KILN_FAST);
  RaceConv2d(14, 192, 64, 1, 1);
  RaceConv2d(28, 144, 144, 144, 3);
  RacePool(false, 56, 64, 3, 2);
  RacePool(true, 2, 8, 2, 2);
  RacePool(true, 56, 128, 2, 2);
  RacePool(true, 28, 64, 3, 1);
  RacePool(true, 7, 512, 0, 0);
  RacePool(true, 14, 480, 0, 0);
  RacePool(true, 56, 96, 0, 0);
}

}  // namespace kiln::bench
