// Usage: allocations lstm|gru H BATCH. Prints how often a run allocates, and whether its state has
// the bits of as many steps, and of a stream's. Kiln is compiled with -Dmalloc=counted_malloc.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kiln.h"

enum { STEPS = 64, INPUTS = 3, MAX_H = 1025, FLOATS = 5 * MAX_H * MAX_H };

static float values[FLOATS], layer[FLOATS], ran[2][MAX_H], stepped[2][MAX_H];
static int allocations;

void* counted_malloc(size_t size) {
  allocations++;
  return malloc(size);
}

int main(int argc, char** argv) {
  if (argc != 4) return 1;
  const int is_lstm = strcmp(argv[1], "lstm") == 0;
  const size_t hidden = strtoul(argv[2], NULL, 10), batch = strtoul(argv[3], NULL, 10);
  const kiln_f32_rnn_weights weights = {.input = values, .recurrent = values};
  for (int i = 0; i < FLOATS; i++) values[i] = (float)(i % 23 - 11) / 64;

  kiln_status status;
  if (is_lstm) {
    status = kiln_f32_lstm_layer_pack(INPUTS, hidden, &weights, layer, sizeof(layer), NULL);
    status |= kiln_f32_lstm_layer_run(layer, STEPS, batch, values, ran[0], ran[1], NULL, NULL);
  } else {
    status = kiln_f32_gru_layer_pack(INPUTS, hidden, &weights, layer, sizeof(layer), NULL);
    status |= kiln_f32_gru_layer_run(layer, STEPS, batch, values, ran[0], NULL, NULL);
  }
  if (status != KILN_OK) return 1;
  for (size_t step = 0; step < STEPS; step++) {
    const float* x = values + step * batch * INPUTS;
    status |= is_lstm ? kiln_f32_lstm_layer_step(layer, batch, x, stepped[0], stepped[1], NULL)
                      : kiln_f32_gru_layer_step(layer, batch, x, stepped[0], NULL);
  }
  int same = memcmp((const char*)ran, (const char*)stepped, sizeof(ran)) == 0;
  static float stream[8 * MAX_H];
  status |= is_lstm ? kiln_f32_lstm_stream_init(layer, NULL, NULL, NULL, stream, sizeof(stream))
                    : kiln_f32_gru_stream_init(layer, NULL, NULL, stream, sizeof(stream));
  for (size_t step = 0; step < STEPS; step++)
    status |= kiln_f32_rnn_stream_step(stream, values + step * INPUTS, stepped[0]);
  same &= memcmp((const char*)ran, (const char*)stepped, sizeof(ran)) == 0;
  printf("%d %s", allocations, status != KILN_OK ? "unserved" : same ? "same" : "different");
  return 0;
}
