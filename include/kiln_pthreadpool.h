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

static inline void kiln_pthreadpool_for(void* pool, kiln_task task, void* argument, size_t count) {
  pthreadpool_parallelize_1d((pthreadpool_t)pool, task, argument, count, 0);
}

// The pool stays the caller's, and must outlive the result. A null pool means the calling thread.
static inline kiln_parallel kiln_parallel_from_pthreadpool(pthreadpool_t pool) {
  const kiln_parallel parallel = {
      kiln_pthreadpool_for, pool, pthreadpool_get_threads_count(pool), {0, 0, 0}};
  return parallel;
}

#endif  // KILN_PTHREADPOOL_H_
