#include "bench/suite.h"
#include "test/harness/kernels.h"
#include "test/harness/random.h"

namespace kiln::bench {
namespace {

// The pooling layer of a ResNet.
void TimePooling(benchmark::State& state, const kiln_kernel* kernel, bool averages) {
  constexpr size_t kSide = 112, kChannels = 64;
  const kiln_pool2d_shape shape = {kChannels, {3, 3}, {2, 2}, {}, {1, 1, 1, 1}, {}};
  const kiln_pool_options options = {0, nullptr, nullptr, 0, kernel, {}};
  const auto x = Random(1).Vector<int8_t>(kSide * kSide * kChannels, -128, 127);
  std::vector<int8_t> y(x.size() / 4);
  const kiln_requantization alike = {1, 1, nullptr, 0, 0, 0, 0, KILN_ROUND_FP32, {}};
  while (state.KeepRunning()) {
    const kiln_status status =
        averages
            ? kiln_qs8_average_pool2d(&shape, 1, kSide, kSide, x.data(), y.data(), &alike, &options)
            : kiln_qs8_max_pool2d(&shape, 1, kSide, kSide, x.data(), y.data(), &options);
    if (status != KILN_OK) state.SkipWithError(kiln_status_string(status));
  }
  state.counters["outputs"] = {static_cast<double>(y.size()),
                               benchmark::Counter::kIsIterationInvariantRate};
  ReportCpuFrequency(state);
}

void RegisterPooling() {
  for (const bool averages : {false, true}) {
    for (const kiln_kernel* kernel : RunnableKernels("i8-pool2d")) {
      const std::string name = "i8-pool2d/" + VariantOf(*kernel) + (averages ? "/average" : "/max");
      benchmark::RegisterBenchmark(name.c_str(), TimePooling, kernel, averages);
    }
  }
}

const bool registered = AtStart(RegisterPooling);

}  // namespace
}  // namespace kiln::bench
