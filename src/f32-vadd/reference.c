double f32_vadd_reference(double a, double b) { return a + b; }
