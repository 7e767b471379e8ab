// One line of the scoreboard: Kiln against its peers on one job. Every race takes these arguments:
//
//   [--isa=avx2|avxvnni|widest] [--seconds=S] [--json] [--onnxruntime=LIBRARY] [FILTER]...
//
// A job runs if it matches any filter: each of the filter's words starts a word of the job's name
// or section. So "f32 packed 1x" is the packed f32 products of one row. S is the time for a job.
#ifndef KILN_BENCH_PEERS_SCORE_H_
#define KILN_BENCH_PEERS_SCORE_H_

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

#include "bench/peers/race.h"
#include "include/kiln.h"

namespace kiln::bench {

inline void Require(bool succeeded, const char* what) {
  if (succeeded) return;
  std::fprintf(stderr, "Failed: %s\n", what);
  std::exit(1);
}

inline void Require(kiln_status status) {
  if (status != KILN_OK) Require(false, kiln_status_string(status));
}

struct Settings {
  std::string isa = "widest";
  double seconds = 0.25;
  bool json = false;
  std::string onnxruntime, models;  // Paths. Only races of whole models need the second.
  std::vector<std::string> filters;
};

inline Settings settings;

inline bool IsCapped() { return settings.isa != "widest"; }

inline void ReadArguments(int argc, char** argv) {
  for (const std::string& argument : std::vector<std::string>(argv + 1, argv + argc)) {
    const std::string value = argument.substr(argument.find('=') + 1);
    if (argument == "--json") {
      settings.json = true;
    } else if (argument.rfind("--isa=", 0) == 0) {
      Require(value == "avx2" || value == "avxvnni" || value == "widest",
              "--isa takes avx2, avxvnni or widest");
      settings.isa = value;
    } else if (argument.rfind("--onnxruntime=", 0) == 0) {
      settings.onnxruntime = value;
    } else if (argument.rfind("--models=", 0) == 0) {
      settings.models = value;
    } else if (argument.rfind("--seconds=", 0) == 0) {
      settings.seconds = std::strtod(value.c_str(), nullptr);
      Require(settings.seconds > 0, "--seconds takes a positive number");
    } else {
      Require(argument[0] != '-',
              "use [--isa=avx2|avxvnni|widest] [--seconds=S] [--json] [--onnxruntime=LIBRARY] "
              "[FILTER]");
      settings.filters.push_back(argument);
    }
  }
}

inline bool IsWanted(const std::string& name) {
  const auto matches = [words = " " + name](const std::string& filter) {
    for (size_t at = 0, end = 0; at < filter.size(); at = end + 1) {
      end = std::min(filter.find(' ', at), filter.size());
      if (words.find(" " + filter.substr(at, end - at)) == std::string::npos) return false;
    }
    return true;
  };
  return settings.filters.empty() ||
         std::any_of(settings.filters.begin(), settings.filters.end(), matches);
}

struct Entrant : Contender {
  // Whether the last run gave the right output. Unset where there is nothing to compare it with.
  std::function<bool()> is_right = nullptr;
};

constexpr char kAgainstItself[] = "Kiln against itself";

struct Job {
  std::string section, name;
  double target = 0;        // The ratio that Kiln aims for, or 0.
  size_t repeats = 1;       // Calls in one run of each entrant.
  double allowance_ns = 0;  // Taken off Kiln's time before it is held against the target.

  bool IsWanted() const { return bench::IsWanted(name + " " + section); }
};

struct Result {
  std::string name;
  double ns;  // Of one call.
  bool is_checked, is_wrong;
};

// A wrong entrant is still timed, and marked.
inline std::vector<Result> Measure(const std::vector<Entrant>& entrants, size_t repeats,
                                   double share_of_time = 1) {
  std::vector<Result> results;
  for (const Entrant& entrant : entrants) {
    entrant.run();
    const bool is_checked = entrant.is_right != nullptr;
    results.push_back({entrant.name, 0, is_checked, is_checked && !entrant.is_right()});
  }
  const std::vector<double> seconds =
      Race({entrants.begin(), entrants.end()}, {settings.seconds * share_of_time});
  for (size_t i = 0; i < results.size(); i++) {
    results[i].ns = seconds[i] * 1e9 / static_cast<double>(repeats);
  }
  return results;
}

inline void PrintJson(const Job& job, const std::vector<Result>& results) {
  std::printf(R"({"section": "%s", "job": "%s", "target": %g, "allowance_ns": %g, "entrants": [)",
              job.section.c_str(), job.name.c_str(), job.target, job.allowance_ns);
  for (const Result& result : results) {
    const char* verdict = result.is_wrong ? "false" : "true";
    std::printf(R"(%s{"name": "%s", "ns": %.5g, "right": %s})", &result == &results[0] ? "" : ", ",
                result.name.c_str(), result.ns, result.is_checked ? verdict : "null");
  }
  std::printf("]}\n");
}

inline std::map<std::string, std::vector<double>> ratios_by_section;
inline bool kiln_was_wrong = false;

// The ratio to the fastest correct peer, then Kiln's time and the peers', the fastest first.
inline void PrintLine(const Job& job, std::vector<Result> results) {
  std::sort(results.begin() + 1, results.end(),
            [](const Result& a, const Result& b) { return a.ns < b.ns; });
  const auto rival = std::find_if(results.begin() + 1, results.end(),
                                  [](const Result& result) { return !result.is_wrong; });
  std::printf("%-38s", job.name.c_str());
  if (rival == results.end()) {
    std::printf("%11s", "");
  } else {
    const bool is_missed = rival->ns < job.target * (results[0].ns - job.allowance_ns);
    ratios_by_section[job.section].push_back(rival->ns / results[0].ns);
    std::printf(" %5.2f %-4s", rival->ns / results[0].ns, is_missed ? "MISS" : "");
  }
  for (const Result& result : results) {
    const bool is_long = result.ns >= 1000;
    std::printf(" | %s %.*f %s%s", result.name.c_str(), is_long ? 2 : 1,
                is_long ? result.ns / 1000 : result.ns, is_long ? "us" : "ns",
                result.is_wrong ? " WRONG" : "");
  }
  std::printf("\n");
}

// Kiln comes first.
inline void Report(const Job& job, const std::vector<Result>& results) {
  kiln_was_wrong |= results[0].is_wrong;
  settings.json ? PrintJson(job, results) : PrintLine(job, results);
  std::fflush(stdout);
}

inline void Score(const Job& job, const std::vector<Entrant>& entrants, double share_of_time = 1) {
  if (job.IsWanted()) Report(job, Measure(entrants, job.repeats, share_of_time));
}

// Sums up each section, and returns the program's exit status.
inline int Finish() {
  for (const auto& [section, ratios] : ratios_by_section) {
    double logs = 0;
    for (const double ratio : ratios) logs += std::log(ratio);
    std::printf("%s: %zu jobs, geometric mean %.2f, worst %.2f\n", section.c_str(), ratios.size(),
                std::exp(logs / static_cast<double>(ratios.size())),
                *std::min_element(ratios.begin(), ratios.end()));
  }
  if (kiln_was_wrong) std::fprintf(stderr, "Kiln's output was wrong.\n");
  return kiln_was_wrong ? 1 : 0;
}

}  // namespace kiln::bench

#endif  // KILN_BENCH_PEERS_SCORE_H_
