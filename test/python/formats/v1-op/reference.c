#include <math.h>

void v1_op_reference(double x, double min_x, double s, double unused, double* y, double* z) {
  (void)unused;
  const double sum = x + s + (x - 1) * x / 4 - x / 4 - x / 2;
  *y = sum + 2 * x * s - 1 + (1 + x / 2 + x * x / 4) + copysign(s, x);
  const double sigmoid = 1 / (1 + exp(-x));
  const double chosen = (x < s ? fmin(x, min_x) : fmax(x, min_x)) + fmax(x, 0);
  const double limited = fmin(fmax(x, -1), s) + fmin(x, 1) + fmax(x, -0.5) + (x >= s ? 1 : -x);
  const double smooth = fmax(x, 0) + exp(x) + sigmoid + tanh(x) + x * sigmoid;
  *z = chosen + limited + smooth + x * erfc(-x / sqrt(2)) / 2 + (sigmoid + tanh(x)) / 1000;
  if (isnan(min_x)) *z = NAN;
}
