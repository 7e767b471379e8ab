// Lends Kiln the host's threads. All of them enter each node: the first calls Kiln, and the others
// take its tasks until it is done.
#ifndef GGML_KILN_THREADS_H_
#define GGML_KILN_THREADS_H_

#include <stdatomic.h>
#include <stdbool.h>

#include "kiln.h"

typedef struct ggml_kiln_threads {
  kiln_task task;
  void* argument;
  size_t count;
  atomic_size_t untaken, unfinished;
} ggml_kiln_threads;

// For the first of so many threads.
kiln_parallel ggml_kiln_lend(ggml_kiln_threads* threads, int count);

// For the others.
void ggml_kiln_help(ggml_kiln_threads* threads, const atomic_bool* is_done);

#endif  // GGML_KILN_THREADS_H_
