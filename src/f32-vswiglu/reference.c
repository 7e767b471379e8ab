#include <math.h>

double f32_vswiglu_reference(double gate, double up) {
  return (gate == -INFINITY ? -0.0 : gate / (1 + exp(-gate))) * up;
}
