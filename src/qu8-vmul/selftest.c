#include <string.h>

#include "../../include/kiln.h"

const char* kiln_qu8_vmul_selftest(void) {
  // Halving the products 1, 3, 5, -1, -3 and -5 gives ties, on which the two roundings differ.
  const uint8_t a[6] = {11, 13, 15, 9, 7, 5};
  const uint8_t b[6] = {21, 21, 21, 21, 21, 21};
  const kiln_rounding roundings[2] = {KILN_ROUND_FP32, KILN_ROUND_RNDNU};
  const uint8_t expected[2][6] = {{128, 130, 130, 128, 126, 126}, {129, 130, 131, 128, 127, 126}};
  for (int i = 0; i < 2; i++) {
    kiln_qu8_vmul_params params;
    uint8_t y[6];
    if (kiln_qu8_vmul_params_init(&params, 10, 20, 128, 0.5f, 0, 255, roundings[i]) != KILN_OK) {
      return "valid parameters were refused";
    }
    kiln_qu8_vmul(6, a, b, y, &params);
    if (memcmp(y, expected[i], sizeof(y)) != 0) return "a tie was rounded the wrong way";
  }
  return NULL;
}
