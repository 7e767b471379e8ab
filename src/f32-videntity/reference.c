double f32_videntity_reference(double x) { return x; }
