// Usage: formats TYPE... For each, prints a weight of a layer whose bytes are all 0x3C, and how
// often products of up to four rows allocate; or the error. Kiln is compiled with
// -Dmalloc=counted_malloc.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kiln.h"

enum { N = 32, K = 16384, MOST_ROWS = 4 };

static unsigned char weights[4 * N * K];
static float packed[N * K + 1024], x[MOST_ROWS * K], y[MOST_ROWS * N];
static int allocations;

void* counted_malloc(size_t size) {
  allocations++;
  return malloc(size);
}

int main(int argc, char** argv) {
  memset(weights, 0x3C, sizeof(weights));
  x[0] = 127;
  for (int i = 1; i < argc; i++) {
    const kiln_storage type = (kiln_storage)strtol(argv[i], NULL, 10);
    kiln_status status =
        kiln_linear_pack(type, N, K, weights, 0, NULL, packed, sizeof(packed), NULL);
    allocations = 0;
    for (size_t m = 1; m <= MOST_ROWS && status == KILN_OK; m++) {
      status = kiln_f32_linear_packed(m, N, K, x, K, packed, y, N, NULL);
    }
    if (status == KILN_OK) printf("%g after %d allocations\n", y[N - 1] / 127, allocations);
    if (status != KILN_OK) puts(kiln_status_string(status));
  }
  return 0;
}
