// Measures kernels against an op's reference, which runs once for all of them.
#ifndef KILN_TEST_HARNESS_ORACLE_H_
#define KILN_TEST_HARNESS_ORACLE_H_

#include <string>
#include <vector>

#include "test/harness/batch.h"

namespace kiln {

kiln_judge_promise PromiseOf(const kiln_kernel& kernel);

// The kernel's bound, and the reference's own error.
double AllowedError(const kiln_spec& spec, const kiln_kernel& kernel);

struct WorstCase {
  double error = 0;
  std::string where;
};

class Oracle {
 public:
  explicit Oracle(std::vector<Batch> batches);

  const std::vector<Batch>& batches() const { return batches_; }

  // `written` is what a kernel gave for batch `index`.
  WorstCase Judge(const kiln_judge_promise& promise, size_t index,
                  const std::vector<Column>& written) const;
  WorstCase Measure(const kiln_kernel& kernel) const;

 private:
  std::vector<Batch> batches_;
  std::vector<std::vector<kiln_judge_truth>> truths_;  // By batch.
};

}  // namespace kiln

#endif  // KILN_TEST_HARNESS_ORACLE_H_
