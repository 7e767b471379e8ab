#include <math.h>

double f32_vtanh_fast_reference(double x) { return tanh(x); }
