#include <math.h>

// A 16-bit product times a 24-bit scale is exact in a double.
double qu8_vmulc_fp32_reference(double a, double b, double a_zero_point, double b_zero_point,
                                double y_zero_point, double scale, double y_min, double y_max) {
  const float scaled = (float)((a - a_zero_point) * (b - b_zero_point) * scale);
  return fmin(fmax(nearbyintf(scaled) + y_zero_point, y_min), y_max);
}

double qu8_vmulc_rndnu_reference(double a, double b, double a_zero_point, double b_zero_point,
                                 double y_zero_point, double scale, double y_min, double y_max) {
  const double scaled = (a - a_zero_point) * (b - b_zero_point) * scale;
  return fmin(fmax(floor(scaled + 0.5) + y_zero_point, y_min), y_max);
}
