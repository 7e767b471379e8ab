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

Oracle::Oracle(std::vector<Batch> batches)
    : batches_(std::move(batches)),
      type_(TypeOf(*batches_[0].spec)),
      smallest_normal_(type_ == Type::kF32 ? FLT_MIN : DBL_MIN) {
  const int fraction_bits = (type_ == Type::kF32 ? FLT_MANT_DIG : DBL_MANT_DIG) - 1;
  for (const Batch& batch : batches_) {
    std::vector<Expected>& expected = expected_.emplace_back();
    expected.reserve(batch.size * batch.spec->outputs);
    for (size_t index = 0; index < batch.size; index++) {
      const std::vector<double> arguments = batch.ArgumentsAt(index);
      const bool subnormal = std::any_of(arguments.begin(), arguments.end(), [&](double value) {
        return value != 0 && std::abs(value) < smallest_normal_;
      });
      long double results[KILN_SPEC_MAX_OPERANDS];
      batch.spec->expect(arguments.data(), results);
      for (size_t output = 0; output < batch.spec->outputs; output++) {
        const long double truth = results[output];
        const double nearest = RoundTo(type_, truth);
        double ulp = 1;
        double residue = 0;
        if (type_ != Type::kU8 && std::isfinite(nearest)) {
          // Just below a power of two, the ULP is still the smaller one.
          const double toward_zero =
              std::abs(nearest) > std::abs(truth) ? std::nextafter(nearest, 0.0) : nearest;
          const int exponent = std::ilogb(std::max(std::abs(toward_zero), smallest_normal_));
          ulp = std::ldexp(1.0, exponent - fraction_bits);
          residue = static_cast<double>((truth - nearest) / ulp);
        }
        expected.push_back({nearest, residue, ulp, subnormal});
      }
    }
  }
}

double Oracle::Error(const kiln_kernel& kernel, double actual, const Expected& expected,
                     bool flushed) const {
  const kiln_spec& spec = *batches_[0].spec;
  if (actual < spec.lowest_result || actual > spec.highest_result) return INFINITY;
  if (flushed && expected.has_subnormal_argument) return 0;
  const bool in_ulp = kernel.error_unit == KILN_UNIT_ULP;
  const bool exact = in_ulp && kernel.error_bound <= 0.5;
  if (!std::isfinite(expected.nearest) || !std::isfinite(actual)) {
    return Identical(actual, expected.nearest) ? 0 : INFINITY;
  }
  const double ulps = std::abs((actual - expected.nearest) / expected.ulp - expected.residue);
  if (!in_ulp) return std::abs(actual - expected.nearest - expected.residue * expected.ulp);
  const bool tiny = std::abs(expected.nearest) < smallest_normal_ ||
                    (flushed && std::abs(expected.nearest) == smallest_normal_);
  if (tiny && (flushed || !exact)) {
    return std::abs(actual - expected.nearest) <= smallest_normal_ ? 0 : INFINITY;
  }
  return exact && !Identical(actual, expected.nearest) ? INFINITY : ulps;
}

WorstCase Oracle::Judge(const kiln_kernel& kernel, size_t index, const std::vector<Column>& outputs,
                        bool flushed) const {
  WorstCase worst;
  const Expected* expected = expected_[index].data();
  for (size_t element = 0; element < batches_[index].size; element++) {
    for (const Column& output : outputs) {
      const double actual = output.Get(element);
      const double error = Error(kernel, actual, *expected, flushed);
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
