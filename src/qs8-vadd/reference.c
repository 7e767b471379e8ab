#include <math.h>

// Every operation after the two divisions is exact in a double.
double qs8_vadd_reference(double a, double b, double a_zero_point, double b_zero_point,
                          double y_zero_point, double a_scale, double b_scale, double y_scale,
                          double y_min, double y_max) {
  double one = 0x1p21;
  while (fmax(a_scale, b_scale) / y_scale * one > 0x1p21) one /= 2;
  const double sum = (a - a_zero_point) * round(a_scale / y_scale * one) +
                     (b - b_zero_point) * round(b_scale / y_scale * one);
  return fmin(fmax(floor(sum / one + 0.5) + y_zero_point, y_min), y_max);
}
