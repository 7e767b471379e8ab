// The LSTM and GRU layers.
#include <gtest/gtest.h>

#include <utility>

#include "test/harness/linear.h"
#include "test/harness/matrix.h"
#include "test/harness/sequences.h"

namespace kiln {
namespace {

using Floats = std::vector<float>;

void ExpectMatchesReference(const RecurrentLayer& layer, const kiln_rnn_run_options& options,
                            const Sequences& before, const Sequences& after) {
  const size_t hidden = layer.hidden;
  const double tolerance = (layer.cell.flags & KILN_FAST) != 0 ? 1e-2 : 1e-5;
  const auto expect_near = [&](const float* actual, const std::vector<double>& expected) {
    for (size_t j = 0; j < hidden; j++) {
      ASSERT_NEAR(actual[j], expected[j], tolerance * std::max(1.0, std::abs(expected[j])));
    }
  };
  for (size_t lane = 0; lane < layer.directions() * before.batch; lane++) {
    const size_t d = lane / before.batch;
    const size_t row = lane % before.batch;
    std::vector<double> h(&before.h[lane * hidden], &before.h[lane * hidden] + hidden);
    std::vector<double> c(&before.c[lane * hidden], &before.c[lane * hidden] + hidden);
    const size_t length = options.lengths != nullptr ? options.lengths[row] : before.steps;
    for (size_t done = 0; done < before.steps; done++) {
      const bool backward = d == 1 || layer.direction == KILN_RNN_REVERSE;
      const size_t t = backward && done < length ? length - 1 - done : done;
      const size_t at =
          options.flags == KILN_RNN_BATCH_FIRST ? row * before.steps + t : t * before.batch + row;
      if (done < length) layer.ReferenceStep(d, before.x.data() + at * layer.inputs, h, c);
      const size_t y_at = options.flags == KILN_RNN_DIRECTION_MAJOR
                              ? t * layer.directions() * before.batch + lane
                              : at * layer.directions() + d;
      expect_near(&after.y[y_at * hidden], done < length ? h : std::vector<double>(hidden));
    }
    expect_near(&after.h[lane * hidden], h);
    expect_near(&after.c[lane * hidden], c);
  }
}

TEST(RecurrentLayers, MatchTheReferenceWhateverTheMemoryAndThreads) {
  for (int seed = 0; seed < ByEffort(40, 400, 4000) && !HasFailure(); seed++) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    Random random(seed);
    const RecurrentLayer layer = RandomRecurrentLayer(random);
    const Floats packed = layer.Packed();
    ASSERT_FALSE(packed.empty());
    // Some runs are longer, or wider, than what is multiplied at once.
    const bool small = layer.hidden < 12;
    const size_t steps = 1 + random.Below(small && seed % 2 == 0 ? 150 : 7);
    const size_t batch = 1 + random.Below(small && seed % 2 == 1 ? 70 : 4);
    const Sequences before(layer, steps, batch, random);
    std::vector<size_t> lengths(batch);
    for (size_t& length : lengths) length = random.Below(steps + 1);

    kiln_rnn_run_options options = {};
    const uint32_t arrangements[] = {0, KILN_RNN_BATCH_FIRST, KILN_RNN_DIRECTION_MAJOR};
    options.flags = arrangements[random.Below(3)];
    options.lengths = random.Below(2) == 0 ? lengths.data() : nullptr;
    const Sequences after = before.After(layer, packed, options, false);
    ExpectMatchesReference(layer, options, before, after);

    EXPECT_TRUE(before.After(layer, packed, options, true) == after);
    const Threads threads(2 + seed % 4);
    options.parallel = threads.parallel();
    EXPECT_TRUE(before.After(layer, packed, options, seed % 3 == 0) == after);
    EXPECT_EQ(threads.most_tasks() > 1, batch * layer.directions() > 1);
  }
}

TEST(RecurrentLayers, OneStepAtATimeGivesTheSameBits) {
  for (int seed = 0; seed < ByEffort(20, 200, 2000); seed++) {
    Random random(seed);
    RecurrentLayer layer = RandomRecurrentLayer(random);
    layer.direction = seed % 2;
    const Floats packed = layer.Packed();
    Sequences stepped(layer, 9, 1 + random.Below(6), random);
    const Sequences whole = stepped.After(layer, packed, {}, false);
    for (size_t done = 0; done < stepped.steps; done++) {
      const size_t t = layer.direction == KILN_RNN_REVERSE ? stepped.steps - 1 - done : done;
      // Each sequence alone, too: the batch must not matter either.
      for (size_t row = 0; row < stepped.batch; row += seed % 3 == 0 ? 1 : stepped.batch) {
        ASSERT_EQ(
            layer.Step(packed.data(), seed % 3 == 0 ? 1 : stepped.batch,
                       stepped.x.data() + (t * stepped.batch + row) * layer.inputs,
                       &stepped.h[row * layer.hidden], &stepped.c[row * layer.hidden], nullptr),
            KILN_OK);
      }
      std::copy(stepped.h.begin(), stepped.h.end(), &stepped.y[t * stepped.h.size()]);
    }
    ASSERT_TRUE(stepped == whole) << "seed " << seed;
  }
}

// A layer with one hidden unit, for the small kernels (0), the fused cell (1) or the composed one.
RecurrentLayer OneUnit(int path) {
  RecurrentLayer layer;
  layer.inputs = path == 1 ? 2048 : 1;
  layer.cell.gate_clip = path == 2 ? 1000.0f : 0.0f;
  return layer;
}

TEST(RecurrentLayers, StateDecaysToZeroInSilence) {
  for (int kind = 0; kind < 6; kind++) {
    RecurrentLayer layer = OneUnit(kind / 2);
    layer.is_lstm = kind % 2 == 0;
    const Floats x(layer.inputs);
    for (const char letter : layer.Order()) layer.gates[0][letter] = {x, {0}, {0}, {0}, {0}};
    // Nine tenths of the state stay, and nothing comes in.
    layer.gates[0][layer.is_lstm ? 'f' : 'z'].bias = {std::log(9.0f)};
    if (layer.is_lstm) {
      layer.gates[0]['i'].bias = {-200};
      layer.gates[0]['g'].bias = {1};
    }
    const Floats packed = layer.Packed();
    float h = 1;
    float c = layer.is_lstm ? 1 : 0;
    for (int step = 0; step < 500; step++) {
      ASSERT_EQ(layer.Step(packed.data(), 1, x.data(), &h, &c, nullptr), KILN_OK);
      ASSERT_TRUE(std::fpclassify(h) != FP_SUBNORMAL && std::fpclassify(c) != FP_SUBNORMAL);
      ASSERT_TRUE(step != 100 || h > 0);
    }
    EXPECT_EQ(h, 0);
    EXPECT_EQ(c, 0);
  }
}

// With these biases c is about 2e-5 and the output gate 3e-37, so their product is subnormal.
TEST(RecurrentLayers, ANearlyClosedOutputGateGivesZero) {
  for (int path = 0; path < 3; path++) {
    RecurrentLayer layer = OneUnit(path);
    for (const auto& [letter, bias] : {std::pair{'i', -11.0f}, {'f', 0}, {'g', 1}, {'o', -84}}) {
      layer.gates[0][letter] = {Floats(layer.inputs), {0}, {bias}, {0}, {0}};
    }
    const Floats x(100 * layer.inputs);
    Floats y(100, 7);
    float h = 0;
    float c = 0;
    ASSERT_EQ(layer.Run(layer.Packed().data(), 100, 1, x.data(), &h, &c, y.data(), nullptr),
              KILN_OK);
    EXPECT_NEAR(c, 2.544e-5, 1e-6);
    EXPECT_EQ(h, 0);
    EXPECT_TRUE(y == Floats(100));
  }
}

TEST(RecurrentLayers, AWorkspaceServesEverySmallerCall) {
  for (int seed = 0; seed < ByEffort(10, 200, 2000); seed++) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    Random random(seed);
    const RecurrentLayer layer = RandomRecurrentLayer(random);
    RecurrentLayer larger = layer;
    larger.inputs += random.Below(3);
    larger.hidden += random.Below(3);
    larger.Randomize(random);
    const Floats packed = layer.Packed();
    const Floats packed_larger = larger.Packed();
    const auto size_for = [](const Floats& weights, size_t batch, size_t count) {
      const Threads threads(count);
      kiln_rnn_run_options options = {};
      options.parallel = threads.parallel();
      size_t size = 0;
      EXPECT_EQ(kiln_f32_rnn_workspace_size(weights.data(), batch, &options, &size), KILN_OK);
      return size;
    };
    const size_t count = 1 + random.Below(6);
    for (size_t batch = 0; batch < 70; batch++) {
      const size_t size = size_for(packed, batch, count);
      ASSERT_GE(size_for(packed, batch + 1, count), size);
      ASSERT_GE(size_for(packed, batch, count + 1), size);
      ASSERT_GE(size_for(packed_larger, batch, count), size);
    }

    const Sequences before(layer, 1 + random.Below(4), 1 + random.Below(7), random);
    const Threads threads(count);
    kiln_rnn_run_options options = {};
    options.parallel = threads.parallel();
    options.workspace_size =
        size_for(packed_larger, before.batch + random.Below(3), count + random.Below(2));
    const Arena arena(options.workspace_size);
    options.workspace = arena.Place<char>(options.workspace_size, true);
    ASSERT_TRUE(before.After(layer, packed, options, false) ==
                before.After(layer, packed, {}, false));
  }
}

