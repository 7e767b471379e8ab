// What kernels need from the compiler. Every kernel includes this before any intrinsics header.
#ifndef KILN_RUNTIME_COMPILER_H_
#define KILN_RUNTIME_COMPILER_H_

#include "ieee.h"

#if KILN_GCC || KILN_CLANG
#define KILN_TARGET(features) __attribute__((target(features)))
#define KILN_MEMCPY __builtin_memcpy
#define KILN_OUT_OF_LINE(condition) __builtin_expect(condition, 0)
#else
#include <string.h>
#define KILN_TARGET(features)
#define KILN_MEMCPY memcpy
#define KILN_OUT_OF_LINE(condition) (condition)
#endif

// Unoptimized, inlining only adds each callee's stack to its caller's, so calls stay calls. Not so
// with GCC on Windows, which may misalign vectors that are passed to a function.
#if (KILN_CLANG || (KILN_GCC && !defined(_WIN32))) && !defined(__OPTIMIZE__)
#define KILN_SPARES_STACK 1
#else
#define KILN_SPARES_STACK 0
#endif

// GCC cannot inline into a 32-bit NEON kernel what it compiled for an FPU with more features. There
// the kernel's `flatten` inlines all that it can.
#if KILN_MSVC
#define KILN_INLINE static __forceinline
#elif !(KILN_GCC || KILN_CLANG)
#define KILN_INLINE static inline
#elif KILN_SPARES_STACK || (KILN_ARCH_ARM32 && KILN_GCC && !defined(__ARM_NEON))
#define KILN_INLINE static inline __attribute__((unused))
#else
#define KILN_INLINE static inline __attribute__((always_inline, unused))
#endif

// For a function that should be small rather than fast.
#if KILN_GCC || KILN_CLANG
#define KILN_COLD __attribute__((cold, noinline))
#else
#define KILN_COLD
#endif

// For a function whose loop needs the registers that its caller would hold.
#if KILN_GCC || KILN_CLANG
#define KILN_NOINLINE __attribute__((noinline))
#else
#define KILN_NOINLINE
#endif

// For a header's function that is seldom called, so that its callers share one copy.
#if KILN_GCC || KILN_CLANG
#define KILN_SELDOM __attribute__((cold, noinline, unused))
#else
#define KILN_SELDOM
#endif

// Initializes any struct, with no warning in either language.
#ifdef __cplusplus
#define KILN_ZEROED \
  {                 \
  }
#else
#define KILN_ZEROED {0}
#endif

// For what Kiln's files share with each other. Calls must never reach another copy of Kiln.
#if (KILN_GCC || KILN_CLANG) && (defined(__ELF__) || defined(__APPLE__))
#define KILN_INTERNAL __attribute__((visibility("hidden")))
#else
#define KILN_INTERNAL
#endif

#if !KILN_ARCH_ARM32 || defined(__ARM_NEON)
#define KILN_TARGET_NEON
#elif defined(__ARM_FEATURE_FMA)
#define KILN_TARGET_NEON KILN_TARGET("fpu=neon-vfpv4") __attribute__((flatten))
#else
#define KILN_TARGET_NEON KILN_TARGET("fpu=neon") __attribute__((flatten))
#endif

// Clang would merge unrolled scalar code into 32-bit NEON, which flushes subnormals.
#if KILN_ARCH_ARM32 && KILN_CLANG && defined(__ARM_NEON)
#define KILN_TARGET_SCALAR KILN_TARGET("no-neon")
#else
#define KILN_TARGET_SCALAR
#endif

// GCC's dot products need ARMv8.2, and its other intrinsics need the command line's architecture.
// So name 8.2 unless the command line is past it, which the complex arithmetic of 8.3 shows.
#if KILN_GCC && !defined(__ARM_FEATURE_COMPLEX)
#define KILN_TARGET_DOTPROD KILN_TARGET("arch=armv8.2-a+dotprod")
#define KILN_TARGET_I8MM KILN_TARGET("arch=armv8.2-a+dotprod+i8mm")
#elif KILN_CLANG >= 16 || KILN_GCC
#define KILN_TARGET_DOTPROD KILN_TARGET("+dotprod")
#define KILN_TARGET_I8MM KILN_TARGET("+dotprod+i8mm")
#else
#define KILN_TARGET_DOTPROD
#define KILN_TARGET_I8MM
#endif

// Where a loop falls within a cache line changes its speed, by up to half on x86. This makes that
// the same in every program that links the kernel.
#if (KILN_GCC || KILN_CLANG) && KILN_ARCH_X86
#define KILN_ALIGNED __attribute__((aligned(64)))
#else
#define KILN_ALIGNED
#endif

// GCC's SSE header would bring in stdlib.h, for an allocator that Kiln does not use.
#if KILN_GCC && KILN_ARCH_X86 && KILN_FREESTANDING && !defined(_MM_MALLOC_H_INCLUDED)
#if !__has_include(<stdlib.h>)
#define _MM_MALLOC_H_INCLUDED
#endif
#endif

#endif  // KILN_RUNTIME_COMPILER_H_
