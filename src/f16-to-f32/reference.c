double f16_to_f32_reference(double x) { return x; }
