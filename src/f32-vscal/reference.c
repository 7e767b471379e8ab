double f32_vscal_reference(double x, double s) { return x * s; }
