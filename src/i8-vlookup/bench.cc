#include "bench/suite.h"
#include "test/harness/kernels.h"
#include "test/harness/random.h"

namespace kiln::bench {
namespace {

void TimeLookup(benchmark::State& state, const kiln_kernel* kernel) {
  using Kernel = void (*)(size_t, const uint8_t*, uint8_t, const uint8_t*, uint8_t*);
  const auto x = Random(1).Vector<uint8_t>(8192, 0, 256);
  std::vector<uint8_t> y(x.size());
  while (state.KeepRunning()) {
    reinterpret_cast<Kernel>(kernel->function)(x.size(), x.data(), 0, x.data(), y.data());
  }
  state.counters["elements"] = {static_cast<double>(y.size()),
                                benchmark::Counter::kIsIterationInvariantRate};
  ReportCpuFrequency(state);
}

void RegisterLookups() {
  for (const kiln_kernel* kernel : RunnableKernels("i8-vlookup")) {
    benchmark::RegisterBenchmark(("i8-vlookup/" + VariantOf(*kernel)).c_str(), TimeLookup, kernel);
  }
}

const bool registered = AtStart(RegisterLookups);

}  // namespace
}  // namespace kiln::bench
