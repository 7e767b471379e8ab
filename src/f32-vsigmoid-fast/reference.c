#include <math.h>

double f32_vsigmoid_fast_reference(double x) { return 1 / (1 + exp(-x)); }
