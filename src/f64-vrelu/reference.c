double f64_vrelu_reference(double x) { return x <= 0 ? 0 : x; }
