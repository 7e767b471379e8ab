// What every benchmark program shares.
#ifndef KILN_BENCH_SUITE_H_
#define KILN_BENCH_SUITE_H_

#include <benchmark/benchmark.h>

#include <cstddef>
#include <functional>
#include <string>

namespace kiln::bench {

// Registers `body(state, n)` at small sizes, and at sizes that fit L1, fit L2, and fit no cache.
// It reports elements/s, bytes/s and the CPU's frequency.
void RegisterAtEverySize(const std::string& name, size_t bytes_per_element,
                         const std::function<void(benchmark::State&, size_t)>& body);

// Adds the clock rate as measured just now, which follows turbo and throttling.
void ReportCpuFrequency(benchmark::State& state);

// Adds operations/s, two for each of one call's multiply-adds, and the clock rate.
void ReportMultiplyAdds(benchmark::State& state, size_t count);

// main() calls `registration` before it runs the benchmarks. Returns true, to fill a static.
bool AtStart(void (*registration)()) noexcept;

}  // namespace kiln::bench

#endif  // KILN_BENCH_SUITE_H_
