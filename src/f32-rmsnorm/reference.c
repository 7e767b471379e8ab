#include <math.h>
#include <stddef.h>

void f32_rmsnorm_reference(size_t n, const double* x, const double* weight, double epsilon,
                           double* y) {
  double squares = 0;
  for (size_t i = 0; i < n; i++) squares += x[i] * x[i];
  const double root = isinf(squares) ? NAN : sqrt(squares / (double)n + epsilon);
  for (size_t i = 0; i < n; i++) y[i] = x[i] / root * (weight ? weight[i] : 1);
}
