// The public cell. The common harness covers the fused variants, and the layer's tests the options.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "include/kiln.h"
#include "test/harness/guarded.h"
#include "test/harness/random.h"

namespace kiln {
namespace {

double Sigmoid(double x) { return 1 / (1 + std::exp(-x)); }

// A clip that never bites takes the composed path to the same values.
void CheckInPlace(size_t d, kiln_gru_order order, kiln_gru_form form, float clip) {
  static const GuardedMemory memory[] = {GuardedMemory(1 << 14), GuardedMemory(1 << 14),
                                         GuardedMemory(1 << 14), GuardedMemory(1 << 14)};
  Random random(d);
  const auto place = [&](int slot, size_t size, double reach) {
    auto* values = memory[slot].Last<float>(size);
    for (size_t i = 0; i < size; i++) values[i] = static_cast<float>(random.Uniform(-reach, reach));
    return values;
  };
  const float* x = place(0, 3 * d, 4);
  const float* recurrent = place(1, 3 * d, 1);
  float* h = place(2, d, 1);
  float* reset = place(3, d, 1);
  const std::vector<float> h_prev(h, h + d);
  kiln_gru_options options = {};
  options.order = order;
  options.form = form;
  options.gate_clip = clip;
  ASSERT_EQ(kiln_f32_gru_reset(d, x, recurrent, h, reset, &options), KILN_OK);
  ASSERT_EQ(kiln_f32_gru_cell(d, x, recurrent, h, h, &options), KILN_OK);
  for (size_t j = 0; j < d; j++) {
    const auto gate = [&](size_t block) {
      return Sigmoid(double{x[block * d + j]} + recurrent[block * d + j]);
    };
    const double r = gate(order == KILN_GATES_RZN ? 0 : 1);
    const double z = gate(order == KILN_GATES_RZN ? 1 : 0);
    const double n =
        std::tanh(x[2 * d + j] + (form == KILN_GRU_RESET_BEFORE ? 1 : r) * recurrent[2 * d + j]);
    ASSERT_NEAR(reset[j], r * h_prev[j], 1e-6) << j;
    ASSERT_NEAR(h[j], (1 - z) * n + z * h_prev[j], 1e-6) << j;
  }
}

TEST(GruCell, BothOrdersAndFormsInPlace) {
  for (const size_t d : {1, 19, 256, 531}) {
    for (int bits = 0; bits < 8; bits++) {
      SCOPED_TRACE(testing::Message() << "d " << d << ", case " << bits);
      CheckInPlace(d, bits % 2, KILN_GRU_RESET_AFTER + bits / 2 % 2, bits < 4 ? 0.0f : 100.0f);
    }
  }
}

TEST(GruCell, AClosedGateKeepsTheStateExactly) {
  const float x[] = {0, INFINITY, 3};
  const float recurrent[] = {0, 0, 0};
  float h = 0.001234f;
  ASSERT_EQ(kiln_f32_gru_cell(1, x, recurrent, &h, &h, nullptr), KILN_OK);
  EXPECT_EQ(h, 0.001234f);
}

TEST(GruCell, StoresNoTinyState) {
  const size_t d = 301;
  Random random(8);
  // Nearly closed gates and no candidate, so that both results are a tiny multiple of h_prev.
  std::vector<float> x = random.Vector<float>(2 * d, -100, 5);
  x.resize(3 * d);
  const std::vector<float> recurrent(3 * d);
  const std::vector<float> h_prev = random.Vector<float>(d, 0x1p-50, 0x1p-46);
  for (int form = 0; form < 16; form++) {
    kiln_gru_options options = {};
    options.flags = form & (KILN_REPRODUCIBLE | KILN_FAST);
    options.gate_clip = (form & 4) != 0 ? 1000.0f : 0.0f;
    options.form = (form & 8) != 0 ? KILN_GRU_RESET_BEFORE : KILN_GRU_RESET_AFTER;
    for (const auto function : {kiln_f32_gru_cell, kiln_f32_gru_reset}) {
      std::vector<float> h(d);
      ASSERT_EQ(function(d, x.data(), recurrent.data(), h_prev.data(), h.data(), &options),
                KILN_OK);
      const float least = function == kiln_f32_gru_cell ? 0x1p-50f : 0x1p-126f;
      const auto is_tiny = [&](float value) { return value != 0 && std::abs(value) < least; };
      EXPECT_EQ(std::count_if(h.begin(), h.end(), is_tiny), 0) << "form " << form;
    }
  }
}

TEST(GruCell, MisuseGetsAStatusAndWritesNothing) {
  const float gates[3] = {};
  float h = 7;
  for (const auto function : {kiln_f32_gru_cell, kiln_f32_gru_reset}) {
    const auto with = [&](auto kiln_gru_options::* field, auto value) {
      kiln_gru_options options = {};
      options.*field = value;
      return function(1, gates, gates, gates, &h, &options);
    };
    EXPECT_EQ(with(&kiln_gru_options::order, 2), KILN_ERROR_INVALID_ARGUMENT);
    EXPECT_EQ(with(&kiln_gru_options::form, 3), KILN_ERROR_INVALID_ARGUMENT);
    EXPECT_EQ(with(&kiln_gru_options::gate, 99), KILN_ERROR_UNKNOWN_ACTIVATION);
    for (const kiln_activation refused : {KILN_ACT_GELU, KILN_ACT_SILU}) {
      EXPECT_EQ(with(&kiln_gru_options::gate, refused), KILN_ERROR_UNKNOWN_ACTIVATION);
      EXPECT_EQ(with(&kiln_gru_options::candidate, refused), KILN_ERROR_UNKNOWN_ACTIVATION);
    }
    EXPECT_EQ(with(&kiln_gru_options::gate, KILN_ACT_HARD_SIGMOID), KILN_ERROR_INVALID_SCALE);
    EXPECT_EQ(with(&kiln_gru_options::gate_clip, NAN), KILN_ERROR_INVALID_RANGE);
    EXPECT_EQ(with(&kiln_gru_options::flags, 1U << 31), KILN_ERROR_UNKNOWN_FLAG);
    EXPECT_EQ(function(1, gates, gates, nullptr, &h, nullptr), KILN_ERROR_NULL_POINTER);
    EXPECT_EQ(function(0, nullptr, nullptr, nullptr, nullptr, nullptr), KILN_OK);
  }
  EXPECT_EQ(h, 7);
}

}  // namespace
}  // namespace kiln