TEST(RecurrentLayers, RefuseGeluAndSilu) {
  for (const kiln_activation activation : {KILN_ACT_GELU, KILN_ACT_SILU}) {
    for (const bool is_lstm : {true, false}) {
      RecurrentLayer layer;
      layer.is_lstm = is_lstm;
      layer.cell.candidate = activation;
      Random random(1);
      layer.Randomize(random);
      size_t size = 0;
      EXPECT_EQ(layer.Pack(nullptr, &size), KILN_ERROR_UNKNOWN_ACTIVATION);
    }
  }
}

TEST(RecurrentLayers, AStepWorksOnTheStackUpToItsLimit) {
  if (TestEffort() == Effort::kQuick) GTEST_SKIP() << "The weights are large.";
  Random random(1);
  for (const size_t hidden : {576, 600}) {
    RecurrentLayer layer;
    layer.is_lstm = false;
    layer.hidden = hidden;
    layer.Randomize(random);
    const Floats packed = layer.Packed();
    Sequences state(layer, 1, 3, random);
    // Past the limit it must refuse, not allocate.
    EXPECT_EQ(layer.Step(packed.data(), 3, state.x.data(), state.h.data(), nullptr, nullptr),
              hidden == 576 ? KILN_OK : KILN_ERROR_BUFFER_TOO_SMALL);
  }
}

