#include "bench/suite.h"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <utility>
#include <vector>

#ifdef KILN_HAVE_CPUINFO
#include <cpuinfo.h>
#endif

namespace kiln::bench {
namespace {

// The defaults are for targets without cpuinfo.
struct Caches {
  size_t l1 = size_t{32} << 10;
  size_t l2 = size_t{256} << 10;
  size_t largest = size_t{8} << 20;
};

Caches CacheSizes() {
  Caches caches;
#ifdef KILN_HAVE_CPUINFO
  if (cpuinfo_initialize() && cpuinfo_get_l1d_caches_count() > 0) {
    caches.l1 = cpuinfo_get_l1d_cache(0)->size;
    if (cpuinfo_get_l2_caches_count() > 0) caches.l2 = cpuinfo_get_l2_cache(0)->size;
    caches.largest = cpuinfo_get_max_cache_size();
  }
#endif
  return caches;
}

std::vector<void (*)()>& Registrations() {
  static std::vector<void (*)()> registrations;
  return registrations;
}

}  // namespace

void ReportCpuFrequency([[maybe_unused]] benchmark::State& state) {
#ifndef __wasm__  // An engine would fold the chain.
  // A chain of dependent additions runs at one a cycle.
  constexpr int kAdditions = 1 << 17;
  double best_seconds = 1;
  for (int round = 0; round < 8; round++) {
    uintptr_t sum = 0;
    uintptr_t step = 1;
    const auto start = std::chrono::steady_clock::now();
#pragma GCC unroll 32
    for (int i = 0; i < kAdditions; i++) {
      sum += step;
      asm volatile("" : "+r"(sum), "+r"(step));
    }
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    best_seconds = std::min(best_seconds, taken.count());
  }
  state.counters["cpu_hz"] = kAdditions / best_seconds;
#endif
}

void RegisterAtEverySize(const std::string& name, size_t bytes_per_element,
                         const std::function<void(benchmark::State&, size_t)>& body) {
  const Caches caches = CacheSizes();
  std::vector<std::pair<std::string, size_t>> sizes;
  for (const size_t n : {7, 30, 100, 256, 512, 1024}) sizes.emplace_back("n", n);
  for (const auto& [level, bytes] : {std::pair{"L1", caches.l1 / 2}, std::pair{"L2", caches.l2 / 2},
                                     std::pair{"memory", caches.largest * 4}}) {
    sizes.emplace_back(level, bytes / bytes_per_element / 64 * 64);
  }
  for (const auto& [label, size] : sizes) {
    std::string full_name = name;
    full_name.append("/").append(label).append(":").append(std::to_string(size));
    benchmark::RegisterBenchmark(full_name.c_str(), [=, n = size](benchmark::State& state) {
      body(state, n);
      const double elements = static_cast<double>(state.iterations()) * static_cast<double>(n);
      state.counters["elements"] = {elements, benchmark::Counter::kIsRate};
      state.counters["bytes"] = {elements * static_cast<double>(bytes_per_element),
                                 benchmark::Counter::kIsRate};
      ReportCpuFrequency(state);
    });
  }
}

void ReportMultiplyAdds(benchmark::State& state, size_t count) {
  state.counters["operations"] = {2.0 * static_cast<double>(count),
                                  benchmark::Counter::kIsIterationInvariantRate};
  ReportCpuFrequency(state);
}

bool AtStart(void (*registration)()) noexcept {
  Registrations().push_back(registration);
  return true;
}

}  // namespace kiln::bench

int main(int argc, char** argv) {
  // An op has a hundred benchmarks or more. The user's own flags come later, and so win.
  char shorter[] = "--benchmark_min_time=0.05";
  std::vector<char*> arguments(argv, argv + argc);
  arguments.insert(arguments.begin() + 1, shorter);
  argc++;
  benchmark::Initialize(&argc, arguments.data());
  if (benchmark::ReportUnrecognizedArguments(argc, arguments.data())) return 2;
  for (void (*registration)() : kiln::bench::Registrations()) registration();
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  return 0;
}
