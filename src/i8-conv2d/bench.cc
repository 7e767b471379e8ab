#include "bench/images.h"

namespace kiln::bench {
namespace {

void TimeLayer(benchmark::State& state, const kiln_kernel* kernel, const Layer& layer) {
  const kiln_conv2d_shape shape = layer.Shape();
  std::vector<char> workspace(1 << 20);
  const kiln_conv_options options = {
      0, KILN_ACT_RELU, 0, 0, nullptr, workspace.data(), workspace.size(), kernel, 0, {}};
  const float scale = 1e-3f;
  const kiln_requantization quantization = {1, 1, &scale, 1, 3, -5, 0, KILN_ROUND_FP32, {}};
  Random random(1);
  const auto weights = random.Vector<int8_t>(layer.Weights(), -127, 127);
  const auto x = random.Vector<int8_t>(layer.InSize(), -128, 127);
  std::vector<int8_t> y(layer.OutPixels() * layer.outputs);
  size_t size = 0;
  kiln_status status = kiln_qs8_conv2d_packed_size(&shape, &options, &size);
  std::vector<char> packed(size);
  status |= kiln_qs8_conv2d_pack(&shape, weights.data(), nullptr, &quantization, packed.data(),
                                 size, &options);
  while (state.KeepRunning()) {
    status |=
        kiln_qs8_conv2d(1, layer.side, layer.side, x.data(), packed.data(), y.data(), &options);
  }
  if (status != KILN_OK) state.SkipWithError("the convolution failed");
  ReportMultiplyAdds(state, weights.size() * layer.OutPixels());
}

void RegisterLayers() {
  for (const Layer& layer : kLayers) RegisterLayer("i8-conv2d", layer, TimeLayer);
}

const bool registered = AtStart(RegisterLayers);

}  // namespace
}  // namespace kiln::bench
