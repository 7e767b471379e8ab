double qu8_dequantize_reference(double x, double scale, double zero_point) {
  return (x - zero_point) * scale;
}
