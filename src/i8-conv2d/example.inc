// Three taps, whose sums of 5, 10 and -10 are worth a quarter each. The padding is x's zero point.
const kiln_conv2d_shape shape = {.in_channels = 1, .out_channels = 1, .kernel = {1, 3},
                                 .padding = {0, 1, 0, 1}};
const float scale = 0.5f;
const kiln_requantization quantization = {.x_scale = 1, .x_zero_point = -10, .y_scale = 2,
                                          .weight_scales = &scale, .weight_scale_count = 1,
                                          .rounding = KILN_ROUND_TFLITE};
const int8_t weights[] = {1, 1, 1}, x[] = {10, -25, -5};
size_t size;
kiln_qs8_conv2d_packed_size(&shape, NULL, &size);
void* packed = malloc(size);
kiln_qs8_conv2d_pack(&shape, weights, NULL, &quantization, packed, size, NULL);
int8_t y[3];
kiln_qs8_conv2d(1, 1, 3, x, packed, y, NULL);
// y: 2, 3, -3
free(packed);
