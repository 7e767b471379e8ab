#include "test/harness/samples.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <limits>

#include "test/harness/portable/row_patterns.h"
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
  return type == KILN_SPEC_F32 ? SpecialValuesOf<float>() : SpecialValuesOf<double>();
}

double FromBits(Type type, uint64_t bits) {
  double wide = 0;
  float narrow = 0;
  const auto high_bits = static_cast<uint32_t>(bits >> 32);
  std::memcpy(&wide, &bits, sizeof(wide));
  std::memcpy(&narrow, &high_bits, sizeof(narrow));
  return type == KILN_SPEC_F32 ? narrow : wide;
}

double SearchingFloat(Type type, Random& random) {
  const double reaches[] = {0.25, 1, 4, 10, 20, type == KILN_SPEC_F32 ? 100.0 : 750.0};
  const size_t pick = random.Below(std::size(reaches) + 3);
  if (pick >= std::size(reaches)) return FromBits(type, random.Bits());
  return kiln_spec_round(type, random.Uniform(-reaches[pick], reaches[pick]));
}

double IntoDomain(const kiln_spec_argument& argument, double value) {
  return kiln_draw_clamped(&argument, value);
}

double LowestByte(const kiln_spec& spec) {
  return std::min(kiln_spec_lowest_byte(spec.input_type), kiln_spec_lowest_byte(spec.output_type));
}

double TypicalValue(const kiln_spec& spec, const kiln_spec_argument& argument, Random& random) {
  if (!std::isnan(argument.typical)) return argument.typical;
  if (kiln_spec_is_byte(spec.input_type)) {
    return LowestByte(spec) + static_cast<double>(random.Below(256));
  }
  return kiln_spec_round(spec.input_type,
                         random.Uniform(IntoDomain(argument, -8), IntoDomain(argument, 8)));
}

