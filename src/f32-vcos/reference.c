#include <math.h>

double f32_vcos_reference(double x) { return cos(x); }
