// What kernels need from the compiler. Every kernel includes this before any intrinsics header.
#ifndef KILN_RUNTIME_COMPILER_H_
#define KILN_RUNTIME_COMPILER_H_

#include "../../include/kiln.h"

#if defined(__x86_64__) || defined(__i386__) || defined(_M_IX86) || \
    (defined(_M_X64) && !defined(_M_ARM64EC))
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

// Major versions, or 0 under another compiler. Apple's numbers run up to two ahead of LLVM's.
#if defined(__clang__) && defined(__apple_build_version__)
#define KILN_CLANG (__clang_major__ - 2)
#elif defined(__clang__)
#define KILN_CLANG __clang_major__
#else
#define KILN_CLANG 0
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

// Fast-math deletes the NaN handling and the magic-number rounding that the kernels rest on.
#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__) || \
    defined(__NO_SIGNED_ZEROS__) || (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)
#error "Kiln needs IEEE arithmetic: add -fno-fast-math after the other flags of this file"
#endif
#if defined(_M_FP_FAST)
#error "Kiln needs IEEE arithmetic: add /fp:precise after the other flags of this file"
#endif

// Clang announces only some parts of fast-math by a macro, so switch the others off.
#if KILN_CLANG >= 11 && KILN_ARCH_X86
#pragma float_control(precise, on)
#elif KILN_CLANG >= 11
#pragma clang fp reassociate(off)
#endif

#if (defined(__i386__) && !defined(__SSE2_MATH__)) || (defined(_M_IX86_FP) && _M_IX86_FP < 2)
#error "Kiln refuses x87 arithmetic on 32-bit x86: add -msse2 -mfpmath=sse"
#endif

#if KILN_GCC || KILN_CLANG
#define KILN_TARGET(features) __attribute__((target(features)))
#define KILN_INLINE static inline __attribute__((always_inline, unused))
#define KILN_MEMCPY __builtin_memcpy
#define KILN_OUT_OF_LINE(condition) __builtin_expect(condition, 0)
#else
#include <string.h>
#define KILN_TARGET(features)
#define KILN_INLINE static inline
#define KILN_MEMCPY memcpy
#define KILN_OUT_OF_LINE(condition) (condition)
#endif

#if KILN_ARCH_ARM32 && !defined(__ARM_NEON)
#define KILN_TARGET_NEON KILN_TARGET("fpu=neon")
#else
#define KILN_TARGET_NEON
#endif

// Clang would merge unrolled scalar code into 32-bit NEON, which flushes subnormals.
#if KILN_ARCH_ARM32 && KILN_CLANG && defined(__ARM_NEON)
#define KILN_TARGET_SCALAR KILN_TARGET("no-neon")
#else
#define KILN_TARGET_SCALAR
#endif

// Naming an architecture would take away what the command line enables, so do it only if needed.
#if defined(__ARM_FEATURE_DOTPROD)
#define KILN_TARGET_DOTPROD
#elif KILN_GCC
#define KILN_TARGET_DOTPROD KILN_TARGET("arch=armv8.2-a+dotprod")
#else
#define KILN_TARGET_DOTPROD KILN_TARGET("+dotprod")
#endif
#if defined(__ARM_FEATURE_MATMUL_INT8)
#define KILN_TARGET_I8MM
#elif KILN_GCC
#define KILN_TARGET_I8MM KILN_TARGET("arch=armv8.2-a+i8mm")
#else
#define KILN_TARGET_I8MM KILN_TARGET("+i8mm")
#endif

// Where a loop falls within a cache line changes its speed, by up to half on x86. This makes that
// the same in every program that links the kernel.
#if (KILN_GCC || KILN_CLANG) && KILN_ARCH_X86
#define KILN_ALIGNED __attribute__((aligned(64)))
#else
#define KILN_ALIGNED
#endif

// Hides a product from the optimizer, which would otherwise fuse it with the next add and change
// the result's bits. Pragmas do not stop that in every compiler.
#if !(KILN_GCC || KILN_CLANG) || defined(__wasm__) || defined(__SOFTFP__)
#define KILN_KEEP_ROUNDED(value) (void)0
#elif KILN_ARCH_X86
#define KILN_KEEP_ROUNDED(value) __asm__("" : "+v"(value))
#elif KILN_ARCH_ARM64 || (KILN_ARCH_ARM32 && defined(__ARM_FP) && (__ARM_FP & 8))
#define KILN_KEEP_ROUNDED(value) __asm__("" : "+w"(value))
#elif defined(__riscv_flen) && __riscv_flen >= 64
#define KILN_KEEP_ROUNDED(value) __asm__("" : "+f"(value))
#else
#define KILN_KEEP_ROUNDED(value) __asm__("" : "+g"(value))
#endif

#endif  // KILN_RUNTIME_COMPILER_H_
