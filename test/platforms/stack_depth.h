// Measures a call's stack, by running it on a thread whose stack is painted first.
#ifndef KILN_TEST_PLATFORMS_STACK_DEPTH_H_
#define KILN_TEST_PLATFORMS_STACK_DEPTH_H_

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static long touched_bytes(void* (*function)(void*), void* argument) {
  enum { STACK = 1 << 20, PAINT = 0xa5 };
  static unsigned char stack[STACK] __attribute__((aligned(4096)));
  pthread_attr_t attributes;
  pthread_t thread;
  memset(stack, PAINT, STACK);
  if (pthread_attr_init(&attributes) != 0 ||
      pthread_attr_setstack(&attributes, stack, STACK) != 0 ||
      pthread_create(&thread, &attributes, function, argument) != 0 ||
      pthread_join(thread, NULL) != 0) {
    exit(1);
  }
  long untouched = 0;
  while (untouched < STACK && stack[untouched] == PAINT) untouched++;
  return STACK - untouched;
}

static void* do_nothing(void* argument) { return argument; }

// The thread's own data is on its stack too, and does not count.
static long stack_depth(void* (*function)(void*), void* argument) {
  return touched_bytes(function, argument) - touched_bytes(do_nothing, NULL);
}

#endif  // KILN_TEST_PLATFORMS_STACK_DEPTH_H_
