#include <math.h>

double f32_vexp_reference(double x) { return exp(x); }
