#include "test/harness/batch.h"

#include <cmath>
#include <cstdio>
#include <string_view>

namespace kiln {
namespace {

// Calls `visit` with a zero of the type.
template <typename Visitor>
auto WithType(Type type, Visitor visit) {
  if (type == Type::kF32) return visit(float{});
  if (type == Type::kF64) return visit(double{});
  return visit(uint8_t{});
}

}  // namespace

Type TypeOf(const kiln_spec& spec) {
  const std::string_view name = spec.type;
  if (name == "f32") return Type::kF32;
  return name == "f64" ? Type::kF64 : Type::kU8;
}

double RoundTo(Type type, long double value) {
  return WithType(type, [&](auto zero) -> double { return static_cast<decltype(zero)>(value); });
}

Column::Column(Type type, size_t size)
    : type_(type), bytes_(size * WithType(type, [](auto zero) { return sizeof(zero); })) {}

double Column::Get(size_t index) const {
  return WithType(type_, [&](auto zero) -> double {
    return static_cast<const decltype(zero)*>(data())[index];
  });
}

void Column::Set(size_t index, double value) {
  WithType(type_, [&](auto zero) {
    static_cast<decltype(zero)*>(data())[index] = static_cast<decltype(zero)>(value);
  });
}

Batch::Batch(const kiln_spec& spec, size_t size)
    : spec(&spec),
      size(size),
      inputs(spec.inputs, Column(TypeOf(spec), size)),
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
  std::vector<Column> outputs(spec->outputs, Column(TypeOf(*spec), size));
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
