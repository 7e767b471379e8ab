#include <math.h>
#include <stddef.h>

void f32_layernorm_reference(size_t n, const double* x, const double* weight, const double* bias,
                             double epsilon, double* y) {
  double sum = 0;
  double squares = 0;
  for (size_t i = 0; i < n; i++) sum += x[i];
  const double mean = sum / (double)n;
  for (size_t i = 0; i < n; i++) squares += (x[i] - mean) * (x[i] - mean);
  const double spread = sqrt(squares / (double)n + epsilon);
  for (size_t i = 0; i < n; i++) {
    y[i] = (x[i] - mean) / spread * (weight ? weight[i] : 1) + (bias ? bias[i] : 0);
  }
}
