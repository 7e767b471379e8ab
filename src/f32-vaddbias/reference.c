double f32_vaddbias_reference(double x, double s) { return x + s; }
