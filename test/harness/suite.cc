#include "test/harness/suite.h"

#include <gtest/gtest.h>

#include <cinttypes>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <string_view>

namespace kiln {
namespace {

Effort effort = Effort::kNormal;

}  // namespace

Effort TestEffort() { return effort; }

void OutputHash::Add(double value) {
  uint64_t bits = UINT64_MAX;
  if (!std::isnan(value)) std::memcpy(&bits, &value, sizeof(bits));
  // Multiplying carries changes upward only, so fold the high bits back down.
  hash_ = (hash_ ^ bits) * 0x100000001B3;
  hash_ ^= hash_ >> 32;
}

void ReportRun(const kiln_kernel& kernel, const OutputHash& hash) {
  ReportHash(kernel.name, kernel.arithmetic, hash);
}

void ReportHash(const std::string& name, kiln_class arithmetic, const OutputHash& hash) {
  const char* const classes[] = {"plain", "fma", "approx"};
  std::printf("kiln-ran %s %s %016" PRIx64 "\n", name.c_str(), classes[arithmetic], hash.value());
}

}  // namespace kiln

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  for (int index = 1; index < argc; index++) {
    const std::string_view argument = argv[index];
    if (argument == "--effort=quick") {
      kiln::effort = kiln::Effort::kQuick;
    } else if (argument == "--effort=normal") {
      kiln::effort = kiln::Effort::kNormal;
    } else if (argument == "--effort=full") {
      kiln::effort = kiln::Effort::kFull;
    } else {
      std::fprintf(stderr, "Unknown argument %s. Use --effort=quick, normal or full.\n",
                   argv[index]);
      return 2;
    }
  }
  return RUN_ALL_TESTS();
}
