#include "bench/images.h"

namespace kiln::bench {
namespace {

void TimeLayer(benchmark::State& state, const kiln_kernel* kernel, const Layer& layer) {
  const kiln_conv2d_shape shape = layer.Shape();
  std::vector<char> workspace(2 << 20);
  const kiln_conv_options options = {layer.flags,      KILN_ACT_RELU,    0,      0, nullptr,
                                     workspace.data(), workspace.size(), kernel, 0, {}};
  Random random(1);
  const auto weights = random.Vector<float>(layer.Weights(), -1, 1);
  const auto x = random.Vector<float>(layer.InSize(), -1, 1);
  std::vector<float> y(layer.OutPixels() * layer.outputs);
  size_t size = 0;
  kiln_status status = kiln_f32_conv2d_packed_size(&shape, &options, &size);
  std::vector<char> packed(size);
  status |= kiln_f32_conv2d_pack(&shape, weights.data(), nullptr, packed.data(), size, &options);
  while (state.KeepRunning()) {
    status |=
        kiln_f32_conv2d(1, layer.side, layer.side, x.data(), packed.data(), y.data(), &options);
  }
  if (status != KILN_OK) state.SkipWithError("the convolution failed");
  ReportMultiplyAdds(state, weights.size() * layer.OutPixels());
}

void RegisterLayers() {
  for (const Layer& layer : kLayers) RegisterLayer("f32-conv2d", layer, TimeLayer);
  RegisterLayer("f32-conv2d", {"winograd", 28, 128, 128, 1, 3, 1, KILN_FAST}, TimeLayer);
}

const bool registered = AtStart(RegisterLayers);

}  // namespace
}  // namespace kiln::bench
