#include <math.h>

double f32_vsin_reference(double x) { return sin(x); }
