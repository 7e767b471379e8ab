const float x[] = {1, -2, 0.1f};
uint16_t y[3];
kiln_f32_to_bf16(3, x, y);
// y: 0x3F80, 0xC000, 0x3DCD
