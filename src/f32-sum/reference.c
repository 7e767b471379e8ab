#include <stddef.h>

void f32_sum_reference(size_t n, const double* x, double* total) {
  *total = 0;
  for (size_t i = 0; i < n; i++) *total += x[i];
}
