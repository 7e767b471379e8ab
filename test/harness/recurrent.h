// A random LSTM or GRU layer: its weights in any framework's layout, Kiln's packed form, and a
// plain double computation of it.
#ifndef KILN_TEST_HARNESS_RECURRENT_H_
#define KILN_TEST_HARNESS_RECURRENT_H_

#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <vector>

#include "include/kiln.h"
#include "test/harness/random.h"

namespace kiln {

struct RecurrentLayer {
  using Floats = std::vector<float>;
  using Doubles = std::vector<double>;

  // One gate's weights: [H, I], [H, H], then three of [H].
  struct Gate {
    Floats input, recurrent, bias, recurrent_bias, peephole;
  };

  bool is_lstm = true;
  size_t inputs = 1, hidden = 1;
  kiln_rnn_layout layout = KILN_LAYOUT_PYTORCH;
  kiln_rnn_direction direction = KILN_RNN_FORWARD;
  kiln_lstm_options cell = {};  // A GRU takes the fields that it has from here.
  bool resets_before = false;
  bool has_bias = true, has_peephole = false;
  std::map<char, Gate> gates[2] = {};  // By direction, then by letter.

  size_t directions() const { return direction == KILN_RNN_BIDIRECTIONAL ? 2 : 1; }

  std::string Order() const {
    const char* const lstm[] = {"ifgo", "ifgo", "iofg", "gifo"};
    if (is_lstm) return lstm[layout];
    return layout == KILN_LAYOUT_PYTORCH ? "rzn" : "zrn";
  }

  bool HasTwoBiases() const {
    return layout == KILN_LAYOUT_PYTORCH || layout == KILN_LAYOUT_ONNX ||
           (!is_lstm && !resets_before);
  }

  void Randomize(Random& random) {
    const double reach = 1 / std::sqrt(static_cast<double>(hidden));
    const auto draw = [&](size_t size, bool present) {
      return present ? random.Vector<float>(size, -reach, reach) : Floats(size);
    };
    for (auto& by_letter : gates) {
      for (const char letter : Order()) {
        by_letter[letter] = {draw(hidden * inputs, true), draw(hidden * hidden, true),
                             draw(hidden, has_bias), draw(hidden, has_bias && HasTwoBiases()),
                             draw(hidden, has_peephole)};
      }
    }
  }

  // The gates' blocks, one after another.
  Floats Stack(size_t d, Floats Gate::* part, const std::string& letters) const {
    Floats all;
    for (const char letter : letters) {
      const Floats& block = gates[d].at(letter).*part;
      all.insert(all.end(), block.begin(), block.end());
    }
    return all;
  }

  Floats Weights(size_t d, Floats Gate::* part) const {
    Floats rows = Stack(d, part, Order());
    if (layout == KILN_LAYOUT_PYTORCH || layout == KILN_LAYOUT_ONNX) return rows;
    const size_t count = Order().size() * hidden;
    const size_t depth = rows.size() / count;
    Floats columns(rows.size());
    for (size_t i = 0; i < rows.size(); i++) columns[i % depth * count + i / depth] = rows[i];
    return columns;
  }

  // With a null `layer`, it sets `size` instead.
  kiln_status Pack(void* layer, size_t* size) const {
    Floats held[2][5];
    kiln_f32_rnn_weights weights[2] = {};
    for (size_t d = 0; d < directions(); d++) {
      auto& [input, recurrent, bias, second, peephole] = held[d];
      input = Weights(d, &Gate::input);
      recurrent = Weights(d, &Gate::recurrent);
      bias = Stack(d, &Gate::bias, Order());
      second = Stack(d, &Gate::recurrent_bias, Order());
      const bool apart = layout == KILN_LAYOUT_PYTORCH;
      if (!apart && HasTwoBiases()) bias.insert(bias.end(), second.begin(), second.end());
      if (has_peephole) {
        peephole = Stack(d, &Gate::peephole, layout == KILN_LAYOUT_ONNX ? "iof" : "ifo");
      }
      weights[d] = {input.data(),
                    recurrent.data(),
                    has_bias ? bias.data() : nullptr,
                    has_bias && apart ? second.data() : nullptr,
                    has_peephole ? peephole.data() : nullptr,
                    {}};
    }
    if (is_lstm) {
      const kiln_lstm_layer_options options = {layout, direction, cell, {}};
      if (layer == nullptr) return kiln_f32_lstm_layer_size(inputs, hidden, &options, size);
      return kiln_f32_lstm_layer_pack(inputs, hidden, weights, layer, *size, &options);
    }
    const kiln_gru_form form = resets_before ? KILN_GRU_RESET_BEFORE : KILN_GRU_RESET_AFTER;
    const kiln_gru_layer_options options = {layout,
                                            direction,
                                            {0,
                                             form,
                                             cell.gate,
                                             cell.candidate,
                                             cell.flags,
                                             cell.gate_clip,
                                             cell.hard_sigmoid_slope,
                                             {}},
                                            {}};
    if (layer == nullptr) return kiln_f32_gru_layer_size(inputs, hidden, &options, size);
    return kiln_f32_gru_layer_pack(inputs, hidden, weights, layer, *size, &options);
  }

