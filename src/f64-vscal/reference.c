double f64_vscal_reference(double x, double s) { return x * s; }
