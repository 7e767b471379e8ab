double f32_vrotate_reference(double a, double b, double cosine, double sine) {
  return a * cosine + b * sine;
}
