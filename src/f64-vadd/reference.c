double f64_vadd_reference(double a, double b) { return a + b; }
