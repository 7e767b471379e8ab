// kiln_f32_lstm_cell in double precision: with 2e-15 for 1e-6 and 2^-108 for 2^-50.
// KILN_FAST changes nothing.
KILN_API kiln_status kiln_f64_lstm_cell(size_t d, const double* gates, const double* c_prev,
                                        const double* peephole, double* c, double* h,
                                        const kiln_lstm_options* options);
