// For each op on vectors: the kernel chosen on this CPU, its checked error, and its speed-up over
// scalar code, not unrolled if there is such a variant. With --all, the same for every variant.
// Fails if an error is beyond its bound.
#include <cstdio>
#include <string_view>

#include "bench/peers/race.h"
#include "bench/workload.h"
#include "test/harness/kernels.h"
#include "test/harness/oracle.h"

namespace kiln::bench {
namespace {

constexpr size_t kElements = 1024;
constexpr const char* kUnits[] = {"ULP", "abs", "rel"};

bool Survey(const kiln_spec& spec, bool all_variants) {
  std::vector<const kiln_kernel*> kernels;
  size_t baseline = 0;
  for (const kiln_kernel* kernel : RunnableKernels(spec.op)) {
    const bool is_baseline = kernel->features == 0 && (kernel->tile == 1 || baseline == 0);
    if (is_baseline) baseline = kernels.size();
    if (kernels.empty() || is_baseline || all_variants) kernels.push_back(kernel);
  }

  constexpr size_t kRepeats = 8;
  const Workload workload(spec, kElements);
  std::vector<Contender> contenders;
  contenders.reserve(kernels.size());
  for (const kiln_kernel* kernel : kernels) {
    contenders.push_back({kernel->name, [&, kernel] { workload.Run(kernel->function, kRepeats); }});
  }
  const std::vector<double> seconds = Race(contenders, {all_variants ? 0.6 : 0.15});

  const Oracle oracle(SearchingBatches(spec, size_t{1} << 17));
  bool within_bounds = true;
  for (size_t i = 0; i < (all_variants ? kernels.size() : 1); i++) {
    const kiln_kernel& kernel = *kernels[i];
    const WorstCase worst = oracle.Measure(kernel);
    std::printf("%-18s %-26s %9.3g %7.3g %-4s %11.3f %8.1fx\n", spec.op, VariantOf(kernel).c_str(),
                worst.error, kernel.error_bound, kUnits[kernel.error_unit],
                seconds[i] * 1e9 / kRepeats / kElements, seconds[baseline] / seconds[i]);
    if (worst.error > kernel.error_bound) {
      std::printf("  beyond its bound: %s\n", worst.where.c_str());
      within_bounds = false;
    }
  }
  return within_bounds;
}

}  // namespace
}  // namespace kiln::bench

int main(int argc, char** argv) {
  bool all_variants = false;
  std::string filter;
  for (const std::string_view argument : std::vector<std::string_view>(argv + 1, argv + argc)) {
    if (argument == "--all") {
      all_variants = true;
    } else {
      filter = argument;
    }
  }
  std::vector<const kiln_spec*> specs;
  for (const kiln_spec* const* spec = kiln_specs; *spec != nullptr; spec++) {
    if (std::string_view((*spec)->op).find(filter) != std::string_view::npos)
      specs.push_back(*spec);
  }
  if (specs.empty()) {
    std::fprintf(stderr, "No op matches '%s'. Usage: survey [--all] [PART_OF_NAME]\n",
                 filter.c_str());
    return 2;
  }
  std::printf("%-18s %-26s %9s %7s %-4s %11s %9s\n", "op", "kernel", "error", "bound", "",
              "ns/element", "vs scalar");
  bool passed = true;
  for (const kiln_spec* spec : specs) passed &= kiln::bench::Survey(*spec, all_variants);
  return passed ? 0 : 1;
}
