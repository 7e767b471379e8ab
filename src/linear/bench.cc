#include "bench/suite.h"
#include "test/harness/kernels.h"
#include "test/harness/stored_weights.h"

namespace kiln::bench {
namespace {

constexpr size_t kSide = 2048;

void TimeLayer(benchmark::State& state, const Storage* storage, const kiln_kernel* kernel,
               size_t m) {
  Random random(1);
  kiln_linear_options options = {};
  options.kernel = kernel;
  const std::vector<char> packed = StoredWeights(*storage, kSide, kSide, random).Pack(&options);
  const auto x = random.Vector<float>(m * kSide, -1, 1);
  std::vector<float> y(m * kSide);
  kiln_status status =
      kiln_f32_linear_packed_workspace_size(m, kSide, kSide, &options, &options.workspace_size);
  std::vector<char> workspace(options.workspace_size);
  options.workspace = workspace.data();
  while (state.KeepRunning()) {
    status |= kiln_f32_linear_packed(m, kSide, kSide, x.data(), kSide, packed.data(), y.data(),
                                     kSide, &options);
  }
  if (status != KILN_OK) state.SkipWithError("the layer failed");
  ReportMultiplyAdds(state, m * kSide * kSide);
}

void RegisterLayers() {
  for (const Storage& storage : Storages()) {
    for (const kiln_kernel* kernel : RunnableKernels(storage.op)) {
      for (const size_t m : {1, 4, 128}) {
        const std::string name =
            storage.op + "/" + VariantOf(*kernel) + "/" + std::to_string(m) + "x2048x2048";
        benchmark::RegisterBenchmark(name.c_str(), TimeLayer, &storage, kernel, m);
      }
    }
  }
}

const bool registered = AtStart(RegisterLayers);

}  // namespace
}  // namespace kiln::bench
