const float x[] = {1, -2, 0.1f, 70000};  // The last is too large, and becomes infinity.
uint16_t y[4];
kiln_f32_to_f16(4, x, y);
// y: 0x3C00, 0xC000, 0x2E66, 0x7C00
