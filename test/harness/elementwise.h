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

class Elementwise : public testing::TestWithParam<Subject> {
 protected:
  static const kiln_spec& spec() { return *GetParam().spec; }
  static const kiln_kernel& kernel() { return *GetParam().kernel; }
};

}  // namespace kiln

#endif  // KILN_TEST_HARNESS_ELEMENTWISE_H_