  // Empty on failure.
  Floats Packed() const {
    size_t size = 0;
    if (Pack(nullptr, &size) != KILN_OK) return {};
    Floats layer(size / sizeof(float));
    return Pack(layer.data(), &size) == KILN_OK ? layer : Floats();
  }

  kiln_status Run(const void* layer, size_t steps, size_t batch, const float* x, float* h, float* c,
                  float* y, const kiln_rnn_run_options* options) const {
    return is_lstm ? kiln_f32_lstm_layer_run(layer, steps, batch, x, h, c, y, options)
                   : kiln_f32_gru_layer_run(layer, steps, batch, x, h, y, options);
  }

  kiln_status Step(const void* layer, size_t batch, const float* x, float* h, float* c,
                   const kiln_rnn_run_options* options) const {
    return is_lstm ? kiln_f32_lstm_layer_step(layer, batch, x, h, c, options)
                   : kiln_f32_gru_layer_step(layer, batch, x, h, options);
  }

  void ReferenceStep(size_t d, const float* x, Doubles& h, Doubles& c) const {
    const auto from_x = [&](char letter, size_t j) {
      const Gate& gate = gates[d].at(letter);
      double sum = gate.bias[j];
      for (size_t i = 0; i < inputs; i++) sum += double{gate.input[j * inputs + i]} * x[i];
      return sum;
    };
    const auto from = [&](const Doubles& state, char letter, size_t j) {
      const Gate& gate = gates[d].at(letter);
      double sum = gate.recurrent_bias[j];
      for (size_t i = 0; i < hidden; i++) sum += gate.recurrent[j * hidden + i] * state[i];
      return sum;
    };
    const Doubles previous = h;
    const auto open = [&](char letter, size_t j) {
      const double peeped = is_lstm ? gates[d].at(letter).peephole[j] * c[j] : 0;
      return Activate(cell.gate, KILN_ACT_SIGMOID,
                      Clip(from_x(letter, j) + from(previous, letter, j) + peeped, cell.gate_clip));
    };
    const auto propose = [&](double sum) {
      return Activate(cell.candidate, KILN_ACT_TANH, Clip(sum, cell.gate_clip));
    };
    Doubles reset(hidden);
    for (size_t j = 0; j < hidden && resets_before; j++) reset[j] = open('r', j) * previous[j];
    for (size_t j = 0; j < hidden; j++) {
      if (is_lstm) {
        const double g = propose(from_x('g', j) + from(previous, 'g', j));
        c[j] = Clip(open('f', j) * c[j] + open('i', j) * g, cell.cell_clip);
        h[j] = open('o', j) * Activate(cell.cell, KILN_ACT_TANH, c[j]);
      } else {
        const double share =
            resets_before ? from(reset, 'n', j) : open('r', j) * from(previous, 'n', j);
        const double z = open('z', j);
        h[j] = (1 - z) * propose(from_x('n', j) + share) + z * previous[j];
      }
    }
  }

  static double Clip(double x, double limit) {
    return limit > 0 ? std::clamp(x, -limit, limit) : x;
  }

  double Activate(kiln_activation chosen, kiln_activation usual, double x) const {
    switch (chosen == KILN_ACT_DEFAULT ? usual : chosen) {
      case KILN_ACT_SIGMOID:
        return 1 / (1 + std::exp(-x));
      case KILN_ACT_TANH:
        return std::tanh(x);
      case KILN_ACT_RELU:
        return std::max(x, 0.0);
      case KILN_ACT_HARD_SIGMOID:
        return std::clamp(cell.hard_sigmoid_slope * x + 0.5, 0.0, 1.0);
      default:
        return x;
    }
  }
};

}  // namespace kiln

#endif  // KILN_TEST_HARNESS_RECURRENT_H_
