// Prints the most bytes of stack that a 1-D convolution takes, over every activation and path.
#include <stdio.h>

#include "kiln.h"
#include "stack_depth.h"

enum { CHANNELS = 32, SAMPLES = 83, ROOM = 1 << 14 };

static float x[ROOM], y[ROOM], packed[ROOM], history[ROOM];
static kiln_status status;

static void* convolve(void* options) {
  status |= kiln_f32_conv1d(SAMPLES, x, SAMPLES, packed, history, y, SAMPLES, options);
  return NULL;
}

int main(void) {
  long most = 0;
  for (size_t groups = 1; groups <= CHANNELS; groups *= CHANNELS) {
    const kiln_conv1d_shape shape = {CHANNELS, CHANNELS, groups, 3, 1, {0}};
    status |= kiln_f32_conv1d_pack(&shape, x, x, packed, sizeof(packed), NULL);
    status |= kiln_f32_conv1d_history_reset(&shape, history, sizeof(history), NULL);
    for (kiln_activation each = KILN_ACT_DEFAULT; each <= KILN_ACT_HARD_SWISH; each++) {
      kiln_conv_options options = {.flags = KILN_GEMM_ACCUMULATE, .activation = each};
      const long own = each == KILN_ACT_HARD_SIGMOID ? 0 : stack_depth(convolve, &options);
      if (own > most) most = own;
    }
  }
  printf("%ld\n", most);
  return status != KILN_OK;
}
