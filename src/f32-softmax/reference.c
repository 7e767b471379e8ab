#include <math.h>
#include <stddef.h>

// `y` may be `x`.
void f32_softmax_reference(size_t n, const double* x, double* y) {
  double largest = -INFINITY;
  double sum = 0;
  for (size_t i = 0; i < n; i++) largest = fmax(largest, x[i]);
  for (size_t i = 0; i < n; i++) y[i] = exp(x[i] - largest);
  for (size_t i = 0; i < n; i++) sum += y[i];
  for (size_t i = 0; i < n; i++) y[i] /= sum;
}
