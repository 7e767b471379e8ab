// The f64 driver comes from the f32 one's template, so this checks what differs: the precision.
#include <gtest/gtest.h>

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

}  // namespace
}  // namespace kiln
