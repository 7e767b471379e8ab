// Runs a call's tasks on the caller's threads, and gives each the scratch memory that it needs.
#ifndef KILN_RUNTIME_TASKS_H_
#define KILN_RUNTIME_TASKS_H_

#include "sizes.h"

// Scratch up to this size lives on the stack, and needs no workspace.
#ifndef KILN_GEMM_STACK_BYTES
#define KILN_GEMM_STACK_BYTES (8 * 1024)
#endif

// A slow core keeps the others waiting for its last task, so each thread gets several. With this
// many multiply-adds in each, handing them out costs next to nothing.
#define KILN_TASKS_PER_THREAD 4
#define KILN_SMALL_TASK_WORK ((size_t)1 << 21)

typedef struct kiln_tasks {
  void (*run)(const void* argument, size_t index, char* scratch);
  const void* argument;
  size_t count;
  size_t threads;        // So many tasks have scratch at once. It is from 1 to `count`.
  size_t scratch_bytes;  // A multiple of KILN_ALIGNMENT.
} kiln_tasks;

// For so many multiply-adds in all. A power of two.
KILN_INLINE size_t kiln_tasks_per_thread(size_t work, size_t threads) {
  const size_t most = work / KILN_SMALL_TASK_WORK / threads;
  return most >= KILN_TASKS_PER_THREAD ? KILN_TASKS_PER_THREAD : most >= 2 ? 2 : 1;
}

// At any alignment. SIZE_MAX if that overflows.
KILN_INLINE size_t kiln_workspace_bytes(size_t threads, size_t scratch_bytes) {
  if (scratch_bytes <= KILN_GEMM_STACK_BYTES) return 0;
  const size_t bytes = kiln_saturating_product(threads, scratch_bytes);
  return bytes > KILN_MAX_BYTES - KILN_ALIGNMENT ? SIZE_MAX : bytes + KILN_ALIGNMENT;
}

// Finds the scratch on the stack, in the workspace or else on the heap. It fails only if there is
// too little, and then before any work.
KILN_INTERNAL kiln_status kiln_run_tasks(const kiln_tasks* tasks, const kiln_parallel* parallel,
                                         void* workspace, size_t workspace_size);

// `memory` has the scratch of all threads, and is aligned. It is null if they need none.
KILN_INTERNAL void kiln_run_tasks_in(const kiln_tasks* tasks, const kiln_parallel* parallel,
                                     char* memory);

#endif  // KILN_RUNTIME_TASKS_H_
