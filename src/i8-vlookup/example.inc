// A table of sigmoid, from inputs in sixteenths to outputs in 256ths.
kiln_qs8_dequantize_params from;
kiln_qs8_quantize_params to;
kiln_qs8_dequantize_params_init(&from, 1 / 16.0f, 0);
kiln_qs8_quantize_params_init(&to, 1 / 256.0f, -128);
int8_t table[256];
float values[256];
for (int i = 0; i < 256; i++) table[i] = (int8_t)(i - 128);
kiln_qs8_dequantize(256, table, values, &from);
kiln_f32_vsigmoid(256, values, values);
kiln_qs8_quantize(256, values, table, &to);

const int8_t x[] = {-128, 0, 16};
int8_t y[3];
kiln_qs8_vlookup(3, x, table, y);
// y: -128, 0, 59
