#include <math.h>

long double f64_vexp_reference(double x) { return expl(x); }
