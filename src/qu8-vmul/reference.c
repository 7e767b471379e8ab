#include <math.h>

static double qu8_vmul_clamp(double y, double y_min, double y_max) {
  return fmin(fmax(y, y_min), y_max);
}

// A 16-bit product times a 24-bit scale is exact in a double.
double qu8_vmul_fp32_reference(double a, double b, double a_zero_point, double b_zero_point,
                               double y_zero_point, double scale, double y_min, double y_max) {
  const float scaled = (float)((a - a_zero_point) * (b - b_zero_point) * scale);
  return qu8_vmul_clamp(nearbyintf(scaled) + y_zero_point, y_min, y_max);
}

double qu8_vmul_rndnu_reference(double a, double b, double a_zero_point, double b_zero_point,
                                double y_zero_point, double scale, double y_min, double y_max) {
  const double scaled = (a - a_zero_point) * (b - b_zero_point) * scale;
  return qu8_vmul_clamp(floor(scaled + 0.5) + y_zero_point, y_min, y_max);
}
