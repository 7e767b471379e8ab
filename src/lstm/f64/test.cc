// The f64 driver comes from the f32 one's template, so this checks what differs: the precision.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "include/kiln.h"
#include "test/harness/random.h"

namespace kiln {
namespace {

long double Sigmoid(long double x) { return 1 / (1 + std::exp(-x)); }

TEST(F64LstmCell, FusedAndComposedPathsKeepTheBound) {
  const size_t d = 1001;
  Random random(7);
  const std::vector<double> z = random.Vector<double>(4 * d, -4, 4);
  const std::vector<double> c_prev = random.Vector<double>(d, -2, 2);
  const std::vector<double> p = random.Vector<double>(3 * d, -2, 2);
  // A clip that never bites takes the composed path to the same values.
  for (const float clip : {0.0f, 1000.0f}) {
    kiln_lstm_options options = {};
    options.order = KILN_GATES_IFGO;
    options.cell_clip = clip;
    std::vector<double> c(d);
    std::vector<double> h(d);
    ASSERT_EQ(
        kiln_f64_lstm_cell(d, z.data(), c_prev.data(), p.data(), c.data(), h.data(), &options),
        KILN_OK);
    for (size_t j = 0; j < d; j++) {
      const long double previous = c_prev[j];
      const long double state =
          Sigmoid(z[d + j] + p[d + j] * previous) * previous +
          Sigmoid(z[j] + p[j] * previous) * std::tanh(static_cast<long double>(z[2 * d + j]));
      const long double output = Sigmoid(z[3 * d + j] + p[2 * d + j] * state) * std::tanh(state);
      const double bound = 2e-15 * std::max(1.0, std::abs(c_prev[j]));
      ASSERT_LE(std::abs(c[j] - state), bound) << j;
      ASSERT_LE(std::abs(h[j] - output), bound) << j;
    }
  }
}

TEST(F64LstmCell, StoresNoTinyState) {
  const size_t d = 1001;
  Random random(8);
  // Nearly closed output gates, whose products with c cover every exponent down to zero.
  std::vector<double> z = random.Vector<double>(3 * d, -100, 5);
  for (const double output : random.Vector<double>(d, -750, 5)) z.push_back(output);
  const std::vector<double> c_prev = random.Vector<double>(d, -1e-3, 1e-3);
  const std::vector<double> p = random.Vector<double>(3 * d, -1, 1);
  const auto is_tiny = [](double x) { return x != 0 && std::abs(x) < 0x1p-108; };
  const auto is_subnormal = [](double x) { return std::fpclassify(x) == FP_SUBNORMAL; };
  for (int form = 0; form < 16; form++) {
    kiln_lstm_options options = {};
    options.flags = form & KILN_REPRODUCIBLE;
    options.cell_clip = (form & 2) != 0 ? 1000.0f : 0.0f;
    std::vector<double> c(d);
    std::vector<double> h(d);
    ASSERT_EQ(
        kiln_f64_lstm_cell(d, z.data(), (form & 4) != 0 ? c_prev.data() : nullptr,
                           (form & 8) != 0 ? p.data() : nullptr, c.data(), h.data(), &options),
        KILN_OK);
    EXPECT_EQ(std::count_if(c.begin(), c.end(), is_tiny), 0) << "form " << form;
    EXPECT_EQ(std::count_if(h.begin(), h.end(), is_subnormal), 0) << "form " << form;
  }
}

}  // namespace
}  // namespace kiln
