// Races 1-D convolutions, and NAM's WaveNets, against this machine's FMA peak. Each counts
// one multiply-add for each weight and sample. score.h describes the arguments.

#include <memory>
#include <string>
#include <vector>

#include "bench/peers/limits.h"
#include "bench/peers/score.h"
#include "test/harness/random.h"

extern "C" {
#include "examples/amp/fail.h"
#include "examples/amp/wavenet.h"
}

namespace kiln::bench {
namespace {

// Times are for one sample.
void RacePeak(const Job& job, const std::function<void()>& run, double weights) {
  constexpr size_t kCount = size_t{3} << 20;
  std::vector<Result> results =
      Measure({{{"Kiln", run}}, {{"FMA peak", [] { MultiplyAdds(kCount); }}}}, 1);
  results[0].ns /= static_cast<double>(job.repeats);
  results[1].ns *= weights / kCount;
  Report(job, results);
}

void RaceWaveNet(const std::string& name, double target, std::vector<wavenet_array_config> arrays) {
  // Enough that every history goes all the way round.
  constexpr size_t kSamples = 1536;
  const Job job = {"Whole model", name + ", blocks of 64", target, kSamples};
  if (!job.IsWanted()) return;
  const wavenet_config config = {arrays.size(), arrays.data()};
  const double count = wavenet_weight_count(&config);
  Random random(1);
  const auto weights = random.Vector<float>(static_cast<size_t>(count), -0.3, 0.3);
  const std::unique_ptr<amp_model, void (*)(amp_model*)> model(
      wavenet_create(&config, weights.data()), amp_destroy);
  amp_start(model.get());
  const auto in = random.Vector<float>(kSamples, -1, 1);
  std::vector<float> out(kSamples);
  const auto run = [&] {
    for (size_t i = 0; i < kSamples; i += AMP_BLOCK) {
      model->process(model.get(), AMP_BLOCK, &in[i], &out[i]);
    }
  };
  RacePeak(job, run, count);
}

void RaceWaveNets() {
  std::vector<wavenet_layer_config> standard, a2;
  for (size_t dilation = 1; dilation <= 512; dilation *= 2)
    standard.push_back({3, dilation, KILN_ACT_TANH, 0});
  RaceWaveNet(
      "standard WaveNet", 0,
      {{16, standard.size(), standard.data(), 1, 0}, {8, standard.size(), standard.data(), 1, 1}});
  for (size_t stack = 0; stack < 3; stack++) {
    for (const size_t dilation : {1, 3, 7, 17, 41, 101, 239})
      a2.push_back({6, dilation, KILN_ACT_LEAKY_RELU, 0.01f});
  }
  a2.insert(a2.begin() + 14,
            {{15, 1, KILN_ACT_LEAKY_RELU, 0.01f}, {15, 13, KILN_ACT_LEAKY_RELU, 0.01f}});
  RaceWaveNet("A2, larger", 0.45, {{8, a2.size(), a2.data(), 16, 1}});
  RaceWaveNet("A2, smaller", 0, {{3, a2.size(), a2.data(), 16, 1}});
}

void RaceLayer(size_t channels, size_t groups, size_t kernel, size_t dilation, size_t samples) {
  const std::string name = std::to_string(channels) + (groups > 1 ? " depthwise" : " dense") +
                           ", kernel " + std::to_string(kernel) + ", dilation " +
                           std::to_string(dilation) + ", blocks of " + std::to_string(samples);
  const Job job = {"Single layers", name, 0, samples};
  if (!job.IsWanted()) return;
  const kiln_conv1d_shape shape = {channels, channels, groups, kernel, dilation, {}};
  Random random(1);
  const auto weights = random.Vector<float>(channels * channels / groups * kernel, -1, 1);
  const auto x = random.Vector<float>(channels * samples, -1, 1);
  std::vector<float> y(x.size());
  size_t size = 0;
  check(kiln_f32_conv1d_packed_size(&shape, nullptr, &size));
  std::vector<char> packed(size);
  check(kiln_f32_conv1d_pack(&shape, weights.data(), x.data(), packed.data(), size, nullptr));
  check(kiln_f32_conv1d_history_size(&shape, nullptr, &size));
  std::vector<char> history(size);
  check(kiln_f32_conv1d_history_reset(&shape, history.data(), size, nullptr));
  const auto run = [&] {
    check(kiln_f32_conv1d(samples, x.data(), samples, packed.data(), history.data(), y.data(),
                          samples, nullptr));
  };
  RacePeak(job, run, static_cast<double>(weights.size()));
}

}  // namespace
}  // namespace kiln::bench

int main(int argc, char** argv) {
  using namespace kiln::bench;
  ReadArguments(argc, argv);
  Require(!IsCapped(), "this race takes no --isa");
  RaceWaveNets();
  for (const size_t samples : {1, 4, 8, 64}) {
    RaceLayer(1, 1, 1024, 1, samples);
    for (const size_t channels : {1, 3, 8, 16, 64, 512}) RaceLayer(channels, 1, 3, 1, samples);
    RaceLayer(16, 1, 3, 4096, samples);
    RaceLayer(512, 1, 1, 1, samples);
    for (const size_t kernel : {4, 31}) RaceLayer(512, 512, kernel, 1, samples);
  }
  for (const size_t samples : {1024, 4096}) {
    for (const size_t kernel : {4, 31}) RaceLayer(512, 512, kernel, 1, samples);
  }
  return Finish();
}
