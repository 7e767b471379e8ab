// The public cell, against the same cell composed of separate vector passes.
#include <vector>

#include "bench/composed_cell.h"
#include "bench/suite.h"
#include "test/harness/random.h"

namespace kiln::bench {
namespace {

template <bool kFused>
void Cell(benchmark::State& state, size_t d) {
  const std::vector<float> gates = Random(1).Vector<float>(4 * d, -8, 8);
  const std::vector<float> c_prev = Random(2).Vector<float>(d, -1, 1);
  std::vector<float> c(d);
  std::vector<float> h(d);
  std::vector<float> scratch(kFused ? 0 : 4 * d);
  while (state.KeepRunning()) {
    if (kFused) {
      kiln_f32_lstm_cell(d, gates.data(), c_prev.data(), nullptr, c.data(), h.data(), nullptr);
    } else {
      ComposedCell(d, gates.data(), c_prev.data(), c.data(), h.data(), scratch.data());
    }
  }
}

const bool registered = AtStart([] {
  RegisterAtEverySize("f32-lstm-cell/dispatched", 7 * sizeof(float), Cell<true>);
  RegisterAtEverySize("f32-lstm-cell/composed", 7 * sizeof(float), Cell<false>);
});

}  // namespace
}  // namespace kiln::bench
