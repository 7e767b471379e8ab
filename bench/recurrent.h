// Benchmarks of a recurrent layer, with as many inputs as hidden units.
#ifndef KILN_BENCH_RECURRENT_H_
#define KILN_BENCH_RECURRENT_H_

#include "bench/suite.h"
#include "test/harness/recurrent.h"

namespace kiln::bench {

inline void TimeLayer(benchmark::State& state, bool is_lstm) {
  const auto batch = static_cast<size_t>(state.range(1));
  const auto steps = static_cast<size_t>(state.range(2));
  Random random(1);
  RecurrentLayer layer;
  layer.is_lstm = is_lstm;
  layer.inputs = layer.hidden = static_cast<size_t>(state.range(0));
  layer.cell.flags = state.range(3) != 0 ? KILN_FAST : 0;
  layer.Randomize(random);
  const std::vector<float> packed = layer.Packed();
  const std::vector<float> x = random.Vector<float>(steps * batch * layer.inputs, -1, 1);
  std::vector<float> h(batch * layer.hidden);
  std::vector<float> c(h.size());
  std::vector<float> y(x.size());
  while (state.KeepRunning()) {
    const kiln_status status =
        steps == 1 ? layer.Step(packed.data(), batch, x.data(), h.data(), c.data(), nullptr)
                   : layer.Run(packed.data(), steps, batch, x.data(), h.data(), c.data(), y.data(),
                               nullptr);
    if (status != KILN_OK) state.SkipWithError(kiln_status_string(status));
  }
  state.counters["steps"] = {static_cast<double>(steps),
                             benchmark::Counter::kIsIterationInvariantRate};
  ReportCpuFrequency(state);
}

inline void RegisterLayer(const char* name, bool is_lstm) {
  benchmark::RegisterBenchmark(name, TimeLayer, is_lstm)
      ->ArgNames({"hidden", "batch", "steps", "fast"})
      ->ArgsProduct({{8, 16, 32, 64, 128, 256, 384}, {1, 16}, {1, 100}, {0, 1}});
}

}  // namespace kiln::bench

#endif  // KILN_BENCH_RECURRENT_H_
