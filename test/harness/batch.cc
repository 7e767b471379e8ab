#include "test/harness/batch.h"

#include <cstring>

namespace kiln {

Batch::Batch(const kiln_spec& spec, size_t size)
    : spec(&spec),
      size(size),
      inputs(spec.inputs, Column(spec.input_type, size)),
      scalars(spec.scalars) {}

bool Batch::IsAbsent(size_t input) const {
  return (spec->arguments[input].optional_group & absent_groups) != 0;
}

kiln_judge_case Batch::Case() const {
  kiln_judge_case call = {spec, size, {}, scalars.data()};
  for (size_t i = 0; i < inputs.size(); i++) {
    call.inputs[i] = IsAbsent(i) ? nullptr : inputs[i].data();
  }
  return call;
}

std::string Batch::Describe(const kiln_judge_finding& found) const {
  const kiln_judge_case call = Case();
  char text[KILN_JUDGE_TEXT_BYTES];
  kiln_judge_describe(&call, &found, text);
  return pattern == nullptr ? text : std::string(text) + ", in a row with " + pattern;
}

kiln_spec_extra Batch::Extra() const {
  kiln_spec_extra extra = {};
  spec->prepare(scalars.data(), &extra);
  return extra;
}

std::vector<Column> Batch::Run(kiln_function kernel) const {
  std::vector<Column> written;
  written.reserve(kiln_spec_written(spec));
  void* to[KILN_SPEC_MAX_WRITTEN] = {};
  for (size_t i = 0; i < kiln_spec_written(spec); i++) {
    to[i] =
        written
            .emplace_back(kiln_spec_written_type(spec, i), kiln_spec_written_count(spec, i, size))
            .data();
    // Zero is often the right result, so one that is never stored must not pass for it.
    if (i >= spec->outputs) std::memset(to[i], 0xA5, kiln_spec_size(spec->result_type));
  }
  const kiln_judge_case call = Case();
  const kiln_spec_extra extra = Extra();
  spec->run(kernel, {size, call.inputs, to, &extra}, 1);
  return written;
}

}  // namespace kiln
