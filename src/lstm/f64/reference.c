#include <math.h>

void f64_lstm_cell_reference(double zi, double zf, double zg, double zo, long double c_prev,
                             double pi, double pf, double po, long double* c, long double* h) {
  const long double i = 1 / (1 + expl(-(zi + pi * c_prev)));
  const long double f = 1 / (1 + expl(-(zf + pf * c_prev)));
  *c = f * c_prev + i * tanhl(zg);
  *h = tanhl(*c) / (1 + expl(-(zo + po * *c)));
}
