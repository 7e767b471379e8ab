// Races the recurrent layers and the voice detector against oneDNN and onnxruntime, on one thread.
//
//   layers --onnxruntime=LIBRARY --models=FOLDER, and the other arguments of score.h
//
// scripts/scoreboard writes the folder of models: each layer as an ONNX graph and as raw floats.
#include <fstream>
#include <memory>
#include <sstream>

#include "bench/peers/onednn.h"
#include "bench/peers/onnxruntime.h"
#include "bench/peers/score.h"
#include "examples/vad/safetensors.h"
#include "test/harness/random.h"

namespace kiln::bench {
namespace {

using Floats = std::vector<float>;

std::shared_ptr<OnnxModel> OpenModel(const std::string& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  Require(bytes.good(), "reading a model");
  return std::make_shared<OnnxModel>(bytes.str());
}

// A layer with as many inputs as hidden units, in ONNX's layout. The GRU resets after its product.
// Every run starts from the same state, and writes the outputs and the final state.
class Contest {
 public:
  Contest(const std::string& models, bool is_lstm, int64_t hidden, int64_t batch, int64_t steps)
      : is_lstm_(is_lstm),
        hidden_(hidden),
        batch_(batch),
        steps_(steps),
        gates_(is_lstm ? 4 : 3),
        stem_(models + (is_lstm ? "/LSTM-" : "/GRU-") + std::to_string(hidden)),
        weights_(2 * gates_ * hidden * (hidden + 1)),
        x_(Random(1).Vector<float>(steps * batch * hidden, -1, 1)),
        y_(x_.size()),
        start_(Random(2).Vector<float>(2 * batch * hidden, -1, 1)),
        end_(start_.size()) {
    std::ifstream file(stem_ + ".f32", std::ios::binary);
    file.read(reinterpret_cast<char*>(weights_.data()),
              static_cast<std::streamsize>(weights_.size() * sizeof(float)));
    Require(file.good(), "reading a layer's weights");
  }

  void Run(double target) {
    const std::string name = std::string(is_lstm_ ? "LSTM" : "GRU") +
                             ", H=" + std::to_string(hidden_) + ", batch " +
                             std::to_string(batch_) + ", T=" + std::to_string(steps_);
    const Job job = {"Recurrent layers", name, target};
    if (!job.IsWanted()) return;
    std::vector<Entrant> entrants = {{Kiln()}, {Onnxruntime()}, {OneDnn()}};
    entrants[1].run();
    const Floats expected = y_;
    for (Entrant& entrant : entrants) {
      entrant.is_right = [&] {
        const float* actual = steps_ == 1 ? end_.data() : y_.data();
        const bool right = std::equal(expected.begin(), expected.end(), actual,
                                      [](float a, float b) { return std::abs(a - b) < 1e-4; });
        std::fill(y_.begin(), y_.end(), 7.0f);
        std::fill(end_.begin(), end_.end(), 7.0f);
        return right;
      };
    }
    if (!OnnxruntimeRaces()) entrants.erase(entrants.begin() + 1);
    Score(job, entrants, 2);
  }

 private:
  const float* Matrix(int index) const { return &weights_[index * gates_ * hidden_ * hidden_]; }

