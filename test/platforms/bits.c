// Prints a hash of the results of each kernel that this CPU can run. All must take (n, x, y).
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "kiln.h"

enum { N = 1003 };

int main(void) {
  static const double special[] = {NAN, INFINITY, -INFINITY, -0.0, 1e-40, 1e30, -1e30, 89, -104};
  double x[N], y[N];
  float narrow[N];
  for (size_t k = 0; k < kiln_kernel_count(); k++) {
    const kiln_kernel* kernel = kiln_kernel_at(k);
    if ((kernel->features & ~kiln_cpu_detect()) != 0) continue;
    for (int i = 0; i < N; i++) x[i] = i % 2 ? (i - 500) / 37.0 : special[i % 9];
    if (strcmp(kernel->type, "f64") == 0) {
      ((void (*)(size_t, const double*, double*))kernel->function)(N, x, y);
    } else {
      for (int i = 0; i < N; i++) narrow[i] = (float)x[i];
      ((void (*)(size_t, const float*, float*))kernel->function)(N, narrow, narrow);
      for (int i = 0; i < N; i++) y[i] = narrow[i];
    }
    uint64_t hash = 0;
    for (int i = 0; i < N; i++) {
      uint64_t bits = 1;  // A NaN's sign and payload are not promised.
      if (!isnan(y[i])) memcpy(&bits, &y[i], sizeof(bits));
      hash = (hash ^ bits ^ hash >> 32) * UINT64_C(0x100000001b3);
    }
    printf("%s %016llx\n", kernel->name, (unsigned long long)hash);
  }
  return 0;
}
