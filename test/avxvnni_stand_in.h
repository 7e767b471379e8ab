// Runs the AVX-VNNI kernels on a CPU with AVX-512 VNNI, which has the same instruction under
// another encoding. Neither qemu 7.2 nor Bochs 2.7 has AVX-VNNI itself. This tests the kernels'
// logic, but not the compiler's encoding or the CPU probe. It goes before each of their files.
#ifndef KILN_TEST_AVXVNNI_STAND_IN_H_
#define KILN_TEST_AVXVNNI_STAND_IN_H_

#include <immintrin.h>

__attribute__((target("avx2"))) static inline __m256i dot_by_avx512(__m256i sums, __m256i a,
                                                                    __m256i b) {
  __asm__("%{evex%} vpdpbusd %2, %1, %0" : "+x"(sums) : "x"(a), "x"(b));
  return sums;
}

#undef _mm256_dpbusd_avx_epi32
#define _mm256_dpbusd_avx_epi32 dot_by_avx512  // NOLINT(bugprone-reserved-identifier)

#endif  // KILN_TEST_AVXVNNI_STAND_IN_H_
