// Loops that run at this machine's limits: of multiply-adds, and of reading memory.
#ifndef KILN_BENCH_PEERS_LIMITS_H_
#define KILN_BENCH_PEERS_LIMITS_H_

#include <cstddef>
#include <string>

#include "include/kiln.h"

namespace kiln::bench {

// Twelve sums hide the latency.
#define KILN_TWELVE_FMAS(r)                                                                \
  ".irp sum, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11\nvfmadd231ps %%" r "15, %%" r "15, %%" r \
  "\\sum\n.endr"

inline void MultiplyAdds(size_t count) {
  const bool is_wide = (kiln_cpu_detect() & KILN_CPU_AVX512) != 0;
  __asm__ volatile("vzeroall" ::
                       : "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8",
                         "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15");
  if (is_wide) {
    for (size_t i = count / 16 / 12; i != 0; i--) __asm__ volatile(KILN_TWELVE_FMAS("zmm") :);
  } else {
    for (size_t i = count / 8 / 12; i != 0; i--) __asm__ volatile(KILN_TWELVE_FMAS("ymm") :);
  }
  __asm__ volatile("vzeroupper");
}

// In several streams at once, prefetching `ahead` bytes if that is not 0.
struct Reading {
  size_t streams, ahead;

  std::string Name() const {
    return "read " + std::to_string(streams) + "+" + std::to_string(ahead);
  }
};

constexpr Reading kWaysToRead[] = {{1, 4096}, {2, 1024}, {4, 0}, {4, 512}, {8, 512}};

// Touches every cache line.
inline void Read(const char* bytes, size_t size, Reading way) {
  const size_t length = size / way.streams;
  for (size_t i = 0; i + way.ahead < length; i += 64) {
    for (size_t stream = 0; stream < way.streams; stream++) {
      const char* line = bytes + stream * length + i;
      if (way.ahead != 0) __builtin_prefetch(line + way.ahead);
      __asm__ volatile("" : : "r"(*line));
    }
  }
}

}  // namespace kiln::bench

#endif  // KILN_BENCH_PEERS_LIMITS_H_
