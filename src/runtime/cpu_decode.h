// Decides which CPU features are usable, from the raw values that cpu.c reads. Nothing here touches
// the hardware, so every architecture's rules compile, and are tested, on any host.
//
// A feature is reported only together with all that a compiler may assume when it targets it.
#ifndef KILN_RUNTIME_CPU_DECODE_H_
#define KILN_RUNTIME_CPU_DECODE_H_

#include <stdbool.h>
#include <stdint.h>

#include "../../include/kiln.h"

static inline bool kiln_cpu_has_all(uint64_t bits, uint64_t wanted) {
  return (bits & wanted) == wanted;
}

// x86. The bits are named for their CPUID leaf and register.

#define KILN_X86_1D_SSE (UINT32_C(1) << 25)
#define KILN_X86_1D_SSE2 (UINT32_C(1) << 26)
#define KILN_X86_1C_SSE3 (UINT32_C(1) << 0)
#define KILN_X86_1C_SSSE3 (UINT32_C(1) << 9)
#define KILN_X86_1C_FMA (UINT32_C(1) << 12)
#define KILN_X86_1C_SSE41 (UINT32_C(1) << 19)
#define KILN_X86_1C_SSE42 (UINT32_C(1) << 20)
#define KILN_X86_1C_POPCNT (UINT32_C(1) << 23)
#define KILN_X86_1C_OSXSAVE (UINT32_C(1) << 27)
#define KILN_X86_1C_AVX (UINT32_C(1) << 28)
#define KILN_X86_1C_F16C (UINT32_C(1) << 29)
#define KILN_X86_7B_AVX2 (UINT32_C(1) << 5)
#define KILN_X86_7B_AVX512F (UINT32_C(1) << 16)
#define KILN_X86_7B_AVX512DQ (UINT32_C(1) << 17)
#define KILN_X86_7B_AVX512BW (UINT32_C(1) << 30)
#define KILN_X86_7B_AVX512VL (UINT32_C(1) << 31)
#define KILN_X86_7C_AVX512VNNI (UINT32_C(1) << 11)
#define KILN_X86_71A_AVXVNNI (UINT32_C(1) << 4)
// XCR0 says which registers the OS saves across a context switch.
#define KILN_X86_XCR0_AVX UINT32_C(0x06)
#define KILN_X86_XCR0_AVX512 UINT32_C(0xe0)

typedef struct {
  uint32_t eax, ebx, ecx, edx;
} kiln_x86_registers;

// A leaf or register that the CPU lacks is zero.
typedef struct {
  kiln_x86_registers leaf1, leaf7, leaf7_1;
  uint32_t xcr0;
} kiln_x86_id;

// Asks only what is safe to ask. A leaf beyond the last returns another leaf's data, and xgetbv is
// an illegal instruction without OSXSAVE.
static inline kiln_x86_id kiln_x86_identify(kiln_x86_registers (*cpuid)(uint32_t, uint32_t),
                                            uint32_t (*read_xcr0)(void)) {
  kiln_x86_id id = {{0, 0, 0, 0}, {0, 0, 0, 0}, {0, 0, 0, 0}, 0};
  const uint32_t last_leaf = cpuid(0, 0).eax;
  if (last_leaf >= 1) id.leaf1 = cpuid(1, 0);
  if (last_leaf >= 7) id.leaf7 = cpuid(7, 0);
  if (id.leaf7.eax >= 1) id.leaf7_1 = cpuid(7, 1);
  if (id.leaf1.ecx & KILN_X86_1C_OSXSAVE) id.xcr0 = read_xcr0();
  return id;
}

// How the OS keeps the AVX-512 registers.
typedef enum {
  KILN_X86_AVX512_IN_XCR0,
  KILN_X86_AVX512_LAZY,   // From a thread's first use of them, so XCR0 need not show them yet.
  KILN_X86_AVX512_UNSAFE  // It may lose them, whatever XCR0 shows.
} kiln_x86_avx512_state;

// Darwin before 21.3 (macOS 12.2) can corrupt the mask registers when a signal handler returns.
// `release` is like "21.3.0", or empty if it is unknown.
static inline kiln_x86_avx512_state kiln_darwin_avx512_state(bool has_avx512, const char* release) {
  uint32_t version[2] = {0, 0};
  for (int part = 0; part < 2; part++) {
    for (; *release >= '0' && *release <= '9'; release++) {
      version[part] = version[part] * 10 + (uint32_t)(*release - '0');
    }
    if (*release == '.') release++;
  }
  const bool is_mended = version[0] > 21 || (version[0] == 21 && version[1] >= 3);
  return has_avx512 && is_mended ? KILN_X86_AVX512_LAZY : KILN_X86_AVX512_UNSAFE;
}

