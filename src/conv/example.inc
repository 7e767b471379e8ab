// y = relu(y + 2 x), by a convolution of one tap.
const kiln_conv_options options = {.flags = KILN_GEMM_ACCUMULATE, .activation = KILN_ACT_RELU};
const kiln_conv1d_shape shape = {.in_channels = 1, .out_channels = 1, .kernel = 1};
const float weight = 2, x[] = {1, -3};
size_t size;
kiln_f32_conv1d_packed_size(&shape, &options, &size);
void* packed = malloc(size);
kiln_f32_conv1d_pack(&shape, &weight, NULL, packed, size, &options);
float y[] = {5, 5};
kiln_f32_conv1d(2, x, 2, packed, NULL, y, 2, &options);
// y: 7, 0
free(packed);
