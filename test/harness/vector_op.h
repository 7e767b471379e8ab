// The fixture that runs a test on every kernel of every op on vectors in the program.
#ifndef KILN_TEST_HARNESS_VECTOR_OP_H_
#define KILN_TEST_HARNESS_VECTOR_OP_H_

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "test/harness/kernels.h"
#include "test/harness/spec.h"

namespace kiln {

struct Subject {
  const kiln_spec* spec;
  const kiln_kernel* kernel;
};

inline void PrintTo(const Subject& subject, std::ostream* out) { *out << subject.kernel->name; }

class VectorOp : public testing::TestWithParam<Subject> {
 protected:
  static const kiln_spec& spec() { return *GetParam().spec; }
  static const kiln_kernel& kernel() { return *GetParam().kernel; }
};

// The runnable kernels of the specs for which `applies` is true.
template <typename Predicate>
std::vector<Subject> SubjectsWhere(Predicate applies) {
  std::vector<Subject> subjects;
  for (const kiln_spec* const* spec = kiln_specs; *spec != nullptr; spec++) {
    if (!applies(**spec)) continue;
    for (const kiln_kernel* kernel : RunnableKernels((*spec)->op)) {
      subjects.push_back({*spec, kernel});
    }
  }
  return subjects;
}

inline bool AnySpec(const kiln_spec& /*spec*/) { return true; }

inline std::string NameOfSubject(const testing::TestParamInfo<Subject>& info) {
  return info.param.kernel->name;
}

}  // namespace kiln

// Runs the tests of a fixture that derives from VectorOp on every kernel in the program.
#define KILN_TEST_EVERY_KERNEL(fixture) \
  INSTANTIATE_TEST_SUITE_P(, fixture, testing::ValuesIn(SubjectsWhere(AnySpec)), NameOfSubject)

// The same for only some specs, so that no test passes by having nothing to check.
#define KILN_TEST_KERNELS_WHERE(fixture, applies)                                                \
  INSTANTIATE_TEST_SUITE_P(, fixture, testing::ValuesIn(SubjectsWhere(applies)), NameOfSubject); \
  GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(fixture)

#endif  // KILN_TEST_HARNESS_VECTOR_OP_H_
