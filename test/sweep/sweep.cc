// Runs every f32 input, or 10^8 f64 inputs, through one op: once for each arithmetic class that
// this CPU can run. Prints a line of JSON for each. scripts/maths/sweep.py drives it.
// Beyond the op's domain, only its range is checked.
//
//   sweep OP [STRIDE]    takes one input in STRIDE, for emulators
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <map>

#include "test/harness/kernels.h"
#include "test/harness/oracle.h"
#include "test/sweep/inputs.h"
#include "test/sweep/subjects.h"

#ifdef KILN_HAVE_THREADS
#include <thread>
#endif

namespace kiln::sweep {
namespace {

// For plots, errors are kept by the top 11 bits of the input as an f32: four bins to a binade.
constexpr size_t kBins = 1 << 11;

size_t BinOf(float x) {
  uint32_t bits = 0;
  std::memcpy(&bits, &x, sizeof(bits));
  return bits >> 21;
}

struct Findings {
  std::string name;
  const kiln_kernel* kernel = nullptr;  // For a peer, the one whose unit it is measured in.
  bool is_peer = false;
  double error = 0, at = 0;
  uint64_t judged = 0;  // Inputs in the domain.
  uint64_t out_of_range = 0;
  uint64_t wrong_specials = 0;  // A NaN or an infinity lost or made up, or a wrong underflow.
  std::vector<double> bins = std::vector<double>(kBins);

  void Record(double input, double found) {
    // The smaller input wins a tie, so that the result does not depend on the threads.
    if (found > error || (found == error && input < at)) error = found, at = input;
  }

  void Merge(const Findings& other) {
    Record(other.at, other.error);
    judged += other.judged;
    out_of_range += other.out_of_range;
    wrong_specials += other.wrong_specials;
    for (size_t bin = 0; bin < kBins; bin++) bins[bin] = std::max(bins[bin], other.bins[bin]);
  }
};

template <typename T>
class Worker {
 public:
  explicit Worker(const kiln_spec& spec) : spec_(spec) {
    std::map<kiln_class, const kiln_kernel*> by_class;
    for (const kiln_kernel* kernel : RunnableKernels(spec.op)) {
      by_class.insert({kernel->arithmetic, kernel});
    }
    const char* const names[] = {"plain", "fma", "approx"};
    for (const auto& [arithmetic, kernel] : by_class) {
      runs_.emplace_back([this, function = kernel->function] { Run(function); });
      findings.push_back({names[arithmetic], kernel});
    }
    for (const Subject& peer : PeersOf(spec.op, x_.data(), y_.data())) {
      runs_.push_back(peer.run);
      findings.push_back({peer.name, findings[0].kernel, true});
    }
  }

  void Sweep(uint64_t block, uint64_t stride) {
    FillBlock(block, stride, x_.data());
    for (size_t i = 0; i < kBlock; i++) {
      const double argument = x_[i];
      if (!InDomain(argument)) continue;
      spec_.expect(&argument, &truths_[i]);
      rounded_[i] = static_cast<double>(truths_[i]);
    }
    for (size_t subject = 0; subject < runs_.size(); subject++) {
      runs_[subject]();
      Check(findings[subject]);
    }
  }

  std::vector<Findings> findings;

 private:
  void Run(kiln_function kernel) {
    const void* const input = x_.data();
    void* const output = y_.data();
    spec_.run(kernel, {kBlock, &input, &output, nullptr}, 1);
  }

  // NaN is in every domain.
  bool InDomain(double x) const {
    return !(x < spec_.arguments[0].lowest || x > spec_.arguments[0].highest);
  }

  void Check(Findings& found) const {
    const kiln_judge_promise promise = PromiseOf(*found.kernel);
    const kiln_unit unit = promise.unit;
    for (size_t i = 0; i < kBlock; i++) {
      const double actual = y_.Get(i);
      const double truth = rounded_[i];
      found.out_of_range += kiln_judge_out_of_range(&spec_, actual);
      if (!InDomain(x_[i])) continue;
      found.judged++;
      // Most f32 results are plainly no record: correctly rounded, or better than their bin's
      // worst.
      double& bin = found.bins[BinOf(static_cast<float>(x_[i]))];
      double least_unit = unit == KILN_UNIT_ULP ? std::abs(truth) * 0x1p-24 : 1;
      if (unit == KILN_UNIT_RELATIVE) least_unit = kiln_judge_magnitude(&spec_, x_[i], truth);
      if (spec_.output_type == KILN_SPEC_F32 &&
          (actual == static_cast<T>(truth) || (std::isnan(actual) && std::isnan(truth)) ||
           (std::abs(actual - truth) < bin * least_unit && std::abs(truth) < 1e38))) {
        continue;
      }
      const double input = x_[i];
      const kiln_judge_truth expected =
          kiln_judge_truth_of(&spec_, spec_.output_type, truths_[i], input,
                              kiln_judge_any_subnormal(&spec_, &input, 1));
      const double error = kiln_judge_error(&spec_, &promise, &expected, actual);
      if (std::isinf(error)) {
        found.wrong_specials++;
      } else {
        bin = std::max(bin, error);
        found.Record(input, error);
      }
    }
  }

