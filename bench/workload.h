// Buffers for timing an op on vectors.
#ifndef KILN_BENCH_WORKLOAD_H_
#define KILN_BENCH_WORKLOAD_H_

#include <algorithm>
#include <cstring>
#include <vector>

#include "test/harness/samples.h"

namespace kiln::bench {

// Typical values on cache-line boundaries. Buffers start at different offsets within a page, so
// that loads do not appear to depend on earlier stores. A map's last optional group, such as the
// LSTM's peepholes, is left out, as most callers leave it out. A norm keeps its weight and bias.
class Workload {
 public:
  Workload(const kiln_spec& spec, size_t n) : spec_(spec), n_(n) {
    const Batch batch = Sample(spec, std::min<size_t>(n, 1 << 14));
    const size_t bytes = n * kiln_spec_size(spec.input_type);
    const size_t stride =
        (std::max(bytes, n * kiln_spec_size(spec.output_type)) + kPage - 1) / kPage * kPage +
        5 * size_t{64};
    storage_.resize(stride * (spec.inputs + kiln_spec_written(&spec)) + kPage);
    uint8_t* next = storage_.data() + (-reinterpret_cast<uintptr_t>(storage_.data()) % kPage);
    for (size_t i = 0; i < kiln_spec_written(&spec); i++, next += stride) outputs_[i] = next;
    const size_t sample_bytes = batch.size * kiln_spec_size(spec.input_type);
    for (size_t i = 0; i < spec.inputs; i++, next += stride) {
      if (batch.IsAbsent(i)) continue;
      for (size_t at = 0; at < bytes; at += sample_bytes) {
        std::memcpy(next + at, batch.inputs[i].data(), std::min(sample_bytes, bytes - at));
      }
      inputs_[i] = next;
    }
    extra_ = batch.Extra();
  }

  static size_t BytesPerElement(const kiln_spec& spec) {
    const Batch batch = Sample(spec, 1);
    size_t inputs = 0;
    for (size_t i = 0; i < spec.inputs; i++) inputs += batch.IsAbsent(i) ? 0 : 1;
    return inputs * kiln_spec_size(spec.input_type) +
           spec.outputs * kiln_spec_size(spec.output_type);
  }

  void Run(kiln_function kernel, size_t repeats) const {
    spec_.run(kernel, {n_, inputs_, outputs_, &extra_}, repeats);
  }

 private:
  static constexpr size_t kPage = 4096;

  static Batch Sample(const kiln_spec& spec, size_t size) {
    Batch batch = TypicalBatch(spec, size);
    if (spec.expect_row == nullptr) batch.absent_groups = (1U << spec.optional_groups) / 2;
    return batch;
  }

  const kiln_spec& spec_;
  size_t n_;
  std::vector<uint8_t> storage_;
  const void* inputs_[KILN_SPEC_MAX_OPERANDS] = {};
  void* outputs_[KILN_SPEC_MAX_WRITTEN] = {};
  kiln_spec_extra extra_;
};

}  // namespace kiln::bench

#endif  // KILN_BENCH_WORKLOAD_H_