  Contender Kiln() {
    const kiln_f32_rnn_weights weights = {Matrix(0), Matrix(1), Matrix(2), nullptr, nullptr, {}};
    const kiln_lstm_layer_options lstm = {KILN_LAYOUT_ONNX, 0, {}, {}};
    kiln_gru_layer_options gru = {KILN_LAYOUT_ONNX, 0, {}, {}};
    gru.cell.form = KILN_GRU_RESET_AFTER;
    size_t size = 0;
    Require(is_lstm_ ? kiln_f32_lstm_layer_size(hidden_, hidden_, &lstm, &size)
                     : kiln_f32_gru_layer_size(hidden_, hidden_, &gru, &size));
    packed_.resize(size);
    Require(is_lstm_
                ? kiln_f32_lstm_layer_pack(hidden_, hidden_, &weights, packed_.data(), size, &lstm)
                : kiln_f32_gru_layer_pack(hidden_, hidden_, &weights, packed_.data(), size, &gru));
    kiln_rnn_run_options run = {};
    Require(kiln_f32_rnn_workspace_size(packed_.data(), batch_, &run, &run.workspace_size));
    workspace_.resize(run.workspace_size);
    run.workspace = workspace_.data();
    return {
        "Kiln", [this, run] {
          end_ = start_;
          const void* layer = packed_.data();
          const float* x = x_.data();
          float* h = end_.data();
          float* c = h + batch_ * hidden_;
          if (steps_ == 1) {
            Require(is_lstm_ ? kiln_f32_lstm_layer_step(layer, batch_, x, h, c, &run)
                             : kiln_f32_gru_layer_step(layer, batch_, x, h, &run));
          } else {
            Require(is_lstm_
                        ? kiln_f32_lstm_layer_run(layer, steps_, batch_, x, h, c, y_.data(), &run)
                        : kiln_f32_gru_layer_run(layer, steps_, batch_, x, h, y_.data(), &run));
          }
        }};
  }

  Contender Onnxruntime() {
    const auto model = OpenModel(stem_ + ".onnx");
    const std::vector<int64_t> state = {1, batch_, hidden_};
    model->Bind("X", true, x_.data(), {steps_, batch_, hidden_});
    model->Bind("initial_h", true, start_.data(), state);
    model->Bind("Y", false, y_.data(), {steps_, 1, batch_, hidden_});
    model->Bind("Y_h", false, end_.data(), state);
    if (is_lstm_) {
      model->Bind("initial_c", true, &start_[batch_ * hidden_], state);
      model->Bind("Y_c", false, &end_[batch_ * hidden_], state);
    }
    return {"onnxruntime", [model] { model->Run(); }};
  }

  // oneDNN orders an LSTM's gates i, f, g, o, and gives a GRU a fourth bias: R's, for n.
  Floats ForOneDnn(const float* from, int64_t block) const {
    Floats to;
    for (int64_t gate = 0; gate < gates_; gate++) {
      const int64_t lstm_source[] = {0, 2, 3, 1};
      const float* source = from + (is_lstm_ ? lstm_source[gate] : gate) * block;
      to.insert(to.end(), source, source + block);
    }
    return to;
  }

  Contender OneDnn() {
    using dnnl::memory;
    using Tag = memory::format_tag;
    const dnnl::engine& engine = DnnlEngine();
    const auto shaped = [](const memory::dims& dims, Tag tag) {
      return memory::desc(dims, memory::data_type::f32, tag);
    };
    const memory::desc series = shaped({steps_, batch_, hidden_}, Tag::tnc);
    const memory::desc state = shaped({1, 1, batch_, hidden_}, Tag::ldnc);
    const memory::desc bias = shaped({1, 1, 4, hidden_}, Tag::ldgo);
    const memory::dims matrix = {1, 1, hidden_, gates_, hidden_};
    const memory::desc any = shaped(matrix, Tag::any);
    const auto inference = dnnl::prop_kind::forward_inference;
    const auto forward = dnnl::rnn_direction::unidirectional_left2right;
    dnnl::primitive_attr attributes;
    attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);
    dnnl::primitive_desc description;
    if (is_lstm_) {
      description =
          dnnl::lstm_forward::primitive_desc(engine, inference, forward, series, state, state, any,
                                             any, bias, series, state, state, attributes);
    } else {
      description = dnnl::lbr_gru_forward::primitive_desc(
          engine, inference, forward, series, state, any, any, bias, series, state, attributes);
    }

