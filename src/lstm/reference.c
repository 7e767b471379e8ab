#include <math.h>

void f32_lstm_cell_reference(double zi, double zf, double zg, double zo, double c_prev, double pi,
                             double pf, double po, double* c, double* h) {
  const double i = 1 / (1 + exp(-(zi + pi * c_prev)));
  const double f = 1 / (1 + exp(-(zf + pf * c_prev)));
  *c = f * c_prev + i * tanh(zg);
  *h = tanh(*c) / (1 + exp(-(zo + po * *c)));
}

#define f32_lstm_cell_fast_reference f32_lstm_cell_reference
