#include <math.h>

double f32_vclamp_reference(double x, double low, double high) {
  if (isnan(x) || isnan(low) || isnan(high)) return NAN;
  const double raised = x < low ? low : x;
  return raised > high ? high + 0 : raised;
}
