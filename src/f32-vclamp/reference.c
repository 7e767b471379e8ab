#include <math.h>

double f32_vclamp_reference(double x, double low, double high) {
  if (isnan(x) || isnan(low) || isnan(high)) return NAN;
  const double y = fmin(fmax(x, low), high);
  return y == 0 ? 0 : y;
}
