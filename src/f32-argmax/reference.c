#include <math.h>
#include <stddef.h>

void f32_argmax_reference(size_t n, const double* x, double* index) {
  size_t best = 0;
  for (size_t i = 1; i < n && !isnan(x[best]); i++) {
    if (isnan(x[i]) || x[i] > x[best]) best = i;
  }
  *index = (double)best;
}
