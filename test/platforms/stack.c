// Prints the bytes of stack that a step of an LSTM with peepholes takes, and those of a GRU's.
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "kiln.h"

enum { H = 64, STACK = 1 << 20, PAINT = 0xa5 };

static float values[4 * H * H], lstm[16 * H * H], gru[16 * H * H], h[H], c[H];
static unsigned char stack[STACK] __attribute__((aligned(4096)));
static kiln_status status;

static void* step(void* layer) {
  if (layer == lstm) status |= kiln_f32_lstm_layer_step(lstm, 1, values, h, c, NULL);
  if (layer == gru) status |= kiln_f32_gru_layer_step(gru, 1, values, h, NULL);
  return NULL;
}

static long depth(void* layer) {
  pthread_attr_t attributes;
  pthread_t thread;
  memset(stack, PAINT, STACK);
  status |= pthread_attr_init(&attributes);
  status |= pthread_attr_setstack(&attributes, stack, STACK);
  if (pthread_create(&thread, &attributes, step, layer) != 0) return STACK;
  status |= pthread_join(thread, NULL);
  long untouched = 0;
  while (untouched < STACK && stack[untouched] == PAINT) untouched++;
  return STACK - untouched;
}

int main(void) {
  kiln_f32_rnn_weights weights = {.input = values, .recurrent = values};
  for (int i = 0; i < 4 * H * H; i++) values[i] = 0.1f;
  status |= kiln_f32_gru_layer_pack(H, H, &weights, gru, sizeof(gru), NULL);
  weights.peephole = values;
  status |= kiln_f32_lstm_layer_pack(H, H, &weights, lstm, sizeof(lstm), NULL);
  // The thread's own data is on its stack too.
  const long idle = depth(NULL);
  printf("%ld\n", depth(lstm) - idle);
  printf("%ld\n", depth(gru) - idle);
  return status != KILN_OK;
}
