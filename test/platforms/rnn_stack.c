// Prints the bytes of stack that a step of an LSTM with peepholes takes, and those of a GRU's.
#include <stdio.h>

#include "kiln.h"
#include "stack_depth.h"

enum { H = 64 };

static float values[4 * H * H], lstm[16 * H * H], gru[16 * H * H], h[H], c[H];
static kiln_status status;

static void* step(void* layer) {
  if (layer == lstm) status |= kiln_f32_lstm_layer_step(lstm, 1, values, h, c, NULL);
  if (layer == gru) status |= kiln_f32_gru_layer_step(gru, 1, values, h, NULL);
  return NULL;
}

int main(void) {
  kiln_f32_rnn_weights weights = {.input = values, .recurrent = values};
  for (int i = 0; i < 4 * H * H; i++) values[i] = 0.1f;
  status |= kiln_f32_gru_layer_pack(H, H, &weights, gru, sizeof(gru), NULL);
  weights.peephole = values;
  status |= kiln_f32_lstm_layer_pack(H, H, &weights, lstm, sizeof(lstm), NULL);
  printf("%ld\n", stack_depth(step, lstm));
  printf("%ld\n", stack_depth(step, gru));
  return status != KILN_OK;
}
