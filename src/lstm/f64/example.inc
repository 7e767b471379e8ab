const double gates[] = {1, 2, -1, 0.5};  // One unit: i, f, g, o.
const kiln_lstm_options options = {.order = KILN_GATES_IFGO};
double c = 0.25, h;
kiln_f64_lstm_cell(1, gates, &c, NULL, &c, &h, &options);
// c: -0.3366
// h: -0.2019
