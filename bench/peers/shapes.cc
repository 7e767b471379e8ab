// Races Kiln's unusual shapes and calls against its own usual ones. score.h describes the
// arguments.

#include "bench/image_layer.h"
#include "test/harness/recurrent.h"

namespace kiln::bench {
namespace {

using std::to_string;

// With `by_multiply`, the usual layer's time is scaled to as many multiplies.
void RaceLayers(const Job& job, const ImageLayer& own, const char* name, const ImageLayer& usual,
                bool by_multiply = true) {
  if (!job.IsWanted()) return;
  const Buffer<float> x(std::max(own.InSize(), usual.InSize()), 1),
      y(std::max(own.OutSize(), usual.OutSize()), 2);
  std::vector<Result> results =
      Measure({{{"Kiln", own.Call(x, y)}}, {{name, usual.Call(x, y)}}}, 1);
  if (by_multiply)
    results[1].ns *=
        static_cast<double>(own.Multiplies()) / static_cast<double>(usual.Multiplies());
  Report(job, results);
}

void RaceGroups(size_t side, size_t channels, size_t stride) {
  const char* section = "Small groups, for each multiply";
  const std::string size =
      ", 3x3/" + to_string(stride) + " " + to_string(channels) + " on " + to_string(side);
  const ImageLayer depthwise = {side, channels, channels, channels, 3, stride};
  for (const size_t multiplier : {2, 3, 8}) {
    RaceLayers({section, "multiplier " + to_string(multiplier) + size, 0.5},
               {side, channels / multiplier, channels, channels / multiplier, 3, stride},
               "depthwise", depthwise);
  }
  for (const size_t group : {4, 8, 16}) {
    RaceLayers({section, "groups of " + to_string(group) + size, group == 4 ? 1.0 / 3 : 0.5},
               {side, channels, channels, channels / group, 3, stride}, "depthwise", depthwise);
  }
}

void RaceWideDepthwise(size_t side, size_t channels, size_t stride) {
  RaceLayers({"Wide depthwise layers, for each multiply",
              "5x5/" + to_string(stride) + " " + to_string(channels) + " on " + to_string(side)},
             {side, channels, channels, channels, 5, stride}, "3x3",
             {side, channels, channels, channels, 3, stride});
}

void RaceFewOutputs(size_t inputs, size_t kernel) {
  for (const size_t outputs : {1, 2, 3}) {
    const std::string name = to_string(kernel) + "x" + to_string(kernel) + " " + to_string(inputs) +
                             " to " + to_string(outputs) + " on 56";
    RaceLayers({"Few outputs", name, outputs < 3 ? 2.0 : 0}, {56, inputs, outputs, 1, kernel},
               "16 outputs", {56, inputs, 16, 1, kernel}, false);
  }
}

void RaceTransposed(size_t side, size_t inputs, size_t outputs, size_t kernel, size_t stride) {
  const std::string name = to_string(kernel) + "x" + to_string(kernel) + "/" + to_string(stride) +
                           " " + to_string(inputs) + " to " + to_string(outputs) + " on " +
                           to_string(side);
  RaceLayers({"Transposed, for each multiply", name, 1 / 1.3},
             {side, inputs, outputs, 1, kernel, stride, true}, "ordinary 3x3",
             {side, inputs, outputs, 1, 3});
}

// Times are for one sample, of one input and one output.
void RaceStream(bool is_lstm, size_t hidden) {
  constexpr size_t kBlock = 64;
  const Job job = {"A step and its head", (is_lstm ? "LSTM, H=" : "GRU, H=") + to_string(hidden),
                   1 / 1.5, kBlock};
  if (!job.IsWanted()) return;
  Random random(1);
  RecurrentLayer layer;
  layer.is_lstm = is_lstm;
  layer.hidden = hidden;
  layer.Randomize(random);
  size_t size = 0;
  Require(layer.Pack(nullptr, &size));
  std::vector<char> packed(size);
  Require(layer.Pack(packed.data(), &size));
  const Buffer<float> x(kBlock, 1, -1, 1), y(kBlock, 2), weights(hidden, 3),
      outputs(kBlock * hidden, 4), h(hidden, 5, 0, 0), c(hidden, 6, 0, 0);
  const kiln_f32_rnn_head head = {1, weights, weights, {}};
  Require(kiln_f32_rnn_stream_size(packed.data(), &head, &size));
  std::vector<char> stream(size);
  Require(is_lstm ? kiln_f32_lstm_stream_init(packed.data(), &head, nullptr, nullptr, stream.data(),
                                              size)
                  : kiln_f32_gru_stream_init(packed.data(), &head, nullptr, stream.data(), size));
  kiln_f32_gemm_options biased = {};
  biased.bias = weights;
  const auto in_steps = [&] {
    for (size_t i = 0; i < kBlock; i++)
      Require(kiln_f32_rnn_stream_step(stream.data(), x + i, y + i));
  };
  const auto in_a_block = [&] {
    Require(is_lstm ? kiln_f32_lstm_layer_run(packed.data(), kBlock, 1, x, h, c, outputs, nullptr)
                    : kiln_f32_gru_layer_run(packed.data(), kBlock, 1, x, h, outputs, nullptr));
    Require(kiln_f32_gemm(kBlock, 1, hidden, outputs, hidden, weights, 1, y, 1, &biased));
  };
  Score(job, {{{"Kiln", in_steps}}, {{"blocks of 64", in_a_block}}});
}

// Times are for one row.
void RaceRows(size_t n) {
  constexpr size_t kRows = 1024;
  const Buffer<float> x(kRows * n, 1), y(kRows * n, 2);
  std::vector<size_t> indices(kRows);
  const auto each_row = [&](const char* name, auto work) {
    return Entrant{{name, [=] {
                      for (size_t row = 0; row < kRows; row++) work(row);
                    }}};
  };
  Score({"Short rows", "softmax of " + to_string(n), 0, kRows},
        {{{"Kiln", [&] { Require(kiln_f32_softmax_rows(kRows, n, x, n, y, n, nullptr)); }}},
         each_row("a call for each",
                  [&](size_t row) { kiln_f32_softmax(n, x + row * n, y + row * n); })});
  Score(
      {"Short rows", "argmax of " + to_string(n), 0, kRows},
      {{{"Kiln", [&] { Require(kiln_f32_argmax_rows(kRows, n, x, n, indices.data(), nullptr)); }}},
       each_row("a call for each",
                [&](size_t row) { indices[row] = kiln_f32_argmax(n, x + row * n); }),
       each_row("plain loop", [&](size_t row) {
         indices[row] = std::max_element(x + row * n, x + row * n + n) - (x + row * n);
       })});
}

}  // namespace
}  // namespace kiln::bench

int main(int argc, char** argv) {
  using namespace kiln::bench;
  ReadArguments(argc, argv);
  Require(!IsCapped(), "this race takes no --isa");
  RaceGroups(56, 96, 1);
  RaceGroups(56, 96, 2);
  RaceGroups(14, 384, 1);
  RaceWideDepthwise(28, 240, 1);
  RaceWideDepthwise(56, 144, 2);
  RaceWideDepthwise(14, 672, 2);
  for (const size_t inputs : {16, 64}) {
    for (const size_t kernel : {1, 3}) RaceFewOutputs(inputs, kernel);
  }
  RaceTransposed(56, 128, 64, 2, 2);
  RaceTransposed(28, 64, 32, 3, 2);
  RaceTransposed(16, 256, 128, 4, 2);
  RaceTransposed(64, 64, 3, 4, 2);
  for (const bool is_lstm : {true, false}) {
    for (const size_t hidden : {8, 16, 40}) RaceStream(is_lstm, hidden);
  }
  for (const size_t n : {2, 16, 21, 64}) RaceRows(n);
  return Finish();
}
