const double x[] = {0, 1, -1000, 1000};
double y[4];
kiln_f64_vsigmoid(4, x, y);
// y: 0.5, 0.73106, 0, 1
