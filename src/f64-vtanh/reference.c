#include <math.h>

long double f64_vtanh_reference(double x) { return tanhl(x); }
