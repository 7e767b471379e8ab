#include <math.h>

double f32_vtanh_reference(double x) { return tanh(x); }
