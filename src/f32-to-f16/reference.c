// The harness rounds it.
double f32_to_f16_reference(double x) { return x; }
