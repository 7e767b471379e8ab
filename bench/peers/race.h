// Times rivals against each other in one process.
//
// On a shared machine a median can be twice the best time, and the clock speed drifts. So the
// contenders take turns, in short slices, and each keeps its best: all see the same conditions,
// and the ratio between them is far steadier than either time.

#ifndef KILN_BENCH_PEERS_RACE_H_
#define KILN_BENCH_PEERS_RACE_H_

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <functional>
#include <limits>
#include <string>
#include <vector>

namespace kiln::bench {

struct Contender {
  std::string name;
  std::function<void()> run;
};

struct RaceLength {
  double seconds = 2.0;  // For all contenders together.
  int min_rounds = 5;
};

// Seconds for one call, averaged over `calls` in a row.
inline double TimeCalls(const Contender& contender, size_t calls) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point start = Clock::now();
  for (size_t i = 0; i < calls; ++i) contender.run();
  return std::chrono::duration<double>(Clock::now() - start).count() / static_cast<double>(calls);
}

// Returns each contender's best time for one call, in seconds, in the order given.
inline std::vector<double> Race(const std::vector<Contender>& contenders, RaceLength length = {}) {
  // Long enough to dwarf the clock's own cost, short enough to fit between interruptions.
  constexpr double kSliceSeconds = 50e-6;
  // Shorter calls than this get an untimed call first, to refill the caches that a rival emptied.
  constexpr double kWarmUpBelowSeconds = 5e-3;

  std::vector<size_t> calls;
  for (const Contender& contender : contenders) {
    contender.run();  // Libraries compile code and allocate on their first call.
    size_t count = 1;
    while (TimeCalls(contender, count) * static_cast<double>(count) < kSliceSeconds) count *= 2;
    calls.push_back(count);
  }

  std::vector<double> best(contenders.size(), std::numeric_limits<double>::infinity());
  const auto end = std::chrono::steady_clock::now() + std::chrono::duration<double>(length.seconds);
  for (int round = 0; round < length.min_rounds || std::chrono::steady_clock::now() < end;
       ++round) {
    // Every other round goes backward. One call does not undo all that a rival did to the last
    // level of cache, so none should always follow the same rival.
    for (size_t turn = 0; turn < contenders.size(); ++turn) {
      const size_t i = round % 2 == 0 ? turn : contenders.size() - 1 - turn;
      if (best[i] < kWarmUpBelowSeconds) contenders[i].run();
      best[i] = std::min(best[i], TimeCalls(contenders[i], calls[i]));
    }
  }
  return best;
}

}  // namespace kiln::bench

#endif  // KILN_BENCH_PEERS_RACE_H_
