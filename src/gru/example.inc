const float x_gates[] = {1, -2, 0.5f}, h_gates[] = {0.5f, 1, -1.5f};  // One unit: r, z, n.
float h = 0.25f;
kiln_f32_gru_cell(1, x_gates, h_gates, &h, &h, NULL);
// h: -0.3866
