#include <math.h>

double f32_vlog_reference(double x) { return log(x); }
