// One head of four elements, at position 1, in place.
float x[] = {1, 2, 3, 4};
kiln_f32_rope(1, 1, 4, 1, x, 4, x, 4, NULL);
// x: -1.14264, 1.92208, 2.95985, 4.02980
