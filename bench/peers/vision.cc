// ResNet-18 and MobileNetV2 against onnxruntime, and each of their layers against oneDNN and
// XNNPACK.
// --models names the folder that the scoreboard wrote. Without it, all weights are seeded.

#include <fstream>
#include <set>

#include "bench/peers/networks.h"
#include "bench/peers/onednn.h"
#include "bench/peers/onnxruntime.h"
#include "bench/peers/xnn.h"

namespace kiln::bench {
namespace {

using std::to_string;

// [outer, channels, pixels] to [outer, pixels, channels].
std::vector<float> ChannelsLast(const std::vector<float>& from, size_t channels, size_t pixels) {
  std::vector<float> to(from.size());
  for (size_t i = 0; i < from.size(); i++) {
    const size_t within = i % (channels * pixels);
    to[i - within + within % pixels * channels + within / pixels] = from[i];
  }
  return to;
}

// ---- Whole networks

// Its shapes are fixed, so that onnxruntime can choose its blocked layout and fuse the steps.
std::string OnnxGraph(const Network& net) {
  using namespace proto;
  std::string graph = Bytes(2, net.name) + Bytes(11, ValueInfo<float>("t0", {1, 3, 224, 224}));
  std::string latest;
  const auto node = [&](const char* op, const std::vector<std::string>& inputs,
                        const std::string& attributes = "") {
    std::string fields;
    for (const std::string& input : inputs) fields += Bytes(1, input);
    latest = "v" + to_string(graph.size());
    graph += Bytes(1, fields + Bytes(2, latest) + Bytes(4, op) + attributes);
  };
  const auto constant = [&](const std::vector<float>& values, const std::vector<size_t>& sizes) {
    std::string name = "c" + to_string(graph.size());
    graph += Bytes(5, Tensor(name, values.data(), sizes));
    return name;
  };
  std::vector<std::string> tensors = {"t0"};
  for (const Step& step : net.steps) {
    const size_t k = step.kernel, pad = k / 2;
    const std::string window = Attribute("kernel_shape", {k, k}) +
                               Attribute("strides", {step.stride, step.stride}) +
                               Attribute("pads", {pad, pad, pad, pad});
    if (step.kind == Step::kMaxPool) {
      node("MaxPool", {tensors[step.from]}, window);
    } else if (step.kind == Step::kGlobalPool) {
      node("GlobalAveragePool", {tensors[step.from]});
      node("Flatten", {latest});
    } else if (step.side == 1) {
      node("Gemm",
           {tensors[step.from], constant(step.weights, {step.outputs, step.inputs}),
            constant(step.bias, {step.outputs})},
           Attribute("transB", 1));
    } else {
      node("Conv",
           {tensors[step.from],
            constant(step.weights, {step.outputs, step.inputs / step.groups, k, k}),
            constant(step.bias, {step.outputs})},
           window + Attribute("group", step.groups));
    }
    if (step.residual != 0) node("Add", {latest, tensors[step.residual]});
    if (std::isinf(step.most)) {
      node("Relu", {latest});
    } else if (step.most != 0) {
      node("Clip", {latest, constant({0}, {}), constant({step.most}, {})});
    }
    tensors.push_back(latest);
  }
  graph += Bytes(1, Bytes(1, latest) + Bytes(2, "logits") + Bytes(4, "Identity"));
  return Model(graph + Bytes(12, ValueInfo<float>("logits")));
}

void RaceNetwork(const Network& net, uint32_t flags, double target) {
  const Job job = {"Whole networks", net.name + (flags != 0 ? ", KILN_FAST" : ""), target};
  if (!job.IsWanted() || !OnnxruntimeRaces()) return;
  std::vector<float> planes = Random(1).Vector<float>(3 * 224 * 224, -2, 2), logits(1000);
  std::vector<float> image = ChannelsLast(planes, 3, 224 * 224);
  OnnxModel peer(OnnxGraph(net));
  peer.Bind("t0", true, planes.data(), {1, 3, 224, 224});
  peer.Bind("logits", false, logits.data(), {1, 1000});
  peer.Run();
  const KilnNetwork own(net, flags, image.data());
  const auto is_right = [&] {
    const auto is_near = [&](float a, float b) {
      return std::abs(a - b) <= (flags != 0 ? 1e-3 : 1e-4);
    };
    return std::equal(logits.begin(), logits.end(), own.Logits(), is_near);
  };
  Score(job, {{{"Kiln", [&] { own.Run(); }}, is_right}, {{"onnxruntime", [&] { peer.Run(); }}}},
        10);
}

void ReadWeights(Network& net) {
  std::ifstream file(settings.models + "/resnet18.f32", std::ios::binary);
  for (Step& step : net.steps) {
    for (std::vector<float>* values : {&step.weights, &step.bias}) {
      file.read(reinterpret_cast<char*>(values->data()),
                static_cast<std::streamsize>(values->size() * sizeof(float)));
    }
  }
  Require(file.good() && file.peek() == EOF, "reading resnet18.f32 of --models");
}

// ---- Layers

// With `is_blocked`, in the layout that oneDNN prefers. Checks then convert its output to y.
Entrant DnnlLayer(const Step& step, bool is_blocked, float* x, float* y,
                  const std::function<bool()>& is_right) {
  using Memory = dnnl::memory;
  using Tag = Memory::format_tag;
  const auto described = [](const std::vector<size_t>& sizes, Tag tag) {
    return Memory::desc({sizes.begin(), sizes.end()}, Memory::data_type::f32, tag);
  };
  const size_t k = step.kernel, groups = step.groups;
  const std::vector<size_t> in = {1, step.inputs, step.side, step.side},
                            out = {1, step.outputs, step.OutSide(), step.OutSide()};
  std::vector<size_t> sizes = {step.outputs / groups, step.inputs / groups, k, k};
  if (groups != 1) sizes.insert(sizes.begin(), groups);
  dnnl::post_ops after;
  if (step.most != 0) {
    after.append_eltwise(
        std::isinf(step.most) ? dnnl::algorithm::eltwise_relu : dnnl::algorithm::eltwise_clip, 0,
        std::isinf(step.most) ? 0 : step.most);
  }
  dnnl::primitive_attr attributes;
  attributes.set_post_ops(after);
  const Tag layout = is_blocked ? Tag::any : Tag::nhwc;
  const Memory::dims stride(2, static_cast<int64_t>(step.stride)),
      pad(2, static_cast<int64_t>(k / 2));
  const dnnl::convolution_forward::primitive_desc job(
      DnnlEngine(), dnnl::prop_kind::forward_inference, dnnl::algorithm::convolution_direct,
      described(in, layout), described(sizes, Tag::any), described({step.outputs}, Tag::a),
      described(out, layout), stride, pad, pad, attributes);
  const auto over = [&](const std::vector<size_t>& shape, Tag tag, const float* data) {
    return Memory(described(shape, tag), DnnlEngine(), const_cast<float*>(data));
  };
  const Memory source = over(in, Tag::nhwc, x), plain = over(out, Tag::nhwc, y);
  const Memory target = is_blocked ? Memory(job.dst_desc(), DnnlEngine()) : plain;
  const auto run = DnnlRun(
      job, {{DNNL_ARG_SRC, is_blocked ? DnnlPack(source, job.src_desc()) : source},
            {DNNL_ARG_WEIGHTS,
             DnnlPack(over(sizes, groups != 1 ? Tag::goihw : Tag::oihw, step.weights.data()),
                      job.weights_desc())},
            {DNNL_ARG_BIAS, over({step.outputs}, Tag::a, step.bias.data())},
            {DNNL_ARG_DST, target}});
  return {{is_blocked ? "oneDNN blocked" : "oneDNN", run}, [=, size = step.OutSize()] {
            const Memory converted = DnnlPack(target, plain.get_desc());
            std::copy_n(static_cast<const float*>(converted.get_data_handle()), size, y);
            return is_right();
          }};
}

std::function<void()> XnnLayer(const Step& step, const float* x, float* y) {
  const uint32_t k = step.kernel, pad = k / 2, stride = step.stride, groups = step.groups;
  const std::vector<float> weights = ChannelsLast(step.weights, step.inputs / groups, k * k);
  static const Buffer<char> workspace(1 << 20, 0);
  return XnnOperator([&](xnn_operator_t& op) {
    Require(xnn_create_convolution2d_nhwc_f32(
        pad, pad, pad, pad, k, k, stride, stride, 1, 1, groups, step.inputs / groups,
        step.outputs / groups, step.inputs, step.outputs, weights.data(), step.bias.data(),
        step.most != 0 ? 0 : -INFINITY, step.most != 0 ? step.most : INFINITY, 0, nullptr, nullptr,
        &op));
    size_t size = 0, alignment = 0;
    Require(xnn_reshape_convolution2d_nhwc_f32(op, 1, step.side, step.side, &size, &alignment,
                                               nullptr, nullptr, nullptr));
    Require(size <= 1 << 20, "XNNPACK's workspace fits");
    Require(xnn_setup_convolution2d_nhwc_f32(op, workspace, x, y));
  });
}

// Each distinct convolution, without its residual. The three libraries check each other.
void RaceLayers(const Network& net) {
  std::set<std::string> seen;
  for (Step step : net.steps) {
    const Job job = {net.name + " layers",
                     to_string(step.kernel) + "x" + to_string(step.kernel) + "/" +
                         to_string(step.stride) +
                         (step.groups != 1 ? " depthwise" : " " + to_string(step.inputs) + " to") +
                         " " + to_string(step.outputs) + " on " + to_string(step.side),
                     0.8};
    if (step.kind != Step::kConvolution || !job.IsWanted() || !seen.insert(job.name).second)
      continue;
    step.residual = 0;
    const Buffer<float> x(step.InSize(), 1, 0, 2), y(step.OutSize(), 2), wanted(step.OutSize(), 3);
    XnnLayer(step, x, wanted)();
    const auto is_right = Near<float>(step.OutSize(), y, 1e-4, [&](size_t i) { return wanted[i]; });
    std::vector<Entrant> entrants = {{{"Kiln", KilnStep(step, 0, x, y)}, is_right},
                                     DnnlLayer(step, false, x, y, is_right),
                                     DnnlLayer(step, true, x, y, is_right)};
    if (!IsCapped()) entrants.push_back({{"XNNPACK", XnnLayer(step, x, y)}, is_right});
    Score(job, entrants);
  }
}

// Each call takes the next of many images and outputs, which the caches cannot all hold.
void RaceFromMemory(const Network& net) {
  constexpr size_t kFloats = size_t{48} << 20;
  std::set<std::string> seen;
  for (const Step& step : net.steps) {
    Job job = {"Depthwise layers from memory",
               "3x3/" + to_string(step.stride) + " " + to_string(step.outputs) + " on " +
                   to_string(step.side),
               1, kFloats / step.InSize()};
    if (step.groups == 1 || IsCapped() || !job.IsWanted() || !seen.insert(job.name).second)
      continue;
    static const Buffer<float> x(kFloats, 1), y(kFloats, 2);
    const auto in_turn = [](const std::vector<std::function<void()>>& calls) {
      return [calls] {
        for (const auto& call : calls) call();
      };
    };
    std::vector<std::function<void()>> own, peers;
    for (size_t i = 0; i < job.repeats; i++) {
      own.push_back(KilnStep(step, 0, x + i * step.InSize(), y + i * step.InSize()));
      peers.push_back(XnnLayer(step, x + i * step.InSize(), y + i * step.InSize()));
    }
    Score(job, {{{"Kiln", in_turn(own)}}, {{"XNNPACK", in_turn(peers)}}});
  }
}

}  // namespace
}  // namespace kiln::bench

// NOLINTNEXTLINE(bugprone-exception-escape): a peer's exception should end the race.
int main(int argc, char** argv) {
  using namespace kiln::bench;
  ReadArguments(argc, argv);
  StartDnnl();
  Network resnet = ResNet18();
  const Network mobilenet = MobileNetV2();
  if (!settings.models.empty()) ReadWeights(resnet);
  RaceNetwork(resnet, 0, 1.0);
  RaceNetwork(resnet, KILN_FAST, 1.3);
  RaceNetwork(mobilenet, 0, 1.1);
  RaceLayers(resnet);
  RaceLayers(mobilenet);
  RaceFromMemory(mobilenet);
  return Finish();
}
