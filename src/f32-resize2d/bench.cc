#include "bench/suite.h"
#include "test/harness/kernels.h"
#include "test/harness/random.h"

namespace kiln::bench {
namespace {

void TimeDoubling(benchmark::State& state, const kiln_kernel* kernel, size_t channels,
                  kiln_resize_mode mode) {
  constexpr size_t kSide = 32;
  const kiln_resize2d_shape shape = {
      channels, {2 * kSide, 2 * kSide}, mode, KILN_GRID_HALF_PIXEL, {}, {}};
  const kiln_resize_options options = {0, nullptr, kernel, {}};
  const auto x = Random(1).Vector<float>(kSide * kSide * channels, -1, 1);
  std::vector<float> y(4 * x.size());
  while (state.KeepRunning()) {
    const kiln_status status =
        kiln_f32_resize2d(&shape, 1, kSide, kSide, x.data(), y.data(), &options);
    if (status != KILN_OK) state.SkipWithError(kiln_status_string(status));
  }
  state.counters["outputs"] = {static_cast<double>(y.size()),
                               benchmark::Counter::kIsIterationInvariantRate};
  ReportCpuFrequency(state);
}

void RegisterResizing() {
  for (const size_t channels : {3, 64}) {
    for (const kiln_resize_mode mode : {KILN_RESIZE_LINEAR, KILN_RESIZE_FLOOR}) {
      for (const kiln_kernel* kernel : RunnableKernels("f32-resize2d")) {
        const std::string name = "f32-resize2d/" + VariantOf(*kernel) +
                                 (mode == KILN_RESIZE_LINEAR ? "/linear/" : "/nearest/") +
                                 std::to_string(channels);
        benchmark::RegisterBenchmark(name.c_str(), TimeDoubling, kernel, channels, mode);
      }
    }
  }
}

const bool registered = AtStart(RegisterResizing);

}  // namespace
}  // namespace kiln::bench
