#include <math.h>
#include <stddef.h>

void v2_op_reference(size_t n, const double* x, const double* w, double s, double* y, double* z,
                     double* mean, double* top, double* bottom) {
  double spread = 0;
  *mean = 0;
  *top = -INFINITY;
  *bottom = INFINITY;
  for (size_t i = 0; i < n; i++) *mean += x[i];
  *mean /= (double)n;
  for (size_t i = 0; i < n; i++) {
    if (isnan(x[i] * w[i]) || x[i] * w[i] > *top) *top = x[i] * w[i];
    if (isnan(x[i]) || x[i] < *bottom) *bottom = x[i] + 0.0;
    spread += (x[i] - *mean) * (x[i] - *mean) / (double)n;
  }
  for (size_t i = 0; i < n; i++) {
    y[i] = sqrt(fabs(x[i])) + 1 / sqrt(spread + s) + log(w[i]) * *top;
    z[i] = sin(x[i]) + cos(w[i]) + rint(x[i]);
  }
}