static inline kiln_cpu_features kiln_x86_decode(const kiln_x86_id* id,
                                                kiln_x86_avx512_state state) {
  const uint32_t sse41_bits = KILN_X86_1C_SSE3 | KILN_X86_1C_SSSE3 | KILN_X86_1C_SSE41;
  const uint32_t avx_bits =
      KILN_X86_1C_SSE42 | KILN_X86_1C_POPCNT | KILN_X86_1C_OSXSAVE | KILN_X86_1C_AVX;
  const uint32_t avx512_bits =
      KILN_X86_7B_AVX512F | KILN_X86_7B_AVX512DQ | KILN_X86_7B_AVX512BW | KILN_X86_7B_AVX512VL;

  const bool sse2 = kiln_cpu_has_all(id->leaf1.edx, KILN_X86_1D_SSE | KILN_X86_1D_SSE2);
  const bool sse41 = sse2 && kiln_cpu_has_all(id->leaf1.ecx, sse41_bits);
  const bool avx = sse41 && kiln_cpu_has_all(id->leaf1.ecx, avx_bits) &&
                   kiln_cpu_has_all(id->xcr0, KILN_X86_XCR0_AVX);
  const bool has_fma = avx && (id->leaf1.ecx & KILN_X86_1C_FMA);
  // Every CPU with AVX2 has F16C, so that has no flag of its own.
  const bool avx2 = avx && (id->leaf7.ebx & KILN_X86_7B_AVX2) && (id->leaf1.ecx & KILN_X86_1C_F16C);
  const bool is_kept = state == KILN_X86_AVX512_IN_XCR0
                           ? kiln_cpu_has_all(id->xcr0, KILN_X86_XCR0_AVX512)
                           : state == KILN_X86_AVX512_LAZY;
  const bool avx512 = avx2 && has_fma && kiln_cpu_has_all(id->leaf7.ebx, avx512_bits) && is_kept;

  kiln_cpu_features features = 0;
  if (sse2) features |= KILN_CPU_SSE2;
  if (sse41) features |= KILN_CPU_SSE41;
  if (avx) features |= KILN_CPU_AVX;
  if (has_fma) features |= KILN_CPU_FMA;
  if (avx2) features |= KILN_CPU_AVX2;
  if (avx512) features |= KILN_CPU_AVX512;
  if (avx512 && (id->leaf7.ecx & KILN_X86_7C_AVX512VNNI)) features |= KILN_CPU_AVX512VNNI;
  if (avx2 && (id->leaf7_1.eax & KILN_X86_71A_AVXVNNI)) features |= KILN_CPU_AVXVNNI;
  return features;
}

// Arm. The bits are Linux's AT_HWCAP and AT_HWCAP2, spelled out because old headers lack some.

#define KILN_ARM32_HWCAP_NEON (UINT32_C(1) << 12)
#define KILN_ARM32_HWCAP_VFPV4 (UINT32_C(1) << 16)
#define KILN_ARM32_HWCAP_DOTPROD (UINT32_C(1) << 24)
#define KILN_ARM32_HWCAP_I8MM (UINT32_C(1) << 27)
#define KILN_ARM32_HWCAP2_V8_ONLY UINT32_C(0x1f)  // AES, PMULL, SHA1, SHA2 and CRC32.

static inline kiln_cpu_features kiln_arm32_decode(uint64_t hwcap, uint64_t hwcap2) {
  if (!(hwcap & KILN_ARM32_HWCAP_NEON)) return 0;
  kiln_cpu_features features = KILN_CPU_NEON;
  // No bit stands for ARMv8 itself, but any extension that ARMv7 never had proves it.
  if ((hwcap & KILN_ARM32_HWCAP_VFPV4) && (hwcap2 & KILN_ARM32_HWCAP2_V8_ONLY)) {
    features |= KILN_CPU_NEONV8;
    if (hwcap & KILN_ARM32_HWCAP_DOTPROD) features |= KILN_CPU_DOTPROD;
    if (hwcap & KILN_ARM32_HWCAP_I8MM) features |= KILN_CPU_I8MM;
  }
  return features;
}

#define KILN_ARM64_HWCAP_FP (UINT32_C(1) << 0)
#define KILN_ARM64_HWCAP_ASIMD (UINT32_C(1) << 1)
#define KILN_ARM64_HWCAP_DOTPROD (UINT32_C(1) << 20)
#define KILN_ARM64_HWCAP_SVE (UINT32_C(1) << 22)
#define KILN_ARM64_HWCAP2_I8MM (UINT32_C(1) << 13)

// For systems that are asked about one extension at a time. They all require NEON.
static inline kiln_cpu_features kiln_arm64_features(bool dotprod, bool i8mm, bool sve) {
  kiln_cpu_features features = KILN_CPU_NEON | KILN_CPU_NEONV8;
  if (dotprod) features |= KILN_CPU_DOTPROD;
  if (i8mm) features |= KILN_CPU_I8MM;
  if (sve) features |= KILN_CPU_SVE;
  return features;
}

static inline kiln_cpu_features kiln_arm64_decode(uint64_t hwcap, uint64_t hwcap2) {
  if (!kiln_cpu_has_all(hwcap, KILN_ARM64_HWCAP_FP | KILN_ARM64_HWCAP_ASIMD)) return 0;
  return kiln_arm64_features((hwcap & KILN_ARM64_HWCAP_DOTPROD) != 0,
                             (hwcap2 & KILN_ARM64_HWCAP2_I8MM) != 0,
                             (hwcap & KILN_ARM64_HWCAP_SVE) != 0);
}

// RISC-V.

#define KILN_RISCV_HWCAP_V (UINT32_C(1) << 21)
#define KILN_RISCV_HWPROBE_V (UINT32_C(1) << 2)

// AT_HWCAP says that this process may use vectors, but some vendors' kernels set it for the
// incompatible draft 0.7. `extensions`, from the riscv_hwprobe system call, confirms version 1.0.
static inline kiln_cpu_features kiln_riscv_decode(uint64_t hwcap, uint64_t extensions) {
  if ((hwcap & KILN_RISCV_HWCAP_V) && (extensions & KILN_RISCV_HWPROBE_V)) return KILN_CPU_RVV;
  return 0;
}

#endif  // KILN_RUNTIME_CPU_DECODE_H_
