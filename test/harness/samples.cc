#include "test/harness/samples.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <string_view>

#include "test/harness/random.h"

namespace kiln {
namespace {

template <typename T>
std::vector<double> SpecialValuesOf() {
  using Limits = std::numeric_limits<T>;
  std::vector<double> values = {NAN};
  for (const double magnitude : std::initializer_list<double>{
           0, Limits::denorm_min(), Limits::min() / 2, Limits::min(), Limits::epsilon(), 0.5, 1, 20,
           100, 1e10, Limits::max() / 2, Limits::max(), INFINITY}) {
    values.insert(values.end(), {magnitude, -magnitude});
  }
  return values;
}

std::vector<double> SpecialValues(Type type) {
  return type == Type::kF32 ? SpecialValuesOf<float>() : SpecialValuesOf<double>();
}

double FromBits(Type type, uint64_t bits) {
  double wide = 0;
  float narrow = 0;
  const auto high_bits = static_cast<uint32_t>(bits >> 32);
  std::memcpy(&wide, &bits, sizeof(wide));
  std::memcpy(&narrow, &high_bits, sizeof(narrow));
  return type == Type::kF32 ? narrow : wide;
}

double SearchingFloat(Type type, Random& random) {
  const double reaches[] = {0.25, 1, 4, 10, 20, type == Type::kF32 ? 100.0 : 750.0};
  const size_t pick = random.Below(std::size(reaches) + 3);
  if (pick >= std::size(reaches)) return FromBits(type, random.Bits());
  return RoundTo(type, random.Uniform(-reaches[pick], reaches[pick]));
}

double IntoDomain(const kiln_spec_argument& argument, double value) {
  return std::clamp(value, argument.lowest, argument.highest);
}

Batch FloatBatch(const kiln_spec& spec, size_t size, size_t number, Random& random) {
  const Type type = TypeOf(spec);
  const std::vector<double> specials = SpecialValues(type);
  Batch batch(spec, size);
  batch.absent_groups = number % (1U << spec.optional_groups);
  size_t period = 1;
  for (size_t input = 0; input < spec.inputs; input++) {
    for (size_t index = 0; index < size; index++) {
      double value = SearchingFloat(type, random);
      // Every pair of special values for the first two inputs; random ones for any others.
      if (index < specials.size() * specials.size()) {
        value = specials[(input < 2 ? index / period : random.Below(1000)) % specials.size()];
      }
      // An absent input can hide another, whose NaN the reference would still see.
      if (std::isnan(value) && batch.absent_groups != 0) value = 0;
      batch.inputs[input].Set(index, IntoDomain(spec.arguments[input], value));
    }
    if (input == 0) period = specials.size();
  }
  for (size_t scalar = 0; scalar < spec.scalars; scalar++) {
    const bool special = number % 2 == 1;
    const double value =
        special ? specials[(number / 2 + scalar) % specials.size()] : SearchingFloat(type, random);
    batch.scalars[scalar] = IntoDomain(spec.arguments[spec.inputs + scalar], value);
  }
  return batch;
}

bool EndsWith(std::string_view text, std::string_view end) {
  return text.size() >= end.size() && text.substr(text.size() - end.size()) == end;
}

double SearchingScale(size_t number, Random& random) {
  using Limits = std::numeric_limits<float>;
  const float edges[] = {0.5f,      Limits::max(),  0.1f,   Limits::denorm_min(), 0x1p-8f, 0x1p-17f,
                         255.99f,   0x1.01p-17f,    1.0f,   0x1.fffffep-2f,       256.0f,  0x1p-18f,
                         0x1.8p-6f, 0x1.000002p-1f, 127.5f, 0x1.fffffep-17f};
  if (number % 2 == 1 && number / 2 < std::size(edges)) return edges[number / 2];
  const double significand = random.Uniform(1, 2);
  return static_cast<float>(std::ldexp(significand, -static_cast<int>(random.Below(17))));
}

// A quantized op's scalars show their role by the end of their names.
Batch QuantizedBatch(const kiln_spec& spec, size_t number, Random& random) {
  Batch batch(spec, size_t{1} << 16);
  for (size_t input = 0; input < spec.inputs; input++) {
    for (size_t index = 0; index < batch.size; index++) {
      batch.inputs[input].Set(index, static_cast<uint8_t>(index >> (input % 2 * 8)));
    }
  }
  const bool clamps = number % 3 == 2;
  for (size_t scalar = 0; scalar < spec.scalars; scalar++) {
    const std::string_view name = spec.arguments[spec.inputs + scalar].name;
    const size_t bytes[] = {0, 255, random.Below(256), random.Below(256)};
    auto value = static_cast<double>(bytes[random.Below(std::size(bytes))]);
    if (EndsWith(name, "scale")) value = SearchingScale(number, random);
    if (EndsWith(name, "_min")) value = static_cast<double>(clamps ? random.Below(129) : 0);
    if (EndsWith(name, "_max")) value = static_cast<double>(255 - (clamps ? random.Below(128) : 0));
    batch.scalars[scalar] = value;
  }
  return batch;
}

}  // namespace

Batch TypicalBatch(const kiln_spec& spec, size_t size) {
  Random random(1);
  const Type type = TypeOf(spec);
  const auto typical = [&](const kiln_spec_argument& argument) {
    if (type == Type::kU8) return static_cast<double>(random.Below(256));
    return RoundTo(type, random.Uniform(IntoDomain(argument, -8), IntoDomain(argument, 8)));
  };
  Batch batch(spec, size);
  for (size_t input = 0; input < spec.inputs; input++) {
    for (size_t i = 0; i < size; i++) batch.inputs[input].Set(i, typical(spec.arguments[input]));
  }
  for (size_t scalar = 0; scalar < spec.scalars; scalar++) {
    const kiln_spec_argument& argument = spec.arguments[spec.inputs + scalar];
    double value = type == Type::kU8 ? 120 : typical(argument);
    if (EndsWith(argument.name, "scale")) value = 0.0071f;
    if (EndsWith(argument.name, "_min")) value = type == Type::kU8 ? 1 : -6;
    if (EndsWith(argument.name, "_max")) value = type == Type::kU8 ? 254 : 6;
    batch.scalars[scalar] = value;
  }
  return batch;
}

std::vector<Batch> SearchingBatches(const kiln_spec& spec, size_t count) {
  Random random(2);
  const size_t float_batches = spec.scalars > 0 ? 56 : 4;
  std::vector<Batch> batches;
  for (size_t made = 0; made < count; made += batches.back().size) {
    batches.push_back(TypeOf(spec) == Type::kU8
                          ? QuantizedBatch(spec, batches.size(), random)
                          : FloatBatch(spec, count / float_batches + 1, batches.size(), random));
  }
  return batches;
}

}  // namespace kiln
