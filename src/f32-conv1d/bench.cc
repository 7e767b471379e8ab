#include "bench/suite.h"
#include "test/harness/kernels.h"
#include "test/harness/random.h"

namespace kiln::bench {
namespace {

void TimeLayer(benchmark::State& state, const kiln_kernel* kernel, const kiln_conv1d_shape& shape,
               size_t samples) {
  Random random(1);
  kiln_conv_options options = {};
  options.kernel = kernel;
  const size_t count = shape.out_channels * shape.in_channels / shape.groups * shape.kernel;
  const auto weights = random.Vector<float>(count, -1, 1);
  const auto bias = random.Vector<float>(shape.out_channels, -1, 1);
  const auto x = random.Vector<float>(shape.in_channels * samples, -1, 1);
  std::vector<float> y(shape.out_channels * samples);
  size_t size = 0;
  kiln_status status = kiln_f32_conv1d_packed_size(&shape, &options, &size);
  std::vector<char> packed(size);
  status |=
      kiln_f32_conv1d_pack(&shape, weights.data(), bias.data(), packed.data(), size, &options);
  status |= kiln_f32_conv1d_history_size(&shape, &options, &size);
  std::vector<char> history(size);
  status |= kiln_f32_conv1d_history_reset(&shape, history.data(), size, &options);
  while (state.KeepRunning()) {
    status |= kiln_f32_conv1d(samples, x.data(), samples, packed.data(), history.data(), y.data(),
                              samples, &options);
  }
  if (status != KILN_OK) state.SkipWithError("the convolution failed");
  ReportMultiplyAdds(state, count * samples);
}

void RegisterLayers() {
  const std::pair<const char*, kiln_conv1d_shape> layers[] = {
      {"fir_1024", {1, 1, 1, 1024, 1, {}}},
      {"dense_3", {3, 3, 1, 3, 2, {}}},
      {"dense_16", {16, 16, 1, 3, 512, {}}},
      {"dense_512", {512, 512, 1, 3, 1, {}}},
      {"depthwise_512", {512, 512, 512, 4, 1, {}}}};
  for (const auto& [label, shape] : layers) {
    for (const kiln_kernel* kernel : RunnableKernels("f32-conv1d")) {
      for (const size_t samples : {1, 8, 64}) {
        const std::string name =
            "f32-conv1d/" + VariantOf(*kernel) + "/" + label + "/" + std::to_string(samples);
        benchmark::RegisterBenchmark(name.c_str(), TimeLayer, kernel, shape, samples);
      }
    }
  }
}

const bool registered = AtStart(RegisterLayers);

}  // namespace
}  // namespace kiln::bench
