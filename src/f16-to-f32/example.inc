const uint16_t x[] = {0x3C00, 0xC000, 0x7BFF, 0x7C00};
float y[4];
kiln_f16_to_f32(4, x, y);
// y: 1, -2, 65504, inf
