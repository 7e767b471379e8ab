// One channel of 1 x 5 pixels, and three taps that are two apart.
const kiln_conv2d_shape shape = {.in_channels = 1, .out_channels = 1, .kernel = {1, 3},
                                 .dilation = {1, 2}, .padding = {0, 2, 0, 2}};
const float weights[] = {1, 1, 1}, x[] = {1, 2, 3, 4, 5};
size_t size;
kiln_f32_conv2d_packed_size(&shape, NULL, &size);
void* packed = malloc(size);
kiln_f32_conv2d_pack(&shape, weights, NULL, packed, size, NULL);
float y[5];
kiln_f32_conv2d(1, 1, 5, x, packed, y, NULL);
// y: 4, 6, 9, 6, 8
free(packed);
