// One channel and three taps, two samples apart. The signal comes in two blocks.
const kiln_conv1d_shape shape = {.in_channels = 1, .out_channels = 1, .kernel = 3, .dilation = 2};
const float weights[] = {100, 10, 1}, x[] = {1, 2, 3, 4, 5};
size_t packed_size, history_size;
kiln_f32_conv1d_packed_size(&shape, NULL, &packed_size);
kiln_f32_conv1d_history_size(&shape, NULL, &history_size);
void *packed = malloc(packed_size), *history = malloc(history_size);
kiln_f32_conv1d_pack(&shape, weights, NULL, packed, packed_size, NULL);
kiln_f32_conv1d_history_reset(&shape, history, history_size, NULL);
float y[5];
kiln_f32_conv1d(3, x, 3, packed, history, y, 3, NULL);
kiln_f32_conv1d(2, x + 3, 2, packed, history, y + 3, 2, NULL);
// y: 1, 2, 13, 24, 135
free(packed);
free(history);
