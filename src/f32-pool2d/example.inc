// One channel of 2 x 4 pixels, in two windows of 2 x 2.
const kiln_pool2d_shape shape = {.channels = 1, .kernel = {2, 2}, .stride = {2, 2}};
const float x[] = {1, 2, 3, 4, 5, 6, 7, 8};
float y[2];
kiln_f32_max_pool2d(&shape, 1, 2, 4, x, y, NULL);
// y: 6, 8
kiln_f32_average_pool2d(&shape, 1, 2, 4, x, y, NULL);
// y: 3.5, 5.5
