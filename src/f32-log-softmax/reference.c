#include <math.h>
#include <stddef.h>

void f32_log_softmax_reference(size_t n, const double* x, double* y) {
  double largest = -INFINITY;
  double sum = 0;
  for (size_t i = 0; i < n; i++) largest = fmax(largest, x[i]);
  for (size_t i = 0; i < n; i++) sum += exp(x[i] - largest);
  for (size_t i = 0; i < n; i++) y[i] = (x[i] - largest) - log(sum);
}
