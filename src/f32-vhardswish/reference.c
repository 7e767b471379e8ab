double f32_vhardswish_reference(double x) {
  if (x <= -3) return -0.0;
  return x >= 3 ? x : x * (x + 3) / 6;
}
