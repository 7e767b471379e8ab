// One line of the scoreboard: Kiln against its peers on one job, printed as JSON.
#ifndef KILN_BENCH_PEERS_SCORE_H_
#define KILN_BENCH_PEERS_SCORE_H_

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include "bench/peers/race.h"
#include "include/kiln.h"

namespace kiln::bench {

struct Entrant : Contender {
  // Whether the last run gave the right output. Unset where there is nothing to compare it with.
  std::function<bool()> is_right = nullptr;
};

struct Job {
  std::string section, name;
  double target = 0;   // The ratio that Kiln aims for, or 0.
  size_t repeats = 1;  // Calls in one run of each entrant.
  // For the share of the machine's limit: one call's floating-point operations, or its traffic.
  double flops = 0, bytes = 0;
  double allowance_ns = 0;  // Taken off Kiln's time before it is held against the target.
};

// KILN_RACE_SECONDS stretches or shortens every race.
inline RaceLength DefaultLength() {
  const char* seconds = std::getenv("KILN_RACE_SECONDS");
  return {seconds != nullptr ? std::strtod(seconds, nullptr) : 1.0};
}

// Kiln is the first entrant. A peer that is wrong is still timed, and marked.
inline void Score(const Job& job, const std::vector<Entrant>& entrants,
                  RaceLength length = DefaultLength()) {
  std::vector<const char*> verdicts;
  for (const Entrant& entrant : entrants) {
    entrant.run();
    const bool checked = entrant.is_right != nullptr;
    verdicts.push_back(!checked ? "null" : entrant.is_right() ? "true" : "false");
  }
  const std::vector<double> seconds = Race({entrants.begin(), entrants.end()}, length);
  std::printf(
      R"({"section": "%s", "job": "%s", "target": %g, "flops": %g, "bytes": %g, "allowance_ns": %g, )"
      R"("entrants": [)",
      job.section.c_str(), job.name.c_str(), job.target, job.flops, job.bytes, job.allowance_ns);
  for (size_t i = 0; i < entrants.size(); i++) {
    std::printf(R"(%s{"name": "%s", "ns": %.6g, "right": %s})", i == 0 ? "" : ", ",
                entrants[i].name.c_str(), seconds[i] * 1e9 / static_cast<double>(job.repeats),
                verdicts[i]);
  }
  std::printf("]}\n");
  std::fflush(stdout);
}

inline void Require(bool succeeded, const char* what) {
  if (succeeded) return;
  std::fprintf(stderr, "Failed: %s\n", what);
  std::exit(1);
}

inline void Require(kiln_status status) { Require(status == KILN_OK, kiln_status_string(status)); }

}  // namespace kiln::bench

#endif  // KILN_BENCH_PEERS_SCORE_H_
