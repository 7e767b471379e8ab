#include <math.h>

// fmax ignores a NaN, so NaN gives the lowest value.
double qs8_quantize_reference(double x, double scale, double zero_point) {
  return fmin(fmax(nearbyintf((float)x / (float)scale) + zero_point, -128), 127);
}
