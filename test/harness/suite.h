// What every test program shares: its effort, and the lines that scripts/ci/matrix.py reads.
#ifndef KILN_TEST_HARNESS_SUITE_H_
#define KILN_TEST_HARNESS_SUITE_H_

#include <cstdint>
#include <string>

#include "include/kiln.h"

namespace kiln {

// Set by --effort=quick (emulators), normal or full.
enum class Effort : uint8_t { kQuick, kNormal, kFull };

Effort TestEffort();

template <typename T>
T ByEffort(const T& quick, const T& normal, const T& full) {
  if (TestEffort() == Effort::kQuick) return quick;
  return TestEffort() == Effort::kNormal ? normal : full;
}

// FNV-1a, a word at a time, over values. All NaNs are alike.
class OutputHash {
 public:
  void Add(double value);
  uint64_t value() const { return hash_; }

 private:
  uint64_t hash_ = 0xCBF29CE484222325;
};

// Records that the kernel ran, and what it gave for the op's fixed inputs. The matrix fails if a
// kernel ran nowhere, or if one class of one op has two hashes.
void ReportRun(const kiln_kernel& kernel, const OutputHash& hash);

// The same for what has no kernel of its own. `name` has no spaces.
void ReportHash(const std::string& name, kiln_class arithmetic, const OutputHash& hash);

}  // namespace kiln

#endif  // KILN_TEST_HARNESS_SUITE_H_