TEST(RecurrentLayers, BadPackingGetsAStatusAndWritesNothing) {
  const float values[16] = {};
  const kiln_f32_rnn_weights good = {values, values, values, nullptr, nullptr, {}};
  Floats memory(1024, 7);
  const auto lstm = [&](kiln_f32_rnn_weights weights, const kiln_lstm_layer_options& options) {
    return kiln_f32_lstm_layer_pack(1, 1, &weights, memory.data(), 4096, &options);
  };
  const auto gru = [&](kiln_f32_rnn_weights weights, const kiln_gru_layer_options& options) {
    return kiln_f32_gru_layer_pack(1, 1, &weights, memory.data(), 4096, &options);
  };
  EXPECT_EQ(lstm(good, {4, 0, {}, {}}), KILN_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(lstm(good, {0, 3, {}, {}}), KILN_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(lstm(good, {0, 0, {}, {1}}), KILN_ERROR_UNKNOWN_FLAG);
  kiln_lstm_layer_options contradictory = {};
  contradictory.cell.order = KILN_GATES_IOFG;
  EXPECT_EQ(lstm(good, contradictory), KILN_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(lstm({values, nullptr, nullptr, nullptr, nullptr, {}}, {}), KILN_ERROR_NULL_POINTER);
  EXPECT_EQ(lstm({values, values, values, values, nullptr, {}}, {KILN_LAYOUT_ONNX, 0, {}, {}}),
            KILN_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(gru({values, values, values, nullptr, values, {}}, {}), KILN_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(gru(good, {KILN_LAYOUT_PADDLE, 0, {}, {}}), KILN_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(kiln_f32_lstm_layer_pack(1, 1, &good, memory.data(), 100, nullptr),
            KILN_ERROR_BUFFER_TOO_SMALL);
  EXPECT_EQ(kiln_f32_lstm_layer_pack(1, 1, &good, reinterpret_cast<char*>(memory.data()) + 1, 4000,
                                     nullptr),
            KILN_ERROR_MISALIGNED);
  EXPECT_EQ(memory, Floats(1024, 7));

  size_t size = 7;
  EXPECT_EQ(kiln_f32_lstm_layer_size(1, 0, nullptr, &size), KILN_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(kiln_f32_gru_layer_size(SIZE_MAX, 1, nullptr, &size), KILN_ERROR_SIZE_OVERFLOW);
  EXPECT_EQ(size, 7U);
  EXPECT_EQ(kiln_f32_lstm_layer_size(65536, 65536, nullptr, &size),
            sizeof(size_t) == 4 ? KILN_ERROR_SIZE_OVERFLOW : KILN_OK);
}

TEST(RecurrentLayers, ABadRunGetsAStatusAndWritesNothing) {
  Random random(1);
  RecurrentLayer layer;
  layer.direction = KILN_RNN_BIDIRECTIONAL;
  layer.Randomize(random);
  const Floats packed = layer.Packed();
  Sequences s(layer, 2, 1, random);
  const Sequences before = s;
  const auto run = [&](const void* weights, const kiln_rnn_run_options& options, size_t steps = 2) {
    return layer.Run(weights, steps, 1, s.x.data(), s.h.data(), s.c.data(), s.y.data(), &options);
  };
  const size_t too_long = 3;
  char workspace[8];
  EXPECT_EQ(run(nullptr, {}), KILN_ERROR_NULL_POINTER);
  EXPECT_EQ(run(Floats(100).data(), {}), KILN_ERROR_WRONG_PACKING);
  EXPECT_EQ(run(packed.data(), {}, SIZE_MAX), KILN_ERROR_SIZE_OVERFLOW);
  EXPECT_EQ(run(packed.data(), {1U << 31, nullptr, nullptr, nullptr, 0, {}}),
            KILN_ERROR_UNKNOWN_FLAG);
  const kiln_rnn_run_options reproducible = {KILN_REPRODUCIBLE, nullptr, nullptr, nullptr, 0, {}};
  EXPECT_EQ(run(packed.data(), reproducible), KILN_ERROR_WRONG_PACKING);
  layer.cell.flags = KILN_REPRODUCIBLE;
  EXPECT_EQ(run(layer.Packed().data(), reproducible, 0), KILN_OK);
  EXPECT_EQ(run(packed.data(), {0, &too_long, nullptr, nullptr, 0, {}}), KILN_ERROR_SHAPE_MISMATCH);
  EXPECT_EQ(run(packed.data(), {0, nullptr, nullptr, workspace, sizeof(workspace), {}}),
            KILN_ERROR_BUFFER_TOO_SMALL);
  EXPECT_EQ(layer.Run(packed.data(), 2, 1, s.x.data(), s.h.data(), nullptr, nullptr, nullptr),
            KILN_ERROR_NULL_POINTER);
  EXPECT_EQ(layer.Step(packed.data(), 1, s.x.data(), s.h.data(), s.c.data(), nullptr),
            KILN_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(kiln_f32_gru_layer_run(packed.data(), 2, 1, s.x.data(), s.h.data(), nullptr, nullptr),
            KILN_ERROR_WRONG_PACKING);
  EXPECT_EQ(layer.Run(packed.data(), 0, 1, nullptr, nullptr, nullptr, nullptr, nullptr), KILN_OK);
  EXPECT_EQ(layer.Run(packed.data(), 2, 0, nullptr, nullptr, nullptr, nullptr, nullptr), KILN_OK);
  EXPECT_TRUE(s == before);
}

}  // namespace
}  // namespace kiln
