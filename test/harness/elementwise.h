// The fixture that runs a test on every variant of every elementwise op in the program.
#ifndef KILN_TEST_HARNESS_ELEMENTWISE_H_
#define KILN_TEST_HARNESS_ELEMENTWISE_H_

#include <gtest/gtest.h>

#include "test/harness/spec.h"

namespace kiln {

struct Subject {
  const kiln_spec* spec;
  const kiln_kernel* kernel;
};

inline void PrintTo(const Subject& subject, std::ostream* out) { *out << subject.kernel->name; }

// Where libm's long double functions are just the double ones, an f64 reference has an error of its
// own. Hashes still tie those targets to the others.
#ifdef __wasm__
constexpr bool kHasWideLibm = false;
#else
constexpr bool kHasWideLibm = sizeof(long double) > sizeof(double);
#endif

inline double ReferenceError(const kiln_spec& spec, const kiln_kernel& kernel) {
  const bool weak = !kHasWideLibm && spec.output_type == KILN_SPEC_F64 &&
                    kernel.error_unit == KILN_UNIT_ULP && kernel.error_bound > 0.5;
  return weak ? 2 : 0;
}

class Elementwise : public testing::TestWithParam<Subject> {
 protected:
  static const kiln_spec& spec() { return *GetParam().spec; }
  static const kiln_kernel& kernel() { return *GetParam().kernel; }
};

}  // namespace kiln

#endif  // KILN_TEST_HARNESS_ELEMENTWISE_H_
