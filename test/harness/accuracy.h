// Measures a kernel against the op's reference.
#ifndef KILN_TEST_HARNESS_ACCURACY_H_
#define KILN_TEST_HARNESS_ACCURACY_H_

#include <string>
#include <vector>

#include "test/harness/batch.h"

namespace kiln {

// The error is in the kernel's own unit. It is infinite for a result that breaks a rule: a lost
// NaN, an overflow, a value out of range, or other bits where the op is exact.
struct WorstCase {
  double error = 0;
  std::string where;
};

// Holds the reference's results, so that all the variants of an op can share them.
class Oracle {
 public:
  explicit Oracle(std::vector<Batch> batches);

  const std::vector<Batch>& batches() const { return batches_; }

  // `outputs` are those of batch `index`. If `flushed`, subnormal operands are excused.
  WorstCase Judge(const kiln_kernel& kernel, size_t index, const std::vector<Column>& outputs,
                  bool flushed) const;
  WorstCase Measure(const kiln_kernel& kernel) const;

 private:
  struct Expected {
    double nearest;  // The true value, rounded to the op's type.
    double residue;  // The true value less `nearest`, in ULP.
    double ulp;
    bool has_subnormal_argument;
  };

  double Error(const kiln_kernel& kernel, double actual, const Expected& expected,
               bool flushed) const;

  std::vector<Batch> batches_;
  Type type_;
  double smallest_normal_;
  std::vector<std::vector<Expected>> expected_;  // By batch, then by element and output.
};

// Whether the kernel itself treats subnormals as zero.
bool FlushesSubnormals(const kiln_kernel& kernel);

}  // namespace kiln

#endif  // KILN_TEST_HARNESS_ACCURACY_H_
