// Measures a kernel against the op's reference.
#ifndef KILN_TEST_HARNESS_ACCURACY_H_
#define KILN_TEST_HARNESS_ACCURACY_H_

#include <string>
#include <vector>

#include "test/harness/batch.h"

namespace kiln {

// A true value, as seen from an element type.
struct Expected {
  Expected(const kiln_spec& spec, long double truth, const double* arguments);

  // In the kernel's own unit. It is infinite for a result that breaks a rule: a lost NaN, an
  // overflow, or other bits where the op is exact. If `flushed`, subnormal arguments are excused.
  double ErrorOf(double actual, const kiln_kernel& kernel, bool flushed) const;

  double nearest;
  double residue = 0;  // The true value less `nearest`, in ULP.
  double ulp = 1;
  double magnitude;  // For a relative error.
  double smallest_normal;
  bool has_subnormal_argument;
};

struct WorstCase {
  double error = 0;
  std::string where;
};

// Holds the reference's results, so that all the variants of an op can share them.
class Oracle {
 public:
  explicit Oracle(std::vector<Batch> batches);

  const std::vector<Batch>& batches() const { return batches_; }

  // `outputs` are those of batch `index`. A result outside the op's range is infinitely wrong.
  WorstCase Judge(const kiln_kernel& kernel, size_t index, const std::vector<Column>& outputs,
                  bool flushed) const;
  WorstCase Measure(const kiln_kernel& kernel) const;

 private:
  std::vector<Batch> batches_;
  std::vector<std::vector<Expected>> expected_;  // By batch, then by element and output.
};

// Whether the kernel itself treats subnormals as zero.
bool FlushesSubnormals(const kiln_kernel& kernel);

}  // namespace kiln

#endif  // KILN_TEST_HARNESS_ACCURACY_H_
