// Recurrent layers of any shape and options, and their runs at guard pages.
#ifndef KILN_TEST_HARNESS_SEQUENCES_H_
#define KILN_TEST_HARNESS_SEQUENCES_H_

#include <gtest/gtest.h>

#include "test/harness/matrix.h"
#include "test/harness/recurrent.h"
#include "test/harness/suite.h"

namespace kiln {

inline RecurrentLayer RandomRecurrentLayer(Random& random) {
  const auto one_in = [&](size_t odds) { return random.Below(odds) == 0; };
  RecurrentLayer layer;
  layer.is_lstm = one_in(2);
  layer.inputs = random.Below(20);
  layer.hidden = 1 + random.Below(one_in(8) && TestEffort() != Effort::kQuick ? 300 : 36);
  if (one_in(5)) layer.hidden = 65 + random.Below(8);  // Just too large for the small kernels.
  layer.layout = static_cast<kiln_rnn_layout>(random.Below(layer.is_lstm ? 4 : 3));
  layer.direction = static_cast<kiln_rnn_direction>(random.Below(3));
  layer.resets_before = !layer.is_lstm && one_in(2);
  layer.has_bias = !one_in(5);
  layer.has_peephole = layer.is_lstm && one_in(3);
  layer.cell.flags = (one_in(3) ? KILN_REPRODUCIBLE : 0) | (one_in(8) ? KILN_FAST : 0);
  if (one_in(5)) layer.cell.gate_clip = 0.5f;
  if (one_in(5) && layer.is_lstm) layer.cell.cell_clip = 0.3f;
  if (one_in(8)) layer.cell.candidate = KILN_ACT_RELU;
  if (one_in(8) && layer.is_lstm) layer.cell.cell = KILN_ACT_IDENTITY;
  if (one_in(5)) layer.cell.gate = KILN_ACT_HARD_SIGMOID;
  const float slope = one_in(2) ? 0.2f : 1 / 6.0f;
  if (layer.cell.gate == KILN_ACT_HARD_SIGMOID) layer.cell.hard_sigmoid_slope = slope;
  layer.Randomize(random);
  return layer;
}

// The buffers of one run.
struct Sequences {
  using Floats = std::vector<float>;

  Sequences(const RecurrentLayer& layer, size_t steps, size_t batch, Random& random)
      : steps(steps),
        batch(batch),
        x(random.Vector<float>(steps * batch * layer.inputs, -1, 1)),
        h(random.Vector<float>(layer.directions() * batch * layer.hidden, -1, 1)),
        c(random.Vector<float>(h.size(), -1, 1)),
        y(steps * h.size(), 7) {}

  bool operator==(const Sequences& other) const {
    return h == other.h && c == other.c && y == other.y;
  }

  // Runs with every buffer, the layer and any workspace against a guard page.
  Sequences After(const RecurrentLayer& layer, const Floats& packed, kiln_rnn_run_options options,
                  bool with_workspace) const {
    static const Arena arenas[] = {Arena(1 << 22), Arena(1 << 22), Arena(1 << 22),
                                   Arena(1 << 22), Arena(1 << 22), Arena(1 << 22)};
    const auto place = [](int slot, const Floats& values) {
      return arenas[slot].Copy(values, true);
    };
    const float* placed_layer = place(0, packed);
    if (with_workspace) {
      EXPECT_EQ(kiln_f32_rnn_workspace_size(placed_layer, batch, &options, &options.workspace_size),
                KILN_OK);
      options.workspace = arenas[1].Place<char>(options.workspace_size + 1, true);
    }
    float* results[] = {place(2, h), place(3, c), place(4, y)};
    EXPECT_EQ(layer.Run(placed_layer, steps, batch, place(5, x), results[0], results[1], results[2],
                        &options),
              KILN_OK);
    Sequences after = *this;
    after.h.assign(results[0], results[0] + h.size());
    after.c.assign(results[1], results[1] + c.size());
    after.y.assign(results[2], results[2] + y.size());
    return after;
  }

  size_t steps, batch;
  Floats x, h, c, y;
};

}  // namespace kiln

#endif  // KILN_TEST_HARNESS_SEQUENCES_H_
