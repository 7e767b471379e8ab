const uint16_t x[] = {0x3F80, 0xC000, 0x3DCD};
float y[3];
kiln_bf16_to_f32(3, x, y);
// y: 1, -2, 0.100098
