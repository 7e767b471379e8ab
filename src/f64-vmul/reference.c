double f64_vmul_reference(double a, double b) { return a * b; }