// Fills every argument from the input `first` on.
void FillTypical(Batch& batch, size_t first, Random& random) {
  const kiln_spec& spec = *batch.spec;
  for (size_t input = first; input < spec.inputs; input++) {
    for (size_t i = 0; i < batch.size; i++) {
      batch.inputs[input].Set(i, TypicalValue(spec, spec.arguments[input], random));
    }
  }
  for (size_t scalar = 0; scalar < spec.scalars; scalar++) {
    batch.scalars[scalar] = TypicalValue(spec, spec.arguments[spec.inputs + scalar], random);
  }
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

double SearchingScalar(const kiln_spec& spec, size_t scalar, size_t number, Random& random) {
  const kiln_spec_role role = spec.arguments[spec.inputs + scalar].role;
  // Several scales at the same edge would cancel.
  if (role == KILN_ROLE_SCALE) return SearchingScale(number + scalar % 2 * 2, random);
  if (role == KILN_ROLE_ELEMENT && !kiln_spec_is_byte(spec.input_type)) {
    const std::vector<double> specials = SpecialValues(spec.input_type);
    return number % 2 == 1 ? specials[(number / 2 + scalar) % specials.size()]
                           : SearchingFloat(spec.input_type, random);
  }
  const bool clamps = number % 3 == 2;
  const size_t bytes[] = {0, 255, random.Below(256), random.Below(256)};
  size_t byte = bytes[random.Below(std::size(bytes))];
  if (role == KILN_ROLE_MINIMUM) byte = clamps ? random.Below(129) : 0;
  if (role == KILN_ROLE_MAXIMUM) byte = 255 - (clamps ? random.Below(128) : 0);
  return LowestByte(spec) + static_cast<double>(byte);
}

Batch FloatBatch(const kiln_spec& spec, size_t size, size_t number, Random& random) {
  const std::vector<double> specials = SpecialValues(spec.input_type);
  Batch batch(spec, size);
  batch.absent_groups = number % (1U << spec.optional_groups);
  size_t period = 1;
  for (size_t input = 0; input < spec.inputs; input++) {
    for (size_t index = 0; index < size; index++) {
      double value = SearchingFloat(spec.input_type, random);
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
  return batch;
}

// Every byte, or every pair of them.
Batch ByteBatch(const kiln_spec& spec) {
  Batch batch(spec, spec.inputs == 1 ? 1 << 10 : 1 << 16);
  for (size_t input = 0; input < spec.inputs; input++) {
    for (size_t index = 0; index < batch.size; index++) {
      const auto byte = static_cast<uint8_t>(index >> (input % 2 * 8));
      batch.inputs[input].Set(index, LowestByte(spec) + byte);
    }
  }
  return batch;
}

Batch EveryHalf(const kiln_spec& spec) {
  Batch batch(spec, 1 << 16);
  auto* bits = static_cast<uint16_t*>(batch.inputs[0].data());
  for (size_t index = 0; index < batch.size; index++) bits[index] = static_cast<uint16_t>(index);
  return batch;
}

// Each finite 16-bit value and the tie beyond it, with the floats on either side of both.
Batch EveryTie(const kiln_spec& spec) {
  const Type half = spec.output_type;
  Batch batch(spec, size_t{12} * kiln_spec_half_infinity(half));
  auto* next = static_cast<float*>(batch.inputs[0].data());
  for (uint16_t bits = 0; bits < kiln_spec_half_infinity(half); bits++) {
    const double value = kiln_spec_from_half(half, bits);
    for (const double centre : {value, value + kiln_spec_ulp(half, value) / 2}) {
      const auto at = static_cast<float>(centre);
      for (const float x : {std::nextafter(at, -INFINITY), at, std::nextafter(at, INFINITY)}) {
        *next++ = x;
        *next++ = -x;
      }
    }
  }
  return batch;
}

// Where ties go wrong, moves each to the float beside it that has the same right result.
void AvoidBrokenTies(Batch& batch) {
  const Type half = batch.spec->output_type;
  if (!MisroundsTiesTo(half)) return;
  for (size_t index = 0; index < batch.size; index++) {
    const auto x = static_cast<float>(batch.inputs[0].Get(index));
    const double rounded = kiln_spec_round(half, x);
    if (std::abs(x) - std::abs(rounded) == kiln_spec_ulp(half, rounded) / 2) {
      batch.inputs[0].Set(index, std::nextafter(x, 0.0f));
    }
  }
}

// Short and long rows around any centre, some partly masked, and a few with one special value.
Batch RowBatch(const kiln_spec& spec, size_t number, Random& random) {
  const double centres[] = {0, 0, 30, -1000, 1e6, -3e38};
  const double spreads[] = {0, 0.01, 1, 4, 10, 25, 100};
  const double centre = centres[random.Below(std::size(centres))];
  const double spread = spreads[random.Below(std::size(spreads))];
  Batch batch(spec, 1 + random.Below(number % 4 == 0 ? 5000 : 100));
  const kiln_spec_argument& domain = spec.arguments[0];
  // Where the domain has one sign, clamping alone would leave many rows all zero.
  const auto set = [&](size_t index, double value) {
    const bool mirrored = value < 0 ? domain.lowest >= 0 : domain.highest <= 0;
    batch.inputs[0].Set(index, IntoDomain(domain, mirrored ? -value : value));
  };
  for (size_t index = 0; index < batch.size; index++) {
    const bool masked = number % 3 == 1 && random.Below(2) == 0 && std::isinf(domain.lowest);
    set(index, masked ? -HUGE_VAL : centre + random.Uniform(-spread, spread));
  }
  const std::vector<double> specials = SpecialValues(spec.input_type);
  if (number % 5 == 4) set(random.Below(batch.size), specials[number / 5 % specials.size()]);
  // Not by `number`, whose multiples of 4 are the long rows.
  if (spec.optional_groups != 0) batch.absent_groups = random.Below(1U << spec.optional_groups);
  FillTypical(batch, 1, random);
  return batch;
}

}  // namespace

bool MisroundsTiesTo(Type type) {
  return type == KILN_SPEC_F16 && std::getenv("KILN_IN_BOCHS") != nullptr;
}

Batch TypicalBatch(const kiln_spec& spec, size_t size) {
  Random random(1);
  Batch batch(spec, size);
  FillTypical(batch, 0, random);
  AvoidBrokenTies(batch);
  return batch;
}

std::vector<Batch> SearchingBatches(const kiln_spec& spec, size_t count) {
  if (kiln_spec_is_half(spec.input_type)) return {EveryHalf(spec)};
  Random random(2);
  // A batch must be long enough to get past its special values.
  const size_t sets_of_scalars = count > 8192 ? 56 : 8;
  const size_t float_batches = spec.scalars > 0 ? sets_of_scalars : 4;
  std::vector<Batch> batches;
  for (size_t made = 0; made < count; made += batches.back().size) {
    const size_t number = batches.size();
    if (spec.expect_row != nullptr) {
      batches.push_back(RowBatch(spec, number, random));
      if (number % 7 < 4) continue;  // Most rows keep their typical scalars.
    } else if (kiln_spec_is_byte(spec.input_type)) {
      batches.push_back(ByteBatch(spec));
    } else {
      batches.push_back(FloatBatch(spec, count / float_batches + 1, number, random));
    }
    for (size_t scalar = 0; scalar < spec.scalars; scalar++) {
      batches.back().scalars[scalar] = IntoDomain(spec.arguments[spec.inputs + scalar],
                                                  SearchingScalar(spec, scalar, number, random));
    }
  }
  if (kiln_spec_is_half(spec.output_type)) batches.push_back(EveryTie(spec));
  for (Batch& batch : batches) AvoidBrokenTies(batch);
  return batches;
}

std::vector<Batch> PatternedRows(const kiln_spec& spec, size_t longest) {
  std::vector<size_t> sizes = {255, 256, 257, 511, 512, 513, 768, 1025, 4096, longest};
  for (size_t n = 0; n <= 130; n++) sizes.push_back(n);
  Random random(3);
  std::vector<Batch> rows;
  for (const size_t n : sizes) {
    for (kiln_row_pattern pattern = 0; pattern < KILN_ROW_PATTERNS; pattern++) {
      Batch& row = rows.emplace_back(spec, n);
      row.pattern = kiln_row_pattern_name(pattern);
      row.absent_groups = random.Below(1U << spec.optional_groups);
      kiln_row_pattern_fill(&spec, pattern, n, row.inputs[0].data(),
                            static_cast<uint32_t>(random.Bits()));
      FillTypical(row, 1, random);
    }
  }
  return rows;
}

}  // namespace kiln
