const double x[] = {0, 1, -1000, 1000};
double y[4];
kiln_f64_vexp(4, x, y);
// y: 1, 2.71828, 0, inf
