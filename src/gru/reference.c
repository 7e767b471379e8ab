#include <math.h>

double f32_gru_reset_reference(double xr, double hr, double h_prev) {
  return h_prev / (1 + exp(-(xr + hr)));
}

double f32_gru_update_reference(double xz, double xn, double hz, double hn, double h_prev) {
  const double z = 1 / (1 + exp(-(xz + hz)));
  return (1 - z) * tanh(xn + hn) + z * h_prev;
}

double f32_gru_cell_reference(double xz, double xr, double xn, double hz, double hr, double hn,
                              double h_prev) {
  return f32_gru_update_reference(xz, xn, hz, f32_gru_reset_reference(xr, hr, hn), h_prev);
}

#define f32_gru_reset_fast_reference f32_gru_reset_reference
#define f32_gru_update_fast_reference f32_gru_update_reference
#define f32_gru_cell_fast_reference f32_gru_cell_reference
