// Pooling of signed and unsigned bytes, with the shapes and the options of f32 pooling. Every ISA
// gives the same bytes. No call allocates, and on failure nothing is written.

// x and y have the same quantization. A window wholly in the padding gives the lowest byte.
KILN_API kiln_status kiln_qs8_max_pool2d(const kiln_pool2d_shape* shape, size_t batch,
                                         size_t height, size_t width, const int8_t* x, int8_t* y,
                                         const kiln_pool_options* options);
KILN_API kiln_status kiln_qu8_max_pool2d(const kiln_pool2d_shape* shape, size_t batch,
                                         size_t height, size_t width, const uint8_t* x, uint8_t* y,
                                         const kiln_pool_options* options);

// Each sum is of x - x_zero_point, and s = x_scale / (y_scale * the taps that count). The fields
// for weights must be zero. A window of over 2^21 taps gives KILN_ERROR_SUM_OVERFLOW.
//
// KILN_ROUND_TFLITE is LiteRT's AVERAGE_POOL_2D: the mean of the bytes themselves, with ties away
// from zero. x and y must then have the same quantization.
KILN_API kiln_status kiln_qs8_average_pool2d(const kiln_pool2d_shape* shape, size_t batch,
                                             size_t height, size_t width, const int8_t* x,
                                             int8_t* y, const kiln_requantization* requantization,
                                             const kiln_pool_options* options);
KILN_API kiln_status kiln_qu8_average_pool2d(const kiln_pool2d_shape* shape, size_t batch,
                                             size_t height, size_t width, const uint8_t* x,
                                             uint8_t* y, const kiln_requantization* requantization,
                                             const kiln_pool_options* options);

// The same over each whole image, of up to 2^23 pixels. Here KILN_ROUND_TFLITE is LiteRT's MEAN,
// which takes any quantization.
KILN_API kiln_status kiln_qs8_global_average_pool2d(size_t batch, size_t height, size_t width,
                                                    size_t channels, const int8_t* x, int8_t* y,
                                                    const kiln_requantization* requantization,
                                                    const kiln_pool_options* options);
KILN_API kiln_status kiln_qu8_global_average_pool2d(size_t batch, size_t height, size_t width,
                                                    size_t channels, const uint8_t* x, uint8_t* y,
                                                    const kiln_requantization* requantization,
                                                    const kiln_pool_options* options);
