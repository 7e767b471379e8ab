#include "test/harness/batch.h"

#include <cmath>
#include <cstdio>

namespace kiln {

Batch::Batch(const kiln_spec& spec, size_t size)
    : spec(&spec),
      size(size),
      inputs(spec.inputs, Column(spec.input_type, size)),
      scalars(spec.scalars) {}

bool Batch::IsAbsent(size_t input) const {
  return (spec->arguments[input].optional_group & absent_groups) != 0;
}

std::vector<double> Batch::ArgumentsAt(size_t index) const {
  std::vector<double> arguments;
  arguments.reserve(inputs.size() + scalars.size());
  for (size_t input = 0; input < inputs.size(); input++) {
    arguments.push_back(IsAbsent(input) ? 0 : inputs[input].Get(index));
  }
  arguments.insert(arguments.end(), scalars.begin(), scalars.end());
  return arguments;
}

std::string Batch::Describe(size_t index) const {
  const std::vector<double> arguments = ArgumentsAt(index);
  std::string text;
  for (size_t at = 0; at < arguments.size(); at++) {
    char number[32];
    std::snprintf(number, sizeof(number), "%.17g", arguments[at]);
    text += std::string(at == 0 ? "" : ", ") + spec->arguments[at].name + " = ";
    text += IsAbsent(at) ? "null" : number;
  }
  return text;
}

kiln_spec_extra Batch::Extra() const {
  kiln_spec_extra extra = {};
  spec->prepare(scalars.data(), &extra);
  return extra;
}

std::vector<Column> Batch::Run(kiln_function kernel) const {
  std::vector<Column> outputs(spec->outputs, Column(spec->output_type, size));
  const void* from[KILN_SPEC_MAX_OPERANDS] = {};
  void* to[KILN_SPEC_MAX_OPERANDS] = {};
  for (size_t i = 0; i < inputs.size(); i++) from[i] = IsAbsent(i) ? nullptr : inputs[i].data();
  for (size_t i = 0; i < outputs.size(); i++) to[i] = outputs[i].data();
  const kiln_spec_extra extra = Extra();
  spec->run(kernel, {size, from, to, &extra}, 1);
  return outputs;
}

bool Identical(double a, double b) {
  return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

}  // namespace kiln
