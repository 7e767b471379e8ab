double f64_vaddrelu_reference(double a, double b) { return a + b <= 0 ? 0 : a + b; }
