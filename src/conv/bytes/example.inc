// The mean of 1 and 2, in halves.
const kiln_requantization quantization = {.x_scale = 1, .y_scale = 0.5f, .y_zero_point = 10};
const uint8_t x[] = {1, 2};
uint8_t y[1];
kiln_qu8_global_average_pool2d(1, 1, 2, 1, x, y, &quantization, NULL);
// y: 13
