// The public cell. The common harness covers the fused variants.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <string_view>
#include <vector>

#include "include/kiln.h"
#include "test/harness/guarded.h"
#include "test/harness/random.h"
#include "test/harness/suite.h"

namespace kiln {
namespace {

using Floats = std::vector<float>;

double Activate(kiln_activation activation, double x) {
  if (activation == KILN_ACT_SIGMOID) return 1 / (1 + std::exp(-x));
  if (activation == KILN_ACT_TANH) return std::tanh(x);
  return activation == KILN_ACT_RELU ? std::max(x, 0.0) : x;
}

kiln_lstm_options Options(kiln_gate_order order, kiln_activation gate = KILN_ACT_SIGMOID,
                          kiln_activation candidate = KILN_ACT_TANH,
                          kiln_activation cell = KILN_ACT_TANH) {
  kiln_lstm_options options = {};
  options.order = order;
  options.gate = gate;
  options.candidate = candidate;
  options.cell = cell;
  return options;
}

// An empty c_prev or peephole is passed as null.
struct Step {
  size_t d;
  Floats gates, c_prev, peephole;

  // Runs in place, with every buffer ending at a guard page, against a double computation.
  void ExpectWithin(double bound, const kiln_lstm_options& options) const {
    static const GuardedMemory memory[] = {GuardedMemory(1 << 18), GuardedMemory(1 << 18),
                                           GuardedMemory(1 << 18), GuardedMemory(1 << 18)};
    const auto place = [](int slot, const Floats& values, size_t size) {
      auto* to = memory[slot].Last<float>(size);
      std::copy(values.begin(), values.end(), to);
      return to;
    };
    float* c = place(0, c_prev, d);
    float* h = place(1, {}, d);
    const float* placed_gates = place(3, gates, 4 * d);
    ASSERT_EQ(
        kiln_f32_lstm_cell(d, placed_gates, c_prev.empty() ? nullptr : c,
                           peephole.empty() ? nullptr : place(2, peephole, 3 * d), c, h, &options),
        KILN_OK);
    ASSERT_TRUE(std::equal(gates.begin(), gates.end(), placed_gates));

    const std::string_view orders[] = {"gifo", "ifgo", "iofg"};
    for (size_t j = 0; j < d; j++) {
      const auto z = [&](char gate) { return gates[orders[options.order].find(gate) * d + j]; };
      const auto p = [&](size_t block) { return peephole.empty() ? 0.0 : peephole[block * d + j]; };
      const double previous = c_prev.empty() ? 0 : c_prev[j];
      const double state =
          Activate(options.gate, z('f') + p(1) * previous) * previous +
          Activate(options.gate, z('i') + p(0) * previous) * Activate(options.candidate, z('g'));
      const double output =
          Activate(options.gate, z('o') + p(2) * state) * Activate(options.cell, state);
      const double tolerance = bound * std::max(1.0, std::abs(previous));
      ASSERT_NEAR(c[j], state, tolerance) << "unit " << j << " of " << d;
      ASSERT_NEAR(h[j], output, tolerance) << "unit " << j << " of " << d;
    }
  }
};

TEST(LstmCell, GateOrders) {
  const float gates[] = {1, 2, -1, 0.5f};
  const float c_prev = 0.25f;
  const auto h_with = [&](const kiln_lstm_options* options) {
    float c = 0;
    float h = 0;
    EXPECT_EQ(kiln_f32_lstm_cell(1, gates, &c_prev, nullptr, &c, &h, options), KILN_OK);
    return h;
  };
  const kiln_lstm_options zeroed = {};
  const kiln_lstm_options pytorch = Options(KILN_GATES_IFGO);
  const kiln_lstm_options onnx = Options(KILN_GATES_IOFG);
  EXPECT_NEAR(h_with(&pytorch), -0.201934, 1e-6);
  EXPECT_NEAR(h_with(&onnx), 0.338472, 1e-6);
  EXPECT_NEAR(h_with(&zeroed), 0.390881, 1e-6);
  EXPECT_EQ(h_with(nullptr), h_with(&zeroed));
}

TEST(LstmCell, EveryCombinationOfActivations) {
  Random random(4);
  const auto sizes =
      ByEffort<std::vector<size_t>>({19}, {1, 19, 256, 531}, {1, 19, 256, 257, 2000});
  for (int combination = 0; combination < 64; combination++) {
    for (const size_t d : sizes) {
      for (int form = 0; form < 12; form++) {
        SCOPED_TRACE(testing::Message() << "combination " << combination << ", form " << form);
        const Step step = {d, random.Vector<float>(4 * d, -1, 1),
                           random.Vector<float>(form % 2 * d, -1, 1),
                           random.Vector<float>(form / 2 % 2 * d * 3, -1, 1)};
        step.ExpectWithin(1e-5, Options(form / 4, KILN_ACT_SIGMOID + combination % 4,
                                        KILN_ACT_SIGMOID + combination / 4 % 4,
                                        KILN_ACT_SIGMOID + combination / 16));
      }
    }
  }
}

// The hardest inputs: each peephole product is near 8 and the gate's input cancels it, so the gate
// is at its steepest and sees all of the product's error.
TEST(LstmCell, KeepsItsBoundWithLargeStatesAndPeepholes) {
  Random random(5);
  const size_t d = 4001;
  for (int round = 0; round < ByEffort(4, 100, 2000); round++) {
    const double reach = round % 4 < 2 ? 1 : 1000;
    Step step = {d, random.Vector<float>(4 * d, -3, 3), random.Vector<float>(d, -reach, reach),
                 Floats(3 * d)};
    for (size_t j = 0; j < d; j++) {
      const auto cancel = [&](size_t gate, size_t block, double state) {
        const auto weight = static_cast<float>(random.Uniform(-8, 8) / state);
        step.peephole[block * d + j] = weight;
        step.gates[gate * d + j] -= static_cast<float>(weight * state);
        return Activate(KILN_ACT_SIGMOID, step.gates[gate * d + j] + weight * state);
      };
      const double previous = step.c_prev[j];
      const double i = cancel(0, 0, previous);
      const double f = cancel(1, 1, previous);
      cancel(3, 2, f * previous + i * std::tanh(double{step.gates[2 * d + j]}));
    }
    kiln_lstm_options options = Options(KILN_GATES_IFGO);
    options.flags = round % 2 == 0 ? 0 : KILN_REPRODUCIBLE;
    step.ExpectWithin(1e-6, options);
    step.peephole.clear();
    step.ExpectWithin(1e-6, options);
  }
}

TEST(LstmCell, ReproducibleModeGivesTheScalarKernelsBits) {
  const size_t d = 333;
  const Floats z = Random(6).Vector<float>(5 * d, -4, 4);
  kiln_lstm_options options = Options(KILN_GATES_IFGO);
  options.flags = KILN_REPRODUCIBLE;
  Floats state(2 * d);
  Floats scalar(2 * d);
  ASSERT_EQ(kiln_f32_lstm_cell(d, z.data(), &z[4 * d], nullptr, state.data(), &state[d], &options),
            KILN_OK);
  kiln_f32_lstm_cell_ukernel__scalar_x1(d, z.data(), &z[d], &z[2 * d], &z[3 * d], &z[4 * d],
                                        nullptr, nullptr, nullptr, scalar.data(), &scalar[d]);
  EXPECT_EQ(state, scalar);
}

TEST(LstmCell, TheFirstStepIgnoresTheForgetGate) {
  const float gates[] = {0, NAN, 100, 100};
  for (const kiln_activation cell : {KILN_ACT_TANH, KILN_ACT_IDENTITY}) {
    const kiln_lstm_options options =
        Options(KILN_GATES_IFGO, KILN_ACT_SIGMOID, KILN_ACT_TANH, cell);
    float c = 0;
    float h = 0;
    ASSERT_EQ(kiln_f32_lstm_cell(1, gates, nullptr, nullptr, &c, &h, &options), KILN_OK);
    EXPECT_NEAR(c, 0.5, 1e-6);
  }
}

TEST(LstmCell, StoresNoTinyState) {
  const size_t d = ByEffort(301, 10001, 100001);
  Random random(8);
  // Nearly closed gates, whose products cover every exponent down to zero.
  const Floats gates = random.Vector<float>(4 * d, -100, 5);
  const Floats c_prev = random.Vector<float>(d, -1e-3, 1e-3);
  const Floats peephole = random.Vector<float>(3 * d, -1, 1);
  const auto is_tiny = [](float x) { return x != 0 && std::abs(x) < 0x1p-50f; };
  const auto is_subnormal = [](float x) { return std::fpclassify(x) == FP_SUBNORMAL; };
  for (int form = 0; form < 32; form++) {
    kiln_lstm_options options = {};
    options.flags = form & (KILN_REPRODUCIBLE | KILN_FAST);
    options.cell_clip = (form & 4) != 0 ? 1000.0f : 0.0f;  // A clip takes the composed path.
    Floats c(d);
    Floats h(d);
    ASSERT_EQ(kiln_f32_lstm_cell(d, gates.data(), (form & 8) != 0 ? c_prev.data() : nullptr,
                                 (form & 16) != 0 ? peephole.data() : nullptr, c.data(), h.data(),
                                 &options),
              KILN_OK);
    EXPECT_EQ(std::count_if(c.begin(), c.end(), is_tiny), 0) << "form " << form;
    EXPECT_EQ(std::count_if(h.begin(), h.end(), is_subnormal), 0) << "form " << form;
  }
}

TEST(LstmCell, HardSigmoidTakesItsSlope) {
  // With an identity candidate of 1 and no previous state, c is the input gate.
  const float gates[] = {1, 0, 1, 0};
  kiln_lstm_options options = Options(KILN_GATES_IFGO, KILN_ACT_HARD_SIGMOID, KILN_ACT_IDENTITY);
  float c = 0;
  float h = 0;
  EXPECT_EQ(kiln_f32_lstm_cell(1, gates, nullptr, nullptr, &c, &h, &options),
            KILN_ERROR_INVALID_SCALE);
  for (const auto& [slope, gate] : {std::pair{0.2f, 0.7}, std::pair{1 / 6.0f, 0.666667}}) {
    options.hard_sigmoid_slope = slope;
    ASSERT_EQ(kiln_f32_lstm_cell(1, gates, nullptr, nullptr, &c, &h, &options), KILN_OK);
    EXPECT_NEAR(c, gate, 1e-6);
  }
}

TEST(LstmCell, MisuseGetsAStatusAndWritesNothing) {
  const float gates[4] = {};
  float c = 7;
  float h = 7;
  const auto with = [&](const kiln_lstm_options& options) {
    return kiln_f32_lstm_cell(1, gates, nullptr, nullptr, &c, &h, &options);
  };
  EXPECT_EQ(with(Options(3)), KILN_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(with(Options(-1)), KILN_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(with(Options(0, 99)), KILN_ERROR_UNKNOWN_ACTIVATION);
  EXPECT_EQ(with(Options(0, 0, -1)), KILN_ERROR_UNKNOWN_ACTIVATION);
  EXPECT_EQ(with(Options(0, 0, 0, 99)), KILN_ERROR_UNKNOWN_ACTIVATION);
  for (const kiln_activation refused : {KILN_ACT_GELU, KILN_ACT_SILU}) {
    EXPECT_EQ(with(Options(0, refused)), KILN_ERROR_UNKNOWN_ACTIVATION);
    EXPECT_EQ(with(Options(0, 0, refused)), KILN_ERROR_UNKNOWN_ACTIVATION);
    EXPECT_EQ(with(Options(0, 0, 0, refused)), KILN_ERROR_UNKNOWN_ACTIVATION);
  }
  kiln_lstm_options options = {};
  options.flags = 1U << 31;
  EXPECT_EQ(with(options), KILN_ERROR_UNKNOWN_FLAG);
  options = {};
  options.gate_clip = -1;
  EXPECT_EQ(with(options), KILN_ERROR_INVALID_RANGE);
  options = {};
  options.cell_clip = NAN;
  EXPECT_EQ(with(options), KILN_ERROR_INVALID_RANGE);
  options = {};
  options.reserved[std::size(options.reserved) - 1] = 1;
  EXPECT_EQ(with(options), KILN_ERROR_UNKNOWN_FLAG);
  const auto call = [](size_t d, const float* z, float* c_out, float* h_out) {
    return kiln_f32_lstm_cell(d, z, nullptr, nullptr, c_out, h_out, nullptr);
  };
  EXPECT_EQ(call(1, nullptr, &c, &h), KILN_ERROR_NULL_POINTER);
  EXPECT_EQ(call(1, gates, nullptr, &h), KILN_ERROR_NULL_POINTER);
  EXPECT_EQ(call(1, gates, &c, nullptr), KILN_ERROR_NULL_POINTER);
  EXPECT_EQ(call(1, gates, &c, &c), KILN_ERROR_OVERLAP);
  EXPECT_EQ(call(SIZE_MAX, gates, &c, &h), KILN_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(call(0, nullptr, nullptr, nullptr), KILN_OK);
  EXPECT_EQ(c, 7);
  EXPECT_EQ(h, 7);
}

}  // namespace
}  // namespace kiln
