// A pool for the races on two threads.
#ifndef KILN_BENCH_PEERS_TWO_THREADS_H_
#define KILN_BENCH_PEERS_TWO_THREADS_H_

#include "include/kiln_pthreadpool.h"

namespace kiln::bench {

struct TwoThreads {
  TwoThreads() = default;
  TwoThreads(const TwoThreads&) = delete;
  TwoThreads& operator=(const TwoThreads&) = delete;
  ~TwoThreads() { pthreadpool_destroy(pool); }

  pthreadpool_t pool = pthreadpool_create(2);
  kiln_parallel parallel = kiln_parallel_from_pthreadpool(pool);
};

}  // namespace kiln::bench

#endif  // KILN_BENCH_PEERS_TWO_THREADS_H_
