// Runs Kiln's tasks on a pthreadpool. SPDX-License-Identifier: MIT
//
// All of it is in this header, so only programs that include it need to link -lpthreadpool.
//
//   pthreadpool_t pool = pthreadpool_create(0);
//   const kiln_parallel parallel = kiln_parallel_from_pthreadpool(pool);
//   options.parallel = &parallel;
#ifndef KILN_PTHREADPOOL_H_
#define KILN_PTHREADPOOL_H_

#include <pthreadpool.h>

#include "kiln.h"

// The floating-point control register. fenv.h would need libm.
#if defined(__GNUC__) && (defined(__x86_64__) || defined(__SSE__)) && !defined(__arm64ec__)
#define KILN_GET_FLOAT_MODE(mode) (mode) = __builtin_ia32_stmxcsr()
#define KILN_SET_FLOAT_MODE(mode) __builtin_ia32_ldmxcsr((unsigned)(mode))
#elif defined(__GNUC__) && defined(__aarch64__)
#define KILN_GET_FLOAT_MODE(mode) __asm__ volatile("mrs %0, fpcr" : "=r"(mode))
#define KILN_SET_FLOAT_MODE(mode) __asm__ volatile("msr fpcr, %0" : : "r"(mode) : "memory")
#elif defined(__GNUC__) && defined(__arm__) && defined(__ARM_FP)
#define KILN_GET_FLOAT_MODE(mode) __asm__ volatile("vmrs %0, fpscr" : "=r"(mode))
#define KILN_SET_FLOAT_MODE(mode) __asm__ volatile("vmsr fpscr, %0" : : "r"(mode) : "memory")
#elif defined(_MSC_VER)
#include <float.h>
#define KILN_GET_FLOAT_MODE(mode) (mode) = _control87(0, 0)
#define KILN_SET_FLOAT_MODE(mode) _control87((unsigned)(mode), _MCW_DN | _MCW_RC)
#else
// wasm and RISC-V have no flush-to-zero.
#define KILN_GET_FLOAT_MODE(mode) (void)(mode)
#define KILN_SET_FLOAT_MODE(mode) (void)(mode)
#endif

typedef struct kiln_pthreadpool_call {
  kiln_task private_task;
  void* private_argument;
  size_t private_mode;
} kiln_pthreadpool_call;

// The pool's thread takes the caller's mode for the task, and then its own again.
static inline void kiln_pthreadpool_task(void* argument, size_t index) {
  const kiln_pthreadpool_call* call = (const kiln_pthreadpool_call*)argument;
  size_t own_mode = 0;
  KILN_GET_FLOAT_MODE(own_mode);
  KILN_SET_FLOAT_MODE(call->private_mode);
  call->private_task(call->private_argument, index);
  KILN_SET_FLOAT_MODE(own_mode);
}

static inline void kiln_pthreadpool_for(void* pool, kiln_task task, void* argument, size_t count) {
  kiln_pthreadpool_call call = {task, argument, 0};
  KILN_GET_FLOAT_MODE(call.private_mode);
  pthreadpool_parallelize_1d((pthreadpool_t)pool, kiln_pthreadpool_task, &call, count, 0);
}

#undef KILN_GET_FLOAT_MODE
#undef KILN_SET_FLOAT_MODE

// The pool stays the caller's, and must outlive the result. A null pool means the calling thread.
static inline kiln_parallel kiln_parallel_from_pthreadpool(pthreadpool_t pool) {
  const kiln_parallel parallel = {
      kiln_pthreadpool_for, pool, pthreadpool_get_threads_count(pool), {0, 0, 0}};
  return parallel;
}

#endif  // KILN_PTHREADPOOL_H_
