#include <math.h>

double f32_vsigmoid_reference(double x) { return 1 / (1 + exp(-x)); }
