// Hints to the compiler and the cache. They change no result.
#ifndef KILN_RUNTIME_HINTS_H_
#define KILN_RUNTIME_HINTS_H_

#include "compiler.h"

#if KILN_GCC || KILN_CLANG
#define KILN_PREFETCH(address) __builtin_prefetch(address)
#else
#define KILN_PREFETCH(address) (void)(address)
#endif

// The address may lie outside any object.
#define KILN_PREFETCH_AT(base, bytes) KILN_PREFETCH((const char*)((uintptr_t)(base) + (bytes)))

// A loop that every compiler unrolls: a copy of the block for each `i` from `first` on. `i` is a
// constant expression, as an intrinsic's lane must be.
#define KILN_REPEAT_1(i, first, ...) \
  {                                  \
    enum { i = (first) };            \
    __VA_ARGS__                      \
  }
#define KILN_REPEAT_2(i, first, ...) \
  KILN_REPEAT_1(i, first, __VA_ARGS__) KILN_REPEAT_1(i, (first) + 1, __VA_ARGS__)
#define KILN_REPEAT_3(i, first, ...) \
  KILN_REPEAT_2(i, first, __VA_ARGS__) KILN_REPEAT_1(i, (first) + 2, __VA_ARGS__)
#define KILN_REPEAT_4(i, first, ...) \
  KILN_REPEAT_2(i, first, __VA_ARGS__) KILN_REPEAT_2(i, (first) + 2, __VA_ARGS__)
#define KILN_REPEAT_7(i, first, ...) \
  KILN_REPEAT_4(i, first, __VA_ARGS__) KILN_REPEAT_3(i, (first) + 4, __VA_ARGS__)
#define KILN_REPEAT_8(i, first, ...) \
  KILN_REPEAT_4(i, first, __VA_ARGS__) KILN_REPEAT_4(i, (first) + 4, __VA_ARGS__)

// Goes before a loop. If it is unrolled in the source instead, GCC reorders the steps and spills.
#if KILN_GCC >= 8
#define KILN_UNROLL _Pragma("GCC unroll 4")
#define KILN_ROLLED _Pragma("GCC unroll 1")  // At -O3, unrolling would precede vectorizing.
#else
#define KILN_UNROLL
#define KILN_ROLLED
#endif

// Goes after the update of a sum, in a patch that takes every register. Clang 19 would otherwise
// load the next row's operand early, spill a sum, and run at half the speed.
#if KILN_CLANG >= 10 && KILN_ARCH_X86
#define KILN_SETTLE(sum) __asm__ volatile("" : : "v"(sum))
#else
#define KILN_SETTLE(sum) (void)0
#endif

// Goes after a loop. x86's integer vector type has 64-bit lanes; without this, GCC carries each
// sum through the loop as both vector types, in two registers.
#if KILN_GCC && KILN_ARCH_X86
#define KILN_PIN(sum) __asm__("" : "+v"(sum))
#else
#define KILN_PIN(sum) (void)0
#endif

// Goes after the update of an integer sum on x86. Compilers would otherwise regroup the additions,
// and spill the products. KILN_HOLD is for floats, and also keeps loads from moving up.
#if KILN_GCC || KILN_CLANG >= 10
#define KILN_IN_ORDER(sum) __asm__("" : "+v"(sum))
#define KILN_HOLD(sum) __asm__ volatile("" : "+v"(sum))
#else
#define KILN_IN_ORDER(sum) (void)0
#define KILN_HOLD(sum) (void)0
#endif

// Goes before each unrolled step on Arm. GCC would otherwise start with all their loads, and spill.
#if KILN_GCC
#define KILN_FENCE_EVERY(steps, step) \
  if ((step) != 0 && (step) % (steps) == 0) __asm__ volatile("")
#else
#define KILN_FENCE_EVERY(steps, step) (void)0
#endif

// `size` if the condition holds, else 0. With branches, GCC would copy the code that follows.
#define KILN_SIZE_IF(condition, size) ((size) & (0 - (size_t)(condition)))

// Hides a stride from the optimizer, which would otherwise keep a pointer for each of its
// multiples, and spill them.
#if KILN_GCC || KILN_CLANG
#define KILN_FORGET(stride) __asm__ volatile("" : "+r"(stride))
#else
#define KILN_FORGET(stride) (void)0
#endif

#endif  // KILN_RUNTIME_HINTS_H_
