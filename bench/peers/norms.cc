// Races the norms against plain C, and LayerNorm also against oneDNN.

#include "bench/peers/buffers.h"
#include "bench/peers/onednn.h"
#include "bench/peers/plain_norms.h"
#include "bench/peers/score.h"

namespace kiln::bench {
namespace {

constexpr float kEpsilon = 1e-5f;

std::function<void()> DnnlLayerNorm(int64_t rows, int64_t n, float* x, float* weight, float* bias,
                                    float* y) {
  using Memory = dnnl::memory;
  const Memory::desc matrix({rows, n}, Memory::data_type::f32, Memory::format_tag::ab);
  const Memory::desc row({n}, Memory::data_type::f32, Memory::format_tag::a);
  const dnnl::layer_normalization_forward::primitive_desc job(
      DnnlEngine(), dnnl::prop_kind::forward_inference, matrix, matrix, kEpsilon,
      dnnl::normalization_flags::use_scale | dnnl::normalization_flags::use_shift);
  return DnnlRun(job, {{DNNL_ARG_SRC, Memory(matrix, DnnlEngine(), x)},
                       {DNNL_ARG_SCALE, Memory(row, DnnlEngine(), weight)},
                       {DNNL_ARG_SHIFT, Memory(row, DnnlEngine(), bias)},
                       {DNNL_ARG_DST, Memory(matrix, DnnlEngine(), y)}});
}

// The true results, before the weight and the bias.
std::vector<double> Normalized(size_t rows, size_t n, const float* x, bool is_centred) {
  std::vector<double> results;
  for (const float* row = x; row != x + rows * n; row += n) {
    double mean = 0, variance = 0;
    for (size_t i = 0; is_centred && i < n; i++) mean += row[i] / static_cast<double>(n);
    for (size_t i = 0; i < n; i++) variance += std::pow(row[i] - mean, 2) / static_cast<double>(n);
    for (size_t i = 0; i < n; i++) {
      results.push_back((row[i] - mean) / std::sqrt(variance + kEpsilon));
    }
  }
  return results;
}

void RaceNorms(size_t rows, size_t n, double target) {
  const size_t count = rows * n;
  const Buffer<float> y(count, 0), x(count, 1, -6, 10), weight(n, 2, 0.5, 1.5), bias(n, 3, -1, 1);
  const auto each_row = [&](auto function, auto... operands) {
    return [=, from = &x[0], to = &y[0]] {
      for (size_t at = 0; at < count; at += n) {
        function(n, from + at, operands..., kEpsilon, to + at);
      }
    };
  };
  const std::string shape =
      ", n=" + std::to_string(n) + (rows == 1 ? "" : ", " + std::to_string(rows) + " rows");

  const std::vector<double> scaled = Normalized(rows, n, x, false);
  const auto is_rms =
      Near<float>(count, y, 2e-5, [&](size_t i) { return scaled[i] * weight[i % n]; });
  Score({"Norms", "RMSNorm" + shape, target},
        {{{"Kiln", each_row(kiln_f32_rmsnorm, &weight[0])}, is_rms},
         {{"plain C", each_row(IsCapped() ? plain_rmsnorm_avx2 : plain_rmsnorm, &weight[0])},
          is_rms}});

  const std::vector<double> centred = Normalized(rows, n, x, true);
  const auto is_layer = Near<float>(
      count, y, 2e-5, [&](size_t i) { return centred[i] * weight[i % n] + bias[i % n]; });
  const auto onednn =
      DnnlLayerNorm(static_cast<int64_t>(rows), static_cast<int64_t>(n), x, weight, bias, y);
  Score({"Norms", "LayerNorm" + shape, target},
        {{{"Kiln", each_row(kiln_f32_layernorm, &weight[0], &bias[0])}, is_layer},
         {{"plain C",
           each_row(IsCapped() ? plain_layernorm_avx2 : plain_layernorm, &weight[0], &bias[0])},
          is_layer},
         {{"oneDNN", onednn}, is_layer}});
}

}  // namespace
}  // namespace kiln::bench

// NOLINTNEXTLINE(bugprone-exception-escape): a peer that cannot be set up should end the race.
int main(int argc, char** argv) {
  using namespace kiln::bench;
  ReadArguments(argc, argv);
  StartDnnl();
  for (const size_t n : {768, 4096}) RaceNorms(1, n, 1.2);
  // oneDNN takes all the rows in one call, which spreads its overhead.
  for (const size_t n : {768, 4096}) RaceNorms(16, n, 0);
  return Finish();
}
