// The test harness rounds this to the output's type.
double f32_to_f16_reference(double x) { return x; }
