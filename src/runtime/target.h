// Which architecture and which compiler this is.
#ifndef KILN_RUNTIME_TARGET_H_
#define KILN_RUNTIME_TARGET_H_

#include "../../include/kiln.h"

// ARM64EC is Arm code that claims to be x86-64. It gets the scalar kernels.
#if (defined(__x86_64__) || defined(__i386__) || defined(_M_IX86) || defined(_M_X64)) && \
    !defined(_M_ARM64EC) && !defined(__arm64ec__)
#define KILN_ARCH_X86 1
#else
#define KILN_ARCH_X86 0
#endif

// The Arm kernels assume little-endian lanes.
#if defined(__AARCH64EL__) || defined(_M_ARM64)
#define KILN_ARCH_ARM64 1
#else
#define KILN_ARCH_ARM64 0
#endif

#if defined(__ARMEL__)
#define KILN_ARCH_ARM32 1
#else
#define KILN_ARCH_ARM32 0
#endif

// Major versions, or 0 under another compiler. Apple numbers its releases of LLVM differently.
#if !defined(__clang__)
#define KILN_CLANG 0
#elif !defined(__apple_build_version__) || __clang_major__ == 14 || __clang_major__ >= 19
#define KILN_CLANG __clang_major__
#elif __clang_major__ >= 17
#define KILN_CLANG 19
#elif __clang_major__ >= 15
#define KILN_CLANG (__clang_major__ + 1)
#else
#define KILN_CLANG (__clang_major__ - (__clang_major__ >= 12 ? 2 : 4))
#endif

#if defined(__GNUC__) && !defined(__clang__)
#define KILN_GCC __GNUC__
#else
#define KILN_GCC 0
#endif

#if defined(_MSC_VER) && !defined(__clang__)
#define KILN_MSVC _MSC_VER
#else
#define KILN_MSVC 0
#endif

#if defined(__STDC_HOSTED__) && !__STDC_HOSTED__
#define KILN_FREESTANDING 1
#else
#define KILN_FREESTANDING 0
#endif

// The stated features of a board, with all that they imply.
#ifdef KILN_FIXED_FEATURES
#define KILN_FIXED_IF(stated, implied) ((KILN_FIXED_FEATURES) & (stated) ? (implied) : 0)
#define KILN_FROM_AVX512 (KILN_CPU_AVX512 | KILN_CPU_AVX512VNNI)
#define KILN_FROM_AVX2 (KILN_CPU_AVX2 | KILN_CPU_AVXVNNI | KILN_FROM_AVX512)
#define KILN_FROM_AVX (KILN_CPU_AVX | KILN_CPU_FMA | KILN_FROM_AVX2)
#define KILN_FROM_NEONV8 (KILN_CPU_NEONV8 | KILN_CPU_DOTPROD | KILN_CPU_I8MM | KILN_CPU_SVE)
#define KILN_POSSIBLE_FEATURES                                                     \
  ((KILN_FIXED_FEATURES) | KILN_FIXED_IF(KILN_FROM_AVX512, KILN_CPU_AVX512) |      \
   KILN_FIXED_IF(KILN_FROM_AVX2, KILN_CPU_AVX2 | KILN_CPU_FMA) |                   \
   KILN_FIXED_IF(KILN_FROM_AVX, KILN_CPU_AVX) |                                    \
   KILN_FIXED_IF(KILN_FROM_AVX | KILN_CPU_SSE41, KILN_CPU_SSE41 | KILN_CPU_SSE2) | \
   KILN_FIXED_IF(KILN_CPU_I8MM, KILN_CPU_DOTPROD) |                                \
   KILN_FIXED_IF(KILN_FROM_NEONV8 | (KILN_ARCH_ARM64 ? KILN_CPU_NEON : 0),         \
                 KILN_CPU_NEON | KILN_CPU_NEONV8) |                                \
   KILN_FIXED_IF(KILN_CPU_WASMRELAXED, KILN_CPU_WASMSIMD))
#define KILN_MAY_HAVE(features) ((KILN_POSSIBLE_FEATURES & (features)) == (features))
#else
#define KILN_MAY_HAVE(features) 1
#endif

#endif  // KILN_RUNTIME_TARGET_H_
