const float x[] = {1, 2, 3.5f};
const float total = kiln_f32_sum(3, x);
// total: 6.5
