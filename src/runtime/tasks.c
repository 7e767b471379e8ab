#include "tasks.h"

#include "allocation.h"
#include "dispatch.h"

// Without atomics, or with more threads than this, each thread gets one call for all its tasks.
#if defined(__GCC_ATOMIC_INT_LOCK_FREE) && __GCC_ATOMIC_INT_LOCK_FREE == 2
#define KILN_SHARED_SLOTS 64
#else
#define KILN_SHARED_SLOTS 0
#endif

// A slot is one thread's part of the memory.
typedef struct kiln_offer {
  const kiln_tasks* tasks;
  char* memory;
  size_t count;  // Of calls to the pool's threads.
#if KILN_SHARED_SLOTS
  unsigned next;  // The first task that no thread has taken.
  int is_crowded;
  unsigned* is_taken;  // For each slot.
#endif
} kiln_offer;

// Each call has a slot of its own, or needs none.
static void kiln_take_by_index(void* argument, size_t index) {
  const kiln_offer* offer = (const kiln_offer*)argument;
  const kiln_tasks* tasks = offer->tasks;
  char* scratch = offer->memory != NULL ? offer->memory + index * tasks->scratch_bytes : NULL;
  for (size_t i = index; i < tasks->count; i += offer->count) {
    tasks->run(tasks->argument, i, scratch);
  }
}

#if KILN_SHARED_SLOTS
// Returns the old count.
KILN_INLINE unsigned kiln_count_up(unsigned* count) {
#if defined(__aarch64__) && !defined(__ARM_FEATURE_ATOMICS)
  // The built-in would call the compiler's library, which Kiln does not otherwise need.
  unsigned old, sum, failed;
  __asm__ volatile("1: ldaxr %w0, %3\n add %w1, %w0, 1\n stxr %w2, %w1, %3\n cbnz %w2, 1b"
                   : "=&r"(old), "=&r"(sum), "=&r"(failed), "+Q"(*count)
                   :
                   : "memory");
  return old;
#else
  return __atomic_fetch_add(count, 1, __ATOMIC_ACQUIRE);
#endif
}

// Runs the next task in a free slot. A pool may make more calls at once than it has threads. One
// that finds no slot must not wait, so it asks those that have one to go on.
static void kiln_take_next(void* argument, size_t index) {
  kiln_offer* offer = (kiln_offer*)argument;
  const kiln_tasks* tasks = offer->tasks;
  for (size_t slot = 0; slot < tasks->threads; slot++) {
    if (kiln_count_up(&offer->is_taken[slot]) != 0) continue;
    while ((index = kiln_count_up(&offer->next)) < tasks->count) {
      tasks->run(tasks->argument, index, offer->memory + slot * tasks->scratch_bytes);
      if (!KILN_LOAD_RELAXED(offer->is_crowded)) break;
    }
    __atomic_store_n(&offer->is_taken[slot], 0, __ATOMIC_RELEASE);
    return;
  }
  KILN_STORE_RELAXED(offer->is_crowded, 1);
}
#endif

KILN_COLD static void kiln_offer_tasks(const kiln_tasks* tasks, const kiln_parallel* parallel,
                                       char* memory) {
  kiln_offer offer;
  offer.tasks = tasks;
  offer.memory = memory;
  offer.count = memory != NULL ? tasks->threads : tasks->count;
#if KILN_SHARED_SLOTS
  if (offer.count != tasks->count && offer.count <= KILN_SHARED_SLOTS) {
    unsigned is_taken[KILN_SHARED_SLOTS];
    for (size_t slot = 0; slot < offer.count; slot++) KILN_STORE_RELAXED(is_taken[slot], 0);
    offer.is_taken = is_taken;
    offer.next = 0;
    offer.is_crowded = 0;
    parallel->parallel_for(parallel->context, kiln_take_next, &offer, tasks->count);
    // The last thread with a slot may have left just before it was asked.
    while (offer.next < tasks->count) tasks->run(tasks->argument, offer.next++, memory);
    return;
  }
#endif
  parallel->parallel_for(parallel->context, kiln_take_by_index, &offer, offer.count);
}

void kiln_run_tasks_in(const kiln_tasks* tasks, const kiln_parallel* parallel, char* memory) {
  if (tasks->count == 1) {
    tasks->run(tasks->argument, 0, memory);
  } else {
    kiln_offer_tasks(tasks, parallel, memory);
  }
}

static void kiln_run_on_stack(const void* argument, size_t index, char* none) {
  const kiln_tasks* tasks = (const kiln_tasks*)argument;
  char stack[KILN_GEMM_STACK_BYTES + KILN_ALIGNMENT];
  (void)none;
  tasks->run(tasks->argument, index, stack + (size_t)(0 - (uintptr_t)stack) % KILN_ALIGNMENT);
}

kiln_status kiln_run_tasks(const kiln_tasks* tasks, const kiln_parallel* parallel, void* workspace,
                           size_t workspace_size) {
  const size_t needed = kiln_workspace_bytes(tasks->threads, tasks->scratch_bytes);
  if (needed == 0) {
    const kiln_tasks on_stack = {kiln_run_on_stack, tasks, tasks->count, tasks->threads, 0};
    kiln_run_tasks_in(&on_stack, parallel, NULL);
    return KILN_OK;
  }
  if (needed == SIZE_MAX) return KILN_ERROR_SIZE_OVERFLOW;
  if (workspace != NULL && workspace_size < needed) return KILN_ERROR_BUFFER_TOO_SMALL;
#ifdef KILN_NO_MALLOC
  if (workspace == NULL) return KILN_ERROR_BUFFER_TOO_SMALL;
  kiln_run_tasks_in(tasks, parallel, (char*)workspace + kiln_padding(workspace));
#else
  char* memory = (char*)(workspace != NULL ? workspace : malloc(needed));
  if (memory == NULL) return KILN_ERROR_OUT_OF_MEMORY;
  kiln_run_tasks_in(tasks, parallel, memory + (size_t)(0 - (uintptr_t)memory) % KILN_ALIGNMENT);
  if (workspace == NULL) free(memory);
#endif
  return KILN_OK;
}
