#include <math.h>

double f32_vsqrt_reference(double x) { return sqrt(x); }
