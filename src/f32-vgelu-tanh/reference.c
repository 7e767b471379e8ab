#include <math.h>

double f32_vgelu_tanh_reference(double x) {
  const double u = sqrt(2 / acos(-1)) * (x + 0.044715 * x * x * x);
  return x == -INFINITY ? -0.0 : x / (1 + exp(-2 * u));
}
