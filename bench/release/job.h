// One job of the race against the release: its buffers, and the comparison of the two copies.
#ifndef KILN_BENCH_RELEASE_JOB_H_
#define KILN_BENCH_RELEASE_JOB_H_

#include <dlfcn.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <tuple>

#include "bench/peers/race.h"
#include "test/harness/random.h"
#include "test/harness/spec.h"

inline kiln_cpu_features raced_features;

extern "C" {
// The release's specs again, calling the tree's functions.
extern const kiln_spec* const tree_specs[];
const kiln_kernel* tree_kernel_at(size_t index);

kiln_cpu_features real_cpu_detect();
}

// The function of this name in the copy whose prefix is `side`.
#define API(name) \
  reinterpret_cast<decltype(&kiln_##name)>(dlsym(RTLD_DEFAULT, (side + "_" #name).c_str()))

namespace kiln::bench {

using Run = std::function<void()>;
using Side = const std::string&;
using std::to_string;

inline std::string raced_isa;
inline RaceLength race_length;
inline std::vector<std::string> chosen_names;

inline std::map<std::string, kiln_cpu_features> RunnableIsas() {
  std::map<std::string, kiln_cpu_features> isas;
  for (size_t index = 0; const kiln_kernel* kernel = tree_kernel_at(index); index++) {
    if ((kernel->features & ~real_cpu_detect()) == 0) isas[kernel->isa] |= kernel->features;
  }
  return isas;
}

inline const kiln_kernel& BestKernel(Side side, const char* op) {
  const kiln_kernel* kernel = API(kernel_best)(op, raced_features, 0);
  if (kernel != nullptr) return *kernel;
  std::fprintf(stderr, "The copy with prefix %s has no %s\n", side.c_str(), op);
  std::exit(1);
}

inline void Require(kiln_status status) {
  if (status == KILN_OK) return;
  std::fprintf(stderr, "Failed: %s\n", kiln_status_string(status));
  std::exit(1);
}

// Owns a job's buffers. Both sides use the same operands, so that addresses favour neither.
class Job {
 public:
  // `kernel_op` is the op whose kernels do the work, if `op` has none.
  Job(const char* op, const std::string& shape, const char* kernel_op = nullptr)
      : name_(op + (" (" + shape + ")")), kernel_op_(kernel_op != nullptr ? kernel_op : op) {}

  // Each buffer has its own offset in a page, so that loads do not appear to depend on stores.
  template <typename T>
  T* Scratch(size_t count) {
    uint8_t* bytes = buffers_.emplace_back(count * sizeof(T) + 4096).data();
    const size_t offset = (++slot_ * 320 - reinterpret_cast<uintptr_t>(bytes)) % 4096;
    return reinterpret_cast<T*>(bytes + offset);
  }

  template <typename T>
  T* Input(size_t count, double low, double high) {
    T* values = Scratch<T>(count);
    for (size_t i = 0; i < count; i++) values[i] = static_cast<T>(random_.Uniform(low, high));
    return values;
  }

  void* Input(kiln_spec_type type, size_t count) {
    if (kiln_spec_is_byte(type)) return Input<uint8_t>(count, 0, 256);
    void* values = Scratch<uint8_t>(count * kiln_spec_size(type));
    fillers_.emplace_back([=](double limit) {
      for (size_t i = 0; i < count; i++) {
        kiln_spec_set(type, values, i, random_.Uniform(-limit, limit));
      }
    });
    return values;
  }

  template <typename T>
  T* Output(size_t count) {
    T* values = Scratch<T>(count);
    outputs_.emplace_back(reinterpret_cast<char*>(values), count * sizeof(T));
    return values;
  }

  // `prepare` gives a side's run, which makes `calls` calls.
  void Compare(const std::function<Run(Side)>& prepare, size_t calls = 1) {
    if (!IsWanted()) return;
    std::vector<Contender> sides;
    const size_t first_own_slot = slot_;
    for (const char* side : {"kiln", "tree"}) {
      slot_ = first_own_slot;
      sides.push_back({side, prepare(side)});
    }
    bool same = true;
    // From subnormals to overflow. The last range stays for the timing.
    for (const double limit : {1e-38, 1e-3, 1.0, 120.0, 800.0, 1e30, 8.0}) {
      for (const auto& fill : fillers_) fill(limit);
      same &= BitsOf(sides[0].run) == BitsOf(sides[1].run);
    }
    const std::vector<double> seconds = Race(sides, race_length);
    const double ns = 1e9 / static_cast<double>(calls);
    std::printf("%s\t%g\t%g\t%d\n", name_.c_str(), seconds[0] * ns, seconds[1] * ns, same);
  }

  bool IsWanted() const {
    // Where both sides fall back on an older ISA, that ISA's race covers the job.
    if (BestKernel("kiln", kernel_op_).isa != raced_isa &&
        BestKernel("tree", kernel_op_).isa != raced_isa) {
      return false;
    }
    const auto matches = [&](const std::string& name) { return name_.find(name) != name_.npos; };
    return chosen_names.empty() || std::any_of(chosen_names.begin(), chosen_names.end(), matches);
  }

 private:
  std::string BitsOf(const Run& run) const {
    for (const auto& [bytes, size] : outputs_) std::memset(bytes, 0, size);
    run();
    std::string bits;
    for (const auto& [bytes, size] : outputs_) bits.append(bytes, size);
    return bits;
  }

  std::string name_;
  const char* kernel_op_;
  size_t slot_ = 0;
  Random random_{1};
  std::vector<std::vector<uint8_t>> buffers_;
  std::vector<std::pair<char*, size_t>> outputs_;
  std::vector<std::function<void(double limit)>> fillers_;
};

void RaceLayers();

}  // namespace kiln::bench

#endif  // KILN_BENCH_RELEASE_JOB_H_
