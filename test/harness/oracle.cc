#include "test/harness/oracle.h"

#include <utility>

namespace kiln {

kiln_judge_promise PromiseOf(const kiln_kernel& kernel) {
  return kiln_judge_promise_of(kernel.error_bound, kernel.error_unit,
                               kernel.arithmetic == KILN_CLASS_APPROX);
}

double AllowedError(const kiln_spec& spec, const kiln_kernel& kernel) {
  const kiln_judge_promise promise = PromiseOf(kernel);
  return kiln_judge_allowed_error(&spec, &promise);
}

Oracle::Oracle(std::vector<Batch> batches) : batches_(std::move(batches)) {
  for (const Batch& batch : batches_) {
    const kiln_judge_case call = batch.Case();
    kiln_judge_expect(&call, truths_.emplace_back(kiln_judge_truth_count(&call)).data());
  }
}

WorstCase Oracle::Judge(const kiln_judge_promise& promise, size_t index,
                        const std::vector<Column>& written) const {
  const kiln_judge_case call = batches_[index].Case();
  const void* buffers[KILN_SPEC_MAX_WRITTEN] = {};
  for (size_t i = 0; i < written.size(); i++) buffers[i] = written[i].data();
  const kiln_judge_finding worst =
      kiln_judge_worst(&call, &promise, truths_[index].data(), buffers);
  return {worst.error, worst.error == 0 ? "" : batches_[index].Describe(worst)};
}

WorstCase Oracle::Measure(const kiln_kernel& kernel) const {
  WorstCase worst;
  for (size_t index = 0; index < batches_.size(); index++) {
    const WorstCase found = Judge(PromiseOf(kernel), index, batches_[index].Run(kernel.function));
    if (found.error > worst.error) worst = found;
  }
  return worst;
}

}  // namespace kiln
