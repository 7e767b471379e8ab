double f32_vleakyrelu_reference(double x, double slope) { return x < 0 ? x * slope : x; }
