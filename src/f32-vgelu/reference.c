#include <math.h>

double f32_vgelu_reference(double x) { return x == -INFINITY ? -0.0 : x * erfc(-x / sqrt(2)) / 2; }
