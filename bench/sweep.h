// Times pairs of sizes, and reports those whose smaller takes longer.
#ifndef KILN_BENCH_SWEEP_H_
#define KILN_BENCH_SWEEP_H_

#include "bench/peers/score.h"

namespace kiln::bench {

using Calls = std::function<void(size_t count)>;

// A piece of work, and its best time so far.
struct Timed {
  size_t size;
  Calls calls;
  double ns = INFINITY;

  // A slice of a few microseconds, after one call to fill the caches.
  void Time() {
    calls(1);
    const size_t count = 1 + static_cast<size_t>(4000 / ns);
    const auto start = std::chrono::steady_clock::now();
    calls(count);
    const std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - start;
    ns = std::min(ns, std::max(time.count(), 1.0) / static_cast<double>(count));
  }
};

struct Pair {
  Timed less, more;
};

// A cliff is a pair whose smaller work takes longer by both of these.
struct Limit {
  double ns, share;

  double Excess(const Pair& pair) const {
    return (pair.less.ns - pair.more.ns) / std::max(ns, share * pair.more.ns);
  }
};

inline size_t RoundUp(size_t size, size_t step) { return (size + step - 1) / step * step; }

// Such as "1-7,9".
inline std::string Ranges(const std::vector<size_t>& sizes) {
  std::string text;
  for (size_t first = 0, last = 0; first < sizes.size(); first = ++last) {
    while (last + 1 < sizes.size() && sizes[last + 1] == sizes[last] + 1) last++;
    text.append(first == 0 ? "" : ",").append(std::to_string(sizes[first]));
    if (last != first) text.append("-").append(std::to_string(sizes[last]));
  }
  return text;
}

struct Tally {
  size_t pairs = 0, cliffs = 0;
};
inline std::map<std::string, Tally> tallies;

// Noise only adds time. So a pair is a cliff only if it still is after many more tries.
inline void Sweep(const char* section, const std::string& name, Limit limit,
                  std::vector<Pair> pairs) {
  for (int pass = 0; pass < 24; pass++) {
    for (Pair& pair : pairs) {
      if (pass >= 3 && limit.Excess(pair) <= 1) continue;
      for (int turn = 0; turn < 3; turn++) {
        pair.less.Time();
        pair.more.Time();
      }
    }
  }
  std::vector<size_t> cliffs;
  const Pair* worst = pairs.data();
  for (const Pair& pair : pairs) {
    if (limit.Excess(pair) > 1) cliffs.push_back(pair.less.size);
    if (limit.Excess(pair) > limit.Excess(*worst)) worst = &pair;
  }
  tallies[section].pairs += pairs.size();
  tallies[section].cliffs += cliffs.size();
  if (settings.json) {
    std::printf(R"({"section": "%s", "sweep": "%s", "pairs": %zu, "cliffs": %zu, "at": "%s", )"
                R"("less": %zu, "less_ns": %.5g, "more": %zu, "more_ns": %.5g})"
                "\n",
                section, name.c_str(), pairs.size(), cliffs.size(), Ranges(cliffs).c_str(),
                worst->less.size, worst->less.ns, worst->more.size, worst->more.ns);
  } else {
    std::printf("%-42s %3zu: %8.1f ns, %3zu: %8.1f ns%s%s\n", name.c_str(), worst->less.size,
                worst->less.ns, worst->more.size, worst->more.ns,
                cliffs.empty() ? "" : "  CLIFF at ", Ranges(cliffs).c_str());
  }
  std::fflush(stdout);
}

}  // namespace kiln::bench

#endif  // KILN_BENCH_SWEEP_H_
