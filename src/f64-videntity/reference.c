double f64_videntity_reference(double x) { return x; }
