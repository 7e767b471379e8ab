// Each kernel for small LSTM and GRU layers. src/rnn/test.cc has the options of a run.
#include <cmath>

#include "gen/families.h"
#include "test/harness/matrix.h"
#include "test/harness/recurrent.h"

namespace kiln {
namespace {

using Floats = std::vector<float>;
using Doubles = std::vector<double>;

class SmallLayers : public KernelTest {
 protected:
  // The layers have no option that picks a kernel, so this tells the dispatcher.
  void SetUp() override { Family().chosen[0] = GetParam(); }
  void TearDown() override { Family().chosen[0] = nullptr; }

  static bool IsLstm() { return std::string(GetParam()->op) == "f32-small-lstm"; }
  static kiln_family& Family() {
    return IsLstm() ? kiln_f32_small_lstm_family : kiln_f32_small_gru_family;
  }

  RecurrentLayer Layer(size_t inputs, size_t hidden) {
    RecurrentLayer layer;
    layer.is_lstm = IsLstm();
    layer.inputs = inputs;
    layer.hidden = hidden;
    layer.Randomize(random_);
    return layer;
  }

  // Gate g takes input g alone, so that its sum is exact. A GRU's last has a recurrent bias too.
  RecurrentLayer BareCell(size_t hidden) {
    RecurrentLayer layer = Layer(4, hidden);
    const std::string letters = layer.Order();
    for (size_t g = 0; g < letters.size(); g++) {
      RecurrentLayer::Gate& gate = layer.gates[0][letters[g]];
      gate = {Floats(4 * hidden), Floats(hidden * hidden), Floats(hidden),
              letters[g] == 'n' ? random_.Vector<float>(hidden, -1, 1) : Floats(hidden),
              Floats(hidden)};
      for (size_t j = 0; j < hidden; j++) gate.input[4 * j + g] = 1;
    }
    return layer;
  }

  static float* Guarded(size_t slot, const Floats& values, bool at_end) {
    constexpr size_t kBytes = 1 << 17;
    static const Arena arenas[] = {Arena(kBytes), Arena(kBytes), Arena(kBytes), Arena(kBytes),
                                   Arena(kBytes)};
    return arenas[slot].Copy(values, at_end);
  }

  // Three steps against the reference, with every buffer at a guard page.
  void Check(size_t inputs, size_t hidden, size_t batch, OutputHash& hash) {
    constexpr size_t kSteps = 3;
    const RecurrentLayer layer = Layer(inputs, hidden);
    const Floats x = random_.Vector<float>(kSteps * batch * inputs, -1, 1);
    const Floats h = random_.Vector<float>(batch * hidden, -1, 1);
    const Floats c = random_.Vector<float>(batch * hidden, -1, 1);
    const bool at_end = random_.Below(4) != 0;
    float* y = Guarded(0, Floats(kSteps * h.size(), 7), at_end);
    float* last_h = Guarded(1, h, at_end);
    ASSERT_EQ(layer.Run(Guarded(2, layer.Packed(), at_end), kSteps, batch, Guarded(3, x, at_end),
                        last_h, Guarded(4, c, at_end), y, nullptr),
              KILN_OK);
    for (size_t row = 0; row < batch; row++) {
      Doubles true_h(h.data() + row * hidden, h.data() + (row + 1) * hidden);
      Doubles true_c(c.data() + row * hidden, c.data() + (row + 1) * hidden);
      for (size_t at = row; at < kSteps * batch; at += batch) {
        layer.ReferenceStep(0, x.data() + at * inputs, true_h, true_c);
        for (size_t j = 0; j < hidden; j++) {
          ASSERT_NEAR(y[at * hidden + j], true_h[j], 3e-6)
              << "I=" << inputs << " H=" << hidden << " batch=" << batch;
          hash.Add(y[at * hidden + j]);
        }
      }
    }
    ASSERT_TRUE(std::equal(last_h, last_h + h.size(), y + (kSteps - 1) * h.size()));
  }

  Random random_{5};
};

TEST_P(SmallLayers, MatchTheReferenceInsideTheirBuffers) {
  OutputHash hash;
  for (const size_t hidden : {1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 33, 63}) {
    for (const size_t batch : {1, 2}) Check(hidden % 4, hidden, batch, hash);
  }
  ReportRun(*GetParam(), hash);
  for (size_t round = 0; round < ByEffort<size_t>(0, 192, 1920) && !HasFailure(); round++) {
    Check(random_.Below(9), 1 + round % 64, 1 + random_.Below(9), hash);
  }
}

TEST_P(SmallLayers, AStepIsWithinTheCellsBound) {
  constexpr size_t kHidden = 16;
  const RecurrentLayer layer = BareCell(kHidden);
  const Floats packed = layer.Packed();
  const double reaches[] = {1e-3, 1, 3, 8, 20, 200, 1e30};
  double worst = 0;
  for (size_t round = 0; round < ByEffort<size_t>(100, 10'000, 1'000'000); round++) {
    Floats x(4);
    for (float& each : x)
      each = static_cast<float>(random_.Uniform(-1, 1) * reaches[random_.Below(7)]);
    const double state_reach = round % 4 == 0 ? 12 : 1;
    Floats h = random_.Vector<float>(kHidden, -state_reach, state_reach);
    Floats c = h;
    const Floats before = h;
    Doubles true_h(h.begin(), h.end());
    Doubles true_c = true_h;
    layer.ReferenceStep(0, x.data(), true_h, true_c);
    ASSERT_EQ(layer.Step(packed.data(), 1, x.data(), h.data(), c.data(), nullptr), KILN_OK);
    for (size_t j = 0; j < kHidden; j++) {
      const double error = std::max(std::abs(h[j] - true_h[j]), std::abs(c[j] - true_c[j]));
      ASSERT_TRUE(std::isfinite(h[j]) && std::isfinite(c[j]));
      worst = std::max(worst, error / std::max(1.0F, std::abs(before[j])));
      // ARMv7 has no exact division.
      if (IsLstm() && GetParam()->arithmetic != KILN_CLASS_APPROX) {
        ASSERT_LE(std::abs(h[j]), 1);
      }
    }
  }
  EXPECT_LE(worst, GetParam()->error_bound);
  std::printf("Worst error: %.3g\n", worst);
}

// The spare lanes multiply an infinity by zero, and that NaN must stay in them.
TEST_P(SmallLayers, AnInfinitySaturatesAndANanStaysInItsSequence) {
  constexpr size_t kHidden = 11;
  const RecurrentLayer layer = Layer(1, kHidden);
  const Floats x = {INFINITY, NAN, 0.5F, 0.5F, 0.5F, 0.5F};
  Floats h(2 * kHidden);
  Floats c(2 * kHidden);
  ASSERT_EQ(layer.Run(layer.Packed().data(), 3, 2, x.data(), h.data(), c.data(), nullptr, nullptr),
            KILN_OK);
  for (size_t j = 0; j < kHidden; j++) {
    EXPECT_LE(std::abs(h[j]), 1);
    EXPECT_TRUE(std::isnan(h[kHidden + j]));
  }
}

INSTANTIATE_TEST_SUITE_P(Lstm, SmallLayers, testing::ValuesIn(RunnableKernels("f32-small-lstm")),
                         KernelTestName);
INSTANTIATE_TEST_SUITE_P(Gru, SmallLayers, testing::ValuesIn(RunnableKernels("f32-small-gru")),
                         KernelTestName);

}  // namespace
}  // namespace kiln
