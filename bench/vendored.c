// Races a vendored copy against the library, in turns in one process. bench/vendored.sh builds it.
#include <kiln.h>
#include <stdio.h>
#include <time.h>

#include "my.h"

enum { kSize = 4096, kSide = 64, kRepeats = 20, kTurns = 5000 };

static _Alignas(64) float x[kSize], weights[kSize], y[kSize];
static _Alignas(64) uint8_t a[kSize], b[kSize], product[kSize];
static kiln_qu8_vmul_params library_params;
static my_qu8_vmul_params vendored_params;
static int failed;

static void sigmoid(int vendored) { (vendored ? my_f32_vsigmoid : kiln_f32_vsigmoid)(kSize, x, y); }

static void multiply(int vendored) {
  if (vendored) my_qu8_vmul(kSize, a, b, product, &vendored_params);
  if (!vendored) kiln_qu8_vmul(kSize, a, b, product, &library_params);
}

static void gemm(int vendored) {
  const size_t n = kSide;
  failed |= vendored ? my_f32_gemm(n, n, n, x, n, weights, n, y, n, NULL)
                     : kiln_f32_gemm(n, n, n, x, n, weights, n, y, n, NULL);
}

static double nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return 1e9 * (double)now.tv_sec + (double)now.tv_nsec;
}

static void race(const char* name, void (*job)(int vendored)) {
  double best[2] = {0, 0};
  for (int turn = 0; turn < 2 * kTurns; turn++) {
    const double start = nanoseconds();
    for (int i = 0; i < kRepeats; i++) job(turn % 2);
    const double taken = (nanoseconds() - start) / kRepeats;
    if (turn < 2 || taken < best[turn % 2]) best[turn % 2] = taken;
  }
  printf("%-24s library %7.0f ns, vendored %7.0f ns: %+.1f%%\n", name, best[0], best[1],
         100 * (best[1] / best[0] - 1));
}

int main(void) {
  for (int i = 0; i < kSize; i++) {
    x[i] = weights[i] = (float)(i % 129 - 64) / 8;
    a[i] = b[i] = (uint8_t)(i * 37);
  }
  failed |= kiln_qu8_vmul_params_init(&library_params, 1, 2, 3, 0.01f, 0, 255, KILN_ROUND_FP32);
  failed |= my_qu8_vmul_params_init(&vendored_params, 1, 2, 3, 0.01f, 0, 255, MY_ROUND_FP32);
  race("f32-vsigmoid, 4096", sigmoid);
  race("qu8-vmul, 4096", multiply);
  race("f32-gemm, 64 x 64 x 64", gemm);
  return failed;
}
