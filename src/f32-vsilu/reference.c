#include <math.h>

double f32_vsilu_reference(double x) { return x == -INFINITY ? -0.0 : x / (1 + exp(-x)); }
