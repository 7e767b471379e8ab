#include <math.h>

long double f64_vsigmoid_reference(double x) { return 1 / (1 + expl(-x)); }
