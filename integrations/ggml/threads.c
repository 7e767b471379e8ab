#include "threads.h"

#include <sched.h>

// After so many tries, a waiting thread lets others run: there may be more threads than cores.
enum { PATIENCE = 256 };

static void wait_a_little(unsigned* tries) {
  if (++*tries > PATIENCE) {
    sched_yield();
    return;
  }
#if defined(__x86_64__) || defined(__i386__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  __asm__ volatile("yield");
#endif
}

// The fields cannot change while a task that was taken is unfinished.
static bool take_task(ggml_kiln_threads* threads) {
  size_t left = atomic_load_explicit(&threads->untaken, memory_order_relaxed);
  while (left != 0) {
    if (!atomic_compare_exchange_weak(&threads->untaken, &left, left - 1)) continue;
    threads->task(threads->argument, threads->count - left);
    atomic_fetch_sub_explicit(&threads->unfinished, 1, memory_order_release);
    return true;
  }
  return false;
}

// It never waits for a thread that has not arrived.
static void parallel_for(void* context, kiln_task task, void* argument, size_t count) {
  ggml_kiln_threads* threads = context;
  threads->task = task;
  threads->argument = argument;
  threads->count = count;
  atomic_store_explicit(&threads->unfinished, count, memory_order_relaxed);
  atomic_store_explicit(&threads->untaken, count, memory_order_release);
  while (take_task(threads)) {
  }
  unsigned tries = 0;
  while (atomic_load_explicit(&threads->unfinished, memory_order_acquire) != 0) {
    wait_a_little(&tries);
  }
}

kiln_parallel ggml_kiln_lend(ggml_kiln_threads* threads, int count) {
  return (kiln_parallel){
      .parallel_for = parallel_for, .context = threads, .threads = (size_t)count};
}

void ggml_kiln_help(ggml_kiln_threads* threads, const atomic_bool* is_done) {
  unsigned tries = 0;
  while (!atomic_load_explicit(is_done, memory_order_acquire)) {
    if (take_task(threads)) {
      tries = 0;
    } else {
      wait_a_little(&tries);
    }
  }
}