  const kiln_spec& spec_;
  std::vector<T> x_ = std::vector<T>(kBlock + 16);
  Column y_ = Column(spec_.output_type, x_.size());
  std::vector<long double> truths_ = std::vector<long double>(kBlock);
  std::vector<double> rounded_ = std::vector<double>(kBlock);
  std::vector<std::function<void()>> runs_;
};

void ShowProgress(const char* op, uint64_t done, uint64_t total) {
  const bool terminal = isatty(STDERR_FILENO) != 0;
  const uint64_t marks = terminal ? 40 : 4;
  if (done * marks / total == (done - 1) * marks / total) return;
  std::fprintf(stderr, "%-18s [%-40s] %3d%%%c", op, std::string(done * 40 / total, '#').c_str(),
               static_cast<int>(done * 100 / total), terminal && done < total ? '\r' : '\n');
}

// Returns whether it is within its bound. Peers have none to break.
bool Report(const kiln_spec& spec, const Findings& found) {
  std::printf(R"({"op": "%s", "subject": "%s", "kernel": "%s", "inputs": %)" PRIu64
              R"(, "error": %.4g, "at": %.17g, "out_of_range": %)" PRIu64
              R"(, "wrong_specials": %)" PRIu64 R"(, "bins": [)",
              spec.op, found.name.c_str(), found.is_peer ? "" : found.kernel->name, found.judged,
              found.error, found.at, found.out_of_range, found.wrong_specials);
  for (size_t bin = 0; bin < kBins; bin++) std::printf("%s%.3g", bin ? ", " : "", found.bins[bin]);
  std::printf("]}\n");
  return found.is_peer || (found.error <= found.kernel->error_bound &&
                           found.out_of_range + found.wrong_specials == 0);
}

template <typename T>
bool Sweep(const kiln_spec& spec, uint64_t stride) {
  const uint64_t blocks = (kInputs<T> / kBlock + stride - 1) / stride;
  std::atomic<uint32_t> next(0);
  const auto work = [&](Worker<T>* worker) {
    for (uint64_t block = next++; block < blocks; block = next++) {
      worker->Sweep(block, stride);
      ShowProgress(spec.op, block + 1, blocks);
    }
  };
  std::deque<Worker<T>> workers;
  workers.emplace_back(spec);
#ifdef KILN_HAVE_THREADS
  std::vector<std::thread> threads;
  while (workers.size() < std::thread::hardware_concurrency()) {
    threads.emplace_back(work, &workers.emplace_back(spec));
  }
  work(&workers[0]);
  for (std::thread& thread : threads) thread.join();
#else
  work(&workers[0]);
#endif
  bool passed = true;
  for (size_t subject = 0; subject < workers[0].findings.size(); subject++) {
    Findings& found = workers[0].findings[subject];
    for (size_t i = 1; i < workers.size(); i++) found.Merge(workers[i].findings[subject]);
    passed &= Report(spec, found);
  }
  return passed;
}

}  // namespace
}  // namespace kiln::sweep

int main(int argc, char** argv) {
  const uint64_t stride = argc == 3 ? std::strtoull(argv[2], nullptr, 10) : 1;
  for (const kiln_spec* const* each = kiln_specs; *each != nullptr && argc >= 2; each++) {
    const kiln_spec& spec = **each;
    if (std::string_view(spec.op) != argv[1] || spec.inputs + spec.scalars != 1) continue;
    if (spec.expect == nullptr || kiln_spec_is_half(spec.input_type)) break;
    if (argc > 3 || stride == 0 || stride > 1 << 20) break;
    const bool passed = spec.input_type == KILN_SPEC_F32 ? kiln::sweep::Sweep<float>(spec, stride)
                                                         : kiln::sweep::Sweep<double>(spec, stride);
    return passed ? 0 : 1;
  }
  std::fprintf(stderr,
               "usage: sweep OP [STRIDE], where OP maps one f32 or f64, such as f32-vexp\n");
  return 2;
}
