// Holds Kiln to the ISA of --isa. The linker sends Kiln's own calls of kiln_cpu_detect here, so
// that every op and layer dispatches as it would on a CPU with nothing wider. Kiln remembers its
// choices, so a program must read its arguments before it first calls Kiln.
#include "bench/peers/score.h"

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names.
extern "C" kiln_cpu_features __real_kiln_cpu_detect();

extern "C" kiln_cpu_features __wrap_kiln_cpu_detect() {
  using namespace kiln::bench;
  const kiln_cpu_features all = __real_kiln_cpu_detect();
  if (!IsCapped()) return all;
  kiln_cpu_features wanted =
      KILN_CPU_SSE2 | KILN_CPU_SSE41 | KILN_CPU_AVX | KILN_CPU_FMA | KILN_CPU_AVX2;
  if (settings.isa == "avxvnni") wanted |= KILN_CPU_AVXVNNI;
  Require((all & wanted) == wanted, "this CPU lacks the ISA of --isa");
  return wanted;
}
// NOLINTEND(bugprone-reserved-identifier)
