long double f64_vhardsigmoid_reference(double x, double slope) {
  const long double line = (long double)slope * x + 0.5;
  if (line < 0) return 0;
  return line > 1 ? 1 : line;
}
