#include <math.h>
#include <stddef.h>

void f32_online_softmax_reference(size_t n, const double* x, double previous, double* y,
                                  double* top, double* total) {
  *top = (float)previous;
  for (size_t i = 0; i < n; i++) {
    if (isnan(x[i]) || x[i] > *top) *top = x[i];
  }
  *total = 0;
  for (size_t i = 0; i < n; i++) {
    y[i] = exp(x[i] - *top);
    *total += y[i];
  }
}
