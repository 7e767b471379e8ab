#include "bench/suite.h"
#include "test/harness/kernels.h"
#include "test/harness/random.h"

namespace kiln::bench {
namespace {

void TimeRows(benchmark::State& state, const kiln_kernel* kernel, size_t n, bool is_argmax) {
  constexpr size_t kRows = 512;
  const kiln_rows_options options = {0, nullptr, kernel, {}};
  const auto x = Random(1).Vector<float>(kRows * n, -8, 8);
  std::vector<float> y(x.size());
  std::vector<size_t> indices(kRows);
  while (state.KeepRunning()) {
    const kiln_status status =
        is_argmax ? kiln_f32_argmax_rows(kRows, n, x.data(), n, indices.data(), &options)
                  : kiln_f32_softmax_rows(kRows, n, x.data(), n, y.data(), n, &options);
    if (status != KILN_OK) state.SkipWithError(kiln_status_string(status));
  }
  state.counters["rows"] = {kRows, benchmark::Counter::kIsIterationInvariantRate};
  ReportCpuFrequency(state);
}

void RegisterRows() {
  for (const bool is_argmax : {false, true}) {
    for (const size_t n : {2, 21}) {
      for (const kiln_kernel* kernel : RunnableKernels("f32-rows")) {
        const std::string name = "f32-rows/" + VariantOf(*kernel) +
                                 (is_argmax ? "/argmax/" : "/softmax/") + std::to_string(n);
        benchmark::RegisterBenchmark(name.c_str(), TimeRows, kernel, n, is_argmax);
      }
    }
  }
}

const bool registered = AtStart(RegisterRows);

}  // namespace
}  // namespace kiln::bench
