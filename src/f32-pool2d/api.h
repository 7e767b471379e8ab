// Max and average pooling, as ONNX defines them. x is [batch, height, width, channels] and y is
// [batch, out_height, out_width, channels], both dense (NHWC).
//
// Padding never wins a maximum, and a NaN always does. A window that lies wholly in the padding has
// a maximum of -infinity and a mean of 0. A zero result of a maximum is +0. A mean is within
// min(kernel[0] + kernel[1], 16) * 2^-24 of its window's largest magnitude: under 1e-6 at any size.
//
// The bits depend on neither the threads nor the batch, nor on the ISA within a class. No call
// allocates. On failure, nothing is written.

KILN_API kiln_status kiln_f32_max_pool2d(const kiln_pool2d_shape* shape, size_t batch,
                                         size_t height, size_t width, const float* x, float* y,
                                         const kiln_pool_options* options);

KILN_API kiln_status kiln_f32_average_pool2d(const kiln_pool2d_shape* shape, size_t batch,
                                             size_t height, size_t width, const float* x, float* y,
                                             const kiln_pool_options* options);

// One window over each whole image, so y is [batch, channels]. Only the batch may be zero.
KILN_API kiln_status kiln_f32_global_average_pool2d(size_t batch, size_t height, size_t width,
                                                    size_t channels, const float* x, float* y,
                                                    const kiln_pool_options* options);

// Bytes of workspace that make pooling fastest. It never needs one, and in this release the size is
// always zero.
KILN_API kiln_status kiln_f32_pool2d_workspace_size(const kiln_pool2d_shape* shape, size_t batch,
                                                    size_t height, size_t width,
                                                    const kiln_pool_options* options, size_t* size);