    biases_ = ForOneDnn(Matrix(2), hidden_);
    biases_.resize(4 * hidden_);
    const Floats second = ForOneDnn(Matrix(2) + gates_ * hidden_, hidden_);
    for (int64_t i = 0; i < gates_ * hidden_; i++) {
      biases_[!is_lstm_ && i >= 2 * hidden_ ? i + hidden_ : i] += second[i];
    }
    DnnlOperands arguments = {{DNNL_ARG_SRC_LAYER, {series, engine, x_.data()}},
                              {DNNL_ARG_DST_LAYER, {series, engine, y_.data()}},
                              {DNNL_ARG_SRC_ITER, {state, engine, start_.data()}},
                              {DNNL_ARG_DST_ITER, {state, engine, end_.data()}},
                              {DNNL_ARG_BIAS, {bias, engine, biases_.data()}},
                              {DNNL_ARG_SCRATCHPAD, {description.scratchpad_desc(), engine}}};
    if (is_lstm_) {
      arguments[DNNL_ARG_SRC_ITER_C] = {state, engine, &start_[batch_ * hidden_]};
      arguments[DNNL_ARG_DST_ITER_C] = {state, engine, &end_[batch_ * hidden_]};
    }
    for (const int index : {0, 1}) {
      const int role = index == 0 ? DNNL_ARG_WEIGHTS_LAYER : DNNL_ARG_WEIGHTS_ITER;
      Floats values = ForOneDnn(Matrix(index), hidden_ * hidden_);
      arguments[role] = DnnlPack({shaped(matrix, Tag::ldgoi), engine, values.data()},
                                 description.query_md(dnnl::query::exec_arg_md, role));
    }
    return {"oneDNN", DnnlRun(description, arguments)};
  }

  bool is_lstm_;
  int64_t hidden_, batch_, steps_, gates_;
  std::string stem_;
  Floats weights_, x_, y_, start_, end_, biases_;
  std::vector<char> packed_, workspace_;
};

// The two files hold different weights of the same shapes, so the outputs cannot be compared.
void RaceDetector(const std::string& models) {
  vad_detector* detector =
      vad_create_from_safetensors((models + "/silero_vad_16k.safetensors").c_str());
  Require(detector != nullptr, "loading the detector");
  Floats samples = Random(3).Vector<float>(64 + VAD_FRAME, -0.5, 0.5);
  Floats state(size_t{4} * 128);
  int64_t rate = VAD_SAMPLE_RATE;
  float probability = 0;
  std::vector<Entrant> entrants = {{{"Kiln", [&] { vad_process(detector, samples.data()); }}}};
  for (const std::string graph : {"silero_vad", "silero_vad_16k_op15"}) {
    const auto model = OpenModel((models + "/").append(graph).append(".onnx"));
    model->Bind("input", true, samples.data(), {1, 64 + VAD_FRAME});
    model->Bind("state", true, state.data(), {2, 1, 128});
    model->Bind("sr", true, &rate, {});
    model->Bind("output", false, &probability, {1, 1});
    model->Bind("stateN", false, &state[256], {2, 1, 128});
    entrants.push_back({{"onnxruntime, " + graph, [model] { model->Run(); }}});
  }
  Score({"Whole models", "Voice detector, one frame", 2.5}, entrants);
  vad_destroy(detector);
}

}  // namespace
}  // namespace kiln::bench

// NOLINTNEXTLINE(bugprone-exception-escape): a peer's exception should end the race.
int main(int argc, char** argv) {
  using namespace kiln::bench;
  ReadArguments(argc, argv);
  Require(!settings.onnxruntime.empty() && !settings.models.empty(),
          "this race needs --onnxruntime=LIBRARY and --models=FOLDER");
  StartDnnl();

  for (const bool is_lstm : {true, false}) {
    Contest(settings.models, is_lstm, 128, 1, 100).Run(1.2);
    Contest(settings.models, is_lstm, 256, 1, 100).Run(1.1);
    Contest(settings.models, is_lstm, 128, 16, 100).Run(1.1);
    Contest(settings.models, is_lstm, 256, 16, 100).Run(1.1);
    Contest(settings.models, is_lstm, 16, 1, 1).Run(5);
  }
  if (OnnxruntimeRaces()) RaceDetector(settings.models);
  return Finish();
}
