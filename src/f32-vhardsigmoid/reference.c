double f32_vhardsigmoid_reference(double x, double slope) {
  const double line = slope * x + 0.5;
  if (line < 0) return 0;
  return line > 1 ? 1 : line;
}
