// Times every variant that this CPU can run, and the dispatched call.
#include "bench/suite.h"
#include "bench/workload.h"
#include "test/harness/kernels.h"

namespace kiln::bench {
namespace {

void Register(const kiln_spec& spec, const std::string& variant, kiln_function function) {
  RegisterAtEverySize(std::string(spec.op) + "/" + variant, Workload::BytesPerElement(spec),
                      [&spec, function](benchmark::State& state, size_t n) {
                        const Workload workload(spec, n);
                        const size_t repeats = 1 + 4096 / n;
                        while (state.KeepRunningBatch(static_cast<int64_t>(repeats))) {
                          workload.Run(function, repeats);
                        }
                      });
}

const bool registered = AtStart([] {
  for (const kiln_spec* const* spec = kiln_specs; *spec != nullptr; spec++) {
    const std::vector<const kiln_kernel*> kernels = RunnableKernels((*spec)->op);
    benchmark::AddCustomContext(std::string((*spec)->op) + " dispatches to", kernels[0]->name);
    if ((*spec)->direct != nullptr) Register(**spec, "dispatched", (*spec)->direct);
    for (const kiln_kernel* kernel : kernels)
      Register(**spec, VariantOf(*kernel), kernel->function);
  }
});

}  // namespace
}  // namespace kiln::bench
