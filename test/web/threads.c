// One product on Emscripten's threads. It prints whether they shared it, and changed no bit.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "include/kiln.h"

enum { THREADS = 3, M = 40, N = 256, K = 512 };

typedef struct share {
  kiln_task task;
  void* argument;
  size_t first, count;
} share;

static void* take_share(void* argument) {
  const share* own = argument;
  for (size_t i = own->first; i < own->count; i += THREADS) own->task(own->argument, i);
  return NULL;
}

static void parallel_for(void* calls, kiln_task task, void* argument, size_t count) {
  pthread_t threads[THREADS];
  share shares[THREADS];
  for (size_t i = 0; i < THREADS; i++) {
    shares[i] = (share){task, argument, i, count};
    if (pthread_create(&threads[i], NULL, take_share, &shares[i]) != 0) abort();
  }
  for (size_t i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
  ++*(int*)calls;
}

int main(void) {
  static unsigned char weights[N * K / 32 * 34];
  static float x[M * K], alone[M * N], shared[M * N], packed[sizeof(weights) / 2];
  for (size_t i = 0; i < sizeof(weights); i++) weights[i] = (unsigned char)(i % 61);
  for (int i = 0; i < M * K; i++) x[i] = (float)(i % 37 - 18);
  int calls = 0;
  const kiln_parallel pool = {.parallel_for = parallel_for, .context = &calls, .threads = THREADS};
  const kiln_linear_options options = {.parallel = &pool};
  if (kiln_linear_pack(KILN_STORAGE_Q8_0, N, K, weights, 0, NULL, packed, sizeof(packed), NULL) ||
      kiln_f32_linear_packed(M, N, K, x, K, packed, alone, N, NULL) ||
      kiln_f32_linear_packed(M, N, K, x, K, packed, shared, N, &options)) {
    return 1;
  }
  int is_same = 1;
  for (int i = 0; i < M * N; i++) is_same &= alone[i] == shared[i];
  printf("shared %d, same %d\n", calls > 0, is_same);
  return 0;
}
