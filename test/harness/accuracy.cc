#include "test/harness/accuracy.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstdio>
#include <utility>

namespace kiln {

bool FlushesSubnormals([[maybe_unused]] const kiln_kernel& kernel) {
#ifdef __arm__
  return kernel.arithmetic == KILN_CLASS_APPROX;
#else
  return false;
#endif
}

Expected::Expected(const kiln_spec& spec, long double truth, const double* arguments)
    : nearest(RoundTo(spec.output_type, truth)),
      magnitude(kiln_spec_magnitude(&spec, arguments[0], nearest)),
      smallest_normal(spec.output_type == KILN_SPEC_F64 ? DBL_MIN : FLT_MIN),
      has_subnormal_argument(std::any_of(
          arguments, arguments + spec.inputs + spec.scalars,
          [&](double value) { return value != 0 && std::abs(value) < smallest_normal; })) {
  const Type type = spec.output_type;
  if (kiln_spec_is_byte(type)) {
    nearest += 0;  // Bytes have no -0.
    return;
  }
  if (!std::isfinite(nearest)) return;
  // Just below a power of two, the ULP is still the smaller one.
  const double toward_zero =
      std::abs(nearest) > std::abs(truth) ? std::nextafter(nearest, 0.0) : nearest;
  const int exponent = std::ilogb(std::max(std::abs(toward_zero), smallest_normal));
  ulp = std::ldexp(1.0, exponent + 1 - (type == KILN_SPEC_F32 ? FLT_MANT_DIG : DBL_MANT_DIG));
  residue = static_cast<double>((truth - nearest) / ulp);
}

double Expected::ErrorOf(double actual, const kiln_kernel& kernel, bool flushed) const {
  if (flushed && has_subnormal_argument) return 0;
  if (!std::isfinite(nearest) || !std::isfinite(actual)) {
    return Identical(actual, nearest) ? 0 : INFINITY;
  }
  const double distance = std::abs(actual - nearest - residue * ulp);
  const bool relative = kernel.error_unit == KILN_UNIT_RELATIVE;
  if (kernel.error_unit == KILN_UNIT_ABSOLUTE) return distance;
  if (relative && magnitude > smallest_normal) return distance / magnitude;
  const bool exact = !relative && kernel.error_bound <= 0.5;
  const bool tiny =
      std::abs(nearest) < smallest_normal || (flushed && std::abs(nearest) == smallest_normal);
  if (tiny && (flushed || !exact))
    return std::abs(actual - nearest) <= smallest_normal ? 0 : INFINITY;
  if (exact && !Identical(actual, nearest)) return INFINITY;
  return relative ? distance / magnitude : std::abs((actual - nearest) / ulp - residue);
}

Oracle::Oracle(std::vector<Batch> batches) : batches_(std::move(batches)) {
  for (const Batch& batch : batches_) {
    std::vector<double> row(batch.spec->expect_row != nullptr ? batch.size : 0);
    for (size_t index = 0; index < row.size(); index++) row[index] = batch.inputs[0].Get(index);
    if (!row.empty()) batch.spec->expect_row(row.size(), row.data(), row.data());
    std::vector<Expected>& expected = expected_.emplace_back();
    expected.reserve(batch.size * batch.spec->outputs);
    for (size_t index = 0; index < batch.size; index++) {
      const std::vector<double> arguments = batch.ArgumentsAt(index);
      long double results[KILN_SPEC_MAX_OPERANDS];
      if (row.empty()) {
        batch.spec->expect(arguments.data(), results);
      } else {
        results[0] = row[index];
      }
      for (size_t output = 0; output < batch.spec->outputs; output++) {
        expected.emplace_back(*batch.spec, results[output], arguments.data());
      }
    }
  }
}

WorstCase Oracle::Judge(const kiln_kernel& kernel, size_t index, const std::vector<Column>& outputs,
                        bool flushed) const {
  const kiln_spec& spec = *batches_[index].spec;
  WorstCase worst;
  const Expected* expected = expected_[index].data();
  for (size_t element = 0; element < batches_[index].size; element++) {
    for (const Column& output : outputs) {
      const double actual = output.Get(element);
      const double error = actual < spec.lowest_result || actual > spec.highest_result
                               ? INFINITY
                               : expected->ErrorOf(actual, kernel, flushed);
      if (error > worst.error) {
        char result[96];
        std::snprintf(result, sizeof(result), " gives %.17g for %.17g", actual, expected->nearest);
        worst = {error, batches_[index].Describe(element) + result};
      }
      expected++;
    }
  }
  return worst;
}

WorstCase Oracle::Measure(const kiln_kernel& kernel) const {
  WorstCase worst;
  for (size_t index = 0; index < batches_.size(); index++) {
    const WorstCase found =
        Judge(kernel, index, batches_[index].Run(kernel.function), FlushesSubnormals(kernel));
    if (found.error > worst.error) worst = found;
  }
  return worst;
}

}  // namespace kiln
