// One channel of 2 x 4 pixels, in two windows of 2 x 2.
const kiln_pool2d_shape shape = {.channels = 1, .kernel = {2, 2}, .stride = {2, 2}};
const int8_t x[] = {1, 2, -3, -4, 3, 4, -7, -8};
int8_t y[2];
kiln_qs8_max_pool2d(&shape, 1, 2, 4, x, y, NULL);
// y: 4, -3
const kiln_requantization alike = {.x_scale = 1, .y_scale = 1};
kiln_qs8_average_pool2d(&shape, 1, 2, 4, x, y, &alike, NULL);
// y: 2, -6
