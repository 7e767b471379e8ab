double f64_vaddbias_reference(double x, double s) { return x + s; }
