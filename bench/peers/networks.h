// ResNet-18 and MobileNetV2 at 224x224 as lists of steps, with batch norm folded in, and Kiln
// running such a list.
#ifndef KILN_BENCH_PEERS_NETWORKS_H_
#define KILN_BENCH_PEERS_NETWORKS_H_

#include <deque>
#include <memory>

#include "bench/peers/buffers.h"
#include "bench/peers/score.h"

namespace kiln::bench {

// Tensor 0 is the image, and step i makes tensor i + 1. All are square.
struct Step {
  enum Kind { kConvolution, kMaxPool, kGlobalPool } kind;
  size_t from;
  size_t side, inputs, outputs, kernel, stride, groups;
  float most;       // The activation: 0 for none, infinity for ReLU, or 6.
  size_t residual;  // Unless it is 0, a tensor that is added, and is not read afterward.
  std::vector<float> weights, bias;

  size_t OutSide() const { return kind == kGlobalPool ? 1 : (side - 1) / stride + 1; }
  size_t InSize() const { return side * side * inputs; }
  size_t OutSize() const { return OutSide() * OutSide() * outputs; }
};

struct Network {
  std::string name;
  std::vector<Step> steps;

  size_t Last() const { return steps.size(); }
  size_t Channels(size_t tensor) const { return tensor == 0 ? 3 : steps[tensor - 1].outputs; }
  size_t Side(size_t tensor) const { return tensor == 0 ? 224 : steps[tensor - 1].OutSide(); }

  // Its seeded weights keep the activations near 1.
  void Convolve(size_t from, size_t outputs, size_t kernel, size_t stride, float most,
                size_t groups = 1, size_t residual = 0) {
    Step step = {
        Step::kConvolution, from, Side(from), Channels(from), outputs, kernel, stride, groups, most,
        residual,           {},   {}};
    const size_t terms = step.inputs / groups * kernel * kernel;
    const double reach = std::sqrt(3.0 / static_cast<double>(terms));
    Random random(Last());
    step.weights = random.Vector<float>(outputs * terms, -reach, reach);
    step.bias = random.Vector<float>(outputs, -0.5, 0.5);
    steps.push_back(std::move(step));
  }

  void Pool(Step::Kind kind) {
    steps.push_back(
        {kind, Last(), Side(Last()), Channels(Last()), Channels(Last()), 3, 2, 1, 0, 0, {}, {}});
  }

  void Classify() {
    Pool(Step::kGlobalPool);
    Convolve(Last(), 1000, 1, 1, 0);
  }
};

inline Network ResNet18() {
  Network net = {"ResNet-18", {}};
  net.Convolve(0, 64, 7, 2, INFINITY);
  net.Pool(Step::kMaxPool);
  for (size_t block = 0; block < 8; block++) {
    const size_t input = net.Last(), channels = size_t{64} << block / 2;
    const size_t stride = channels / net.Channels(input);
    net.Convolve(input, channels, 3, stride, INFINITY);
    const size_t middle = net.Last();
    if (stride != 1) net.Convolve(input, channels, 1, stride, 0);
    net.Convolve(middle, channels, 3, 1, INFINITY, 1, stride != 1 ? net.Last() : input);
  }
  net.Classify();
  return net;
}

inline Network MobileNetV2() {
  Network net = {"MobileNetV2", {}};
  net.Convolve(0, 32, 3, 2, 6);
  // Expansion, channels, blocks, and the first block's stride.
  const size_t stages[][4] = {{1, 16, 1, 1}, {6, 24, 2, 2},  {6, 32, 3, 2}, {6, 64, 4, 2},
                              {6, 96, 3, 1}, {6, 160, 3, 2}, {6, 320, 1, 1}};
  for (const auto& [expansion, channels, blocks, stride] : stages) {
    for (size_t block = 0; block < blocks; block++) {
      const size_t input = net.Last(), wide = expansion * net.Channels(input);
      if (expansion != 1) net.Convolve(input, wide, 1, 1, 6);
      net.Convolve(net.Last(), wide, 3, block == 0 ? stride : 1, 6, wide);
      net.Convolve(net.Last(), channels, 1, 1, 0, 1, block == 0 ? 0 : input);
    }
  }
  net.Convolve(net.Last(), 1280, 1, 1, 6);
  net.Classify();
  return net;
}

// One step on Kiln, in a workspace that all share.
inline std::function<void()> KilnStep(const Step& step, uint32_t flags, const float* x, float* y) {
  static std::vector<char> workspace(2 << 20);
  const size_t side = step.side, channels = step.inputs, pad = step.kernel / 2;
  if (step.kind == Step::kGlobalPool) {
    return [=] { Require(kiln_f32_global_average_pool2d(1, side, side, channels, x, y, nullptr)); };
  }
  if (step.kind == Step::kMaxPool) {
    const kiln_pool2d_shape shape = {
        channels, {step.kernel, step.kernel}, {step.stride, step.stride},
        {},       {pad, pad, pad, pad},       {}};
    return [=] { Require(kiln_f32_max_pool2d(&shape, 1, side, side, x, y, nullptr)); };
  }
  const kiln_conv2d_shape shape = {channels,
                                   step.outputs,
                                   step.groups,
                                   {step.kernel, step.kernel},
                                   {step.stride, step.stride},
                                   {},
                                   {pad, pad, pad, pad},
                                   {},
                                   {}};
  kiln_conv_options options = {};
  options.flags = flags | (step.residual != 0 ? KILN_GEMM_ACCUMULATE : 0);
  options.activation = step.most != 0 ? KILN_ACT_CLAMP : KILN_ACT_DEFAULT;
  options.max = step.most;
  options.workspace = workspace.data();
  options.workspace_size = workspace.size();
  size_t size = 0;
  Require(kiln_f32_conv2d_packed_size(&shape, &options, &size));
  const auto packed = std::make_shared<std::vector<char>>(size);
  Require(kiln_f32_conv2d_pack(&shape, step.weights.data(), step.bias.data(), packed->data(), size,
                               &options));
  return [=] { Require(kiln_f32_conv2d(1, side, side, x, packed->data(), y, &options)); };
}

// A whole network in four buffers. A residual is added in place.
class KilnNetwork {
 public:
  KilnNetwork(const Network& net, uint32_t flags, float* image) : tensors_({image}) {
    for (size_t slot = 1; slot <= 4; slot++) buffers_.emplace_back(112 * 112 * 96, slot);
    for (const Step& step : net.steps) {
      const auto is_free = [&](const float* buffer) {
        return std::none_of(&step, &net.steps.back() + 1, [&](const Step& later) {
          return HasTensor(buffer, later.from) || HasTensor(buffer, later.residual);
        });
      };
      float* y = step.residual != 0 ? tensors_[step.residual]
                                    : *std::find_if(buffers_.begin(), buffers_.end(), is_free);
      steps_.push_back(KilnStep(step, flags, tensors_[step.from], y));
      tensors_.push_back(y);
    }
  }

  void Run() const {
    for (const auto& step : steps_) step();
  }

  const float* Logits() const { return tensors_.back(); }

 private:
  bool HasTensor(const float* buffer, size_t tensor) const {
    return tensor < tensors_.size() && tensors_[tensor] == buffer;
  }

  std::deque<Buffer<float>> buffers_;
  std::vector<float*> tensors_;
  std::vector<std::function<void()>> steps_;
};

}  // namespace kiln::bench

#endif  // KILN_BENCH_PEERS_NETWORKS_H_
