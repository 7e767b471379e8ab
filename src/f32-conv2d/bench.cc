#include "bench/suite.h"
#include "test/harness/kernels.h"
#include "test/harness/random.h"

namespace kiln::bench {
namespace {

struct Layer {
  const char* label;
  size_t side, inputs, outputs, groups, kernel, stride;
  uint32_t flags;
};

void TimeLayer(benchmark::State& state, const kiln_kernel* kernel, const Layer& layer) {
  const size_t k = layer.kernel, pad = k / 2, side = (layer.side - 1) / layer.stride + 1;
  const kiln_conv2d_shape shape = {layer.inputs,
                                   layer.outputs,
                                   layer.groups,
                                   {k, k},
                                   {layer.stride, layer.stride},
                                   {},
                                   {pad, pad, pad, pad},
                                   {}};
  std::vector<char> workspace(2 << 20);
  const kiln_conv_options options = {layer.flags,      KILN_ACT_RELU,    0,      0, nullptr,
                                     workspace.data(), workspace.size(), kernel, {}};
  Random random(1);
  const auto weights =
      random.Vector<float>(layer.outputs * layer.inputs / layer.groups * k * k, -1, 1);
  const auto x = random.Vector<float>(layer.side * layer.side * layer.inputs, -1, 1);
  std::vector<float> y(side * side * layer.outputs);
  size_t size = 0;
  kiln_status status = kiln_f32_conv2d_packed_size(&shape, &options, &size);
  std::vector<char> packed(size);
  status |= kiln_f32_conv2d_pack(&shape, weights.data(), nullptr, packed.data(), size, &options);
  while (state.KeepRunning()) {
    status |=
        kiln_f32_conv2d(1, layer.side, layer.side, x.data(), packed.data(), y.data(), &options);
  }
  if (status != KILN_OK) state.SkipWithError("the convolution failed");
  ReportMultiplyAdds(state, weights.size() * side * side);
}

void RegisterLayers() {
  const Layer layers[] = {{"first", 224, 3, 32, 1, 3, 2, 0},
                          {"pointwise", 14, 96, 576, 1, 1, 1, 0},
                          {"depthwise", 56, 144, 144, 144, 3, 1, 0},
                          {"dense", 28, 128, 128, 1, 3, 1, 0},
                          {"winograd", 28, 128, 128, 1, 3, 1, KILN_FAST}};
  for (const Layer& layer : layers) {
    for (const kiln_kernel* kernel : RunnableKernels("f32-conv2d")) {
      const std::string name = "f32-conv2d/" + VariantOf(*kernel) + "/" + layer.label;
      benchmark::RegisterBenchmark(name.c_str(), TimeLayer, kernel, layer);
    }
  }
}

const bool registered = AtStart(RegisterLayers);

}  // namespace
}  // namespace kiln::bench
