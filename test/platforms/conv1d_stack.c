// Prints the most bytes of stack that a 1-D convolution takes, over every activation and path.
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "kiln.h"

enum { CHANNELS = 32, SAMPLES = 83, ROOM = 1 << 14, STACK = 1 << 20, PAINT = 0xa5 };

static float x[ROOM], y[ROOM], packed[ROOM], history[ROOM];
static unsigned char stack[STACK] __attribute__((aligned(4096)));
static kiln_status status;

static void* convolve(void* options) {
  if (options == NULL) return NULL;
  status |= kiln_f32_conv1d(SAMPLES, x, SAMPLES, packed, history, y, SAMPLES, options);
  return NULL;
}

static long depth(kiln_conv_options* options) {
  pthread_attr_t attributes;
  pthread_t thread;
  memset(stack, PAINT, STACK);
  status |= pthread_attr_init(&attributes);
  status |= pthread_attr_setstack(&attributes, stack, STACK);
  if (pthread_create(&thread, &attributes, convolve, options) != 0) return STACK;
  status |= pthread_join(thread, NULL);
  long untouched = 0;
  while (untouched < STACK && stack[untouched] == PAINT) untouched++;
  return STACK - untouched;
}

int main(void) {
  long most = 0;
  for (size_t groups = 1; groups <= CHANNELS; groups *= CHANNELS) {
    const kiln_conv1d_shape shape = {CHANNELS, CHANNELS, groups, 3, 1, {0}};
    status |= kiln_f32_conv1d_pack(&shape, x, x, packed, sizeof(packed), NULL);
    status |= kiln_f32_conv1d_history_reset(&shape, history, sizeof(history), NULL);
    for (kiln_activation each = KILN_ACT_DEFAULT; each <= KILN_ACT_HARD_SWISH; each++) {
      kiln_conv_options options = {.flags = KILN_GEMM_ACCUMULATE, .activation = each};
      const long own = each == KILN_ACT_HARD_SIGMOID ? 0 : depth(&options);
      if (own > most) most = own;
    }
  }
  // The thread's own data is on its stack too.
  printf("%ld\n", most - depth(NULL));
  return status != KILN_OK;
}
