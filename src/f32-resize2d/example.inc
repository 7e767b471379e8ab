// One line of two pixels, to four.
kiln_resize2d_shape shape = {.channels = 1, .size = {1, 4}};
const float x[] = {0, 12};
float y[4];
kiln_f32_resize2d(&shape, 1, 1, 2, x, y, NULL);
// y: 0, 3, 9, 12
shape.mode = KILN_RESIZE_FLOOR;
shape.grid = KILN_GRID_ASYMMETRIC;
kiln_f32_resize2d(&shape, 1, 1, 2, x, y, NULL);
// y: 0, 0, 12, 12
