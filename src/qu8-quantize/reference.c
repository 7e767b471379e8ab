#include <math.h>

// fmax ignores a NaN, so NaN gives the lowest value.
double qu8_quantize_reference(double x, double scale, double zero_point) {
  return fmin(fmax(nearbyintf((float)x / (float)scale) + zero_point, 0), 255);
}
