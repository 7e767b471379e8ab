// Programs that were written against a release keep working: see docs/stability.md.
#include <gtest/gtest.h>

#include <set>
#include <string>

#include "include/kiln.h"
#include "test/released/facts.h"

namespace {

TEST(Released, LayoutsAndConstantsAreUnchanged) {
  size_t index = 0;
  for (; kiln_released_facts[index].name != nullptr; index++) {
    EXPECT_EQ(kiln_current_facts[index].value, kiln_released_facts[index].value)
        << kiln_released_facts[index].name;
  }
  EXPECT_GT(index, 300U);
}

const struct {
  const char *name, *op, *isa;
} kReleasedKernels[] = {
#define KILN_CONSTANT(name)
#define KILN_STRUCT(type)
#define KILN_FIELD(type, field)
#define KILN_DECLARATION(...)
#define KILN_KERNEL(name, op, isa) {name, op, isa},
#include "test/released/api.inc"
};

// The break in 0.3.0: a name that ended with a product's tile, such as _4x24 or _4x3v, lost it.
std::string NameToday(const std::string& released) {
  const size_t last = released.rfind('_');
  const bool has_tile = released[last + 1] >= '1' && released[last + 1] <= '9';
  return has_tile ? released.substr(0, last) : released;
}

TEST(Released, KernelsAreFoundWhereverTheirIsaIsBuilt) {
  std::set<std::string> built;
  for (size_t index = 0; index < kiln_kernel_count(); index++) {
    built.insert(kiln_kernel_at(index)->isa);
  }
  ASSERT_EQ(built.count("scalar"), 1U);
  for (const auto& released : kReleasedKernels) {
    const std::string name = NameToday(released.name);
    if (name != released.name) {
      EXPECT_EQ(kiln_kernel_find(released.name), nullptr) << released.name;
    }
    const kiln_kernel* found = kiln_kernel_find(name.c_str());
    ASSERT_EQ(found != nullptr, built.count(released.isa) == 1) << released.name;
    if (found == nullptr) continue;
    EXPECT_STREQ(found->op, released.op);
    EXPECT_STREQ(found->isa, released.isa);
  }
}

TEST(Version, OfTheLibraryIsThatOfItsHeader) {
  const std::string dotted = std::to_string(KILN_VERSION_MAJOR) + "." +
                             std::to_string(KILN_VERSION_MINOR) + "." +
                             std::to_string(KILN_VERSION_PATCH);
  EXPECT_EQ(KILN_VERSION_STRING, dotted);
  EXPECT_EQ(kiln_version(), dotted);
  EXPECT_EQ(kiln_version_number(), static_cast<uint32_t>(KILN_VERSION_NUMBER));
  EXPECT_EQ(KILN_VERSION_NUMBER / 1000 % 1000, KILN_VERSION_MINOR);
}

}  // namespace
