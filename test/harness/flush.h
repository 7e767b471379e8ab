// Flush-to-zero mode, as audio hosts set it.
#ifndef KILN_TEST_HARNESS_FLUSH_H_
#define KILN_TEST_HARNESS_FLUSH_H_

#include <cstdint>

#ifdef __SSE2__
#include <xmmintrin.h>
#endif

namespace kiln {

// The control bits of the floating-point unit, without its sticky exception flags.
#if defined(__SSE2__)
constexpr uint64_t kFlushBits = 0x8040;
inline uint64_t FloatMode() { return _mm_getcsr() & ~0x3FU; }
inline void SetFloatMode(uint64_t mode) { _mm_setcsr(static_cast<unsigned>(mode)); }
#elif defined(__aarch64__)
constexpr uint64_t kFlushBits = 1 << 24;
inline uint64_t FloatMode() {
  uint64_t mode = 0;
  asm volatile("mrs %0, fpcr" : "=r"(mode));
  return mode;
}
inline void SetFloatMode(uint64_t mode) { asm volatile("msr fpcr, %0" : : "r"(mode) : "memory"); }
#else
constexpr uint64_t kFlushBits = 0;
inline uint64_t FloatMode() { return 0; }
inline void SetFloatMode(uint64_t) {}
#endif

}  // namespace kiln

#endif  // KILN_TEST_HARNESS_FLUSH_H_
