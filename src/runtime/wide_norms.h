// Norms in double, which holds any sum of floats or of their squares. Kernels hand over the rare
// rows on which their own arithmetic would overflow, underflow or cancel.
#ifndef KILN_RUNTIME_WIDE_NORMS_H_
#define KILN_RUNTIME_WIDE_NORMS_H_

#include "sqrt.h"

// Normalizes x less `origin` and `mean`.
KILN_TARGET_SCALAR KILN_SELDOM static void kiln_wide_norm(size_t n, const float* x, double origin,
                                                          double mean, const float* weight,
                                                          const float* bias, float epsilon,
                                                          float* y) {
  double squares = 0;
  for (size_t i = 0; i < n; i++) {
    const double centred = ((double)x[i] - origin) - mean;
    double square = centred * centred;
    KILN_KEEP_ROUNDED(square);
    squares += square;
  }
  // The difference makes an infinite sum NaN.
  const double spread =
      kiln_sqrt_of_double(squares / (double)n + (double)epsilon) + (squares - squares);
  for (size_t i = 0; i < n; i++) {
    float value = (float)((((double)x[i] - origin) - mean) / spread);
    if (weight != NULL) value *= weight[i];
    KILN_KEEP_ROUNDED(value);
    y[i] = bias != NULL ? value + bias[i] : value;
  }
}

KILN_TARGET_SCALAR KILN_SELDOM static void kiln_wide_rmsnorm(size_t n, const float* x,
                                                             const float* weight, float epsilon,
                                                             float* y) {
  kiln_wide_norm(n, x, 0, 0, weight, NULL, epsilon, y);
}

KILN_TARGET_SCALAR KILN_SELDOM static void kiln_wide_layernorm(size_t n, const float* x,
                                                               const float* weight,
                                                               const float* bias, float epsilon,
                                                               float* y) {
  if (n == 0) return;
  // Measured from one element, a large mean costs no precision.
  const double origin = (double)x[0];
  double sum = 0;
  for (size_t i = 0; i < n; i++) sum += (double)x[i] - origin;
  kiln_wide_norm(n, x, origin, sum / (double)n, weight, bias, epsilon, y);
}

#endif  // KILN_RUNTIME_WIDE_NORMS_H_
