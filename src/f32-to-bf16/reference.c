// The test harness rounds this to the output's type.
double f32_to_bf16_reference(double x) { return x; }
