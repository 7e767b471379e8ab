// 2-D convolution from bytes to bytes: ONNX's QLinearConv, and LiteRT's CONV_2D, DEPTHWISE_CONV_2D
// and FULLY_CONNECTED. Shapes, images and packed weights are as in kiln_f32_conv2d. In qs8 all
// bytes are signed, in qu8 all are unsigned, and in u8s8 only the weights are signed.
//
// Each sum is bias + the sum of (x - x_zero_point) * (weight - weight_zero_point), where padding
// counts as x's zero point. It is exact, so every ISA gives the same bytes.
//
// The options' activation is none, ReLU or a clamp. A limit is in real units, and becomes
// y_zero_point + limit / y_scale, rounded with ties away from zero.
//
// On failure, nothing is written.

// The order of the weights. Without one of these flags it is PyTorch's and ONNX's:
// [out_channels, in_channels / groups, height, width]. Only packing depends on them.
//
// [out_channels, height, width, in_channels / groups]: LiteRT's, but for depthwise layers.
#define KILN_CONV_OHWI 0x100000u
// [height, width, in_channels / groups, out_channels]: TensorFlow's, and LiteRT's depthwise.
#define KILN_CONV_HWIO 0x200000u

KILN_API kiln_status kiln_qs8_conv2d_packed_size(const kiln_conv2d_shape* shape,
                                                 const kiln_conv_options* options, size_t* size);

// `bias` is null, or [out_channels], in units of x_scale * weight_scale. If some image could take a
// sum beyond int32, this gives KILN_ERROR_SUM_OVERFLOW. No argument is needed afterward.
KILN_API kiln_status kiln_qs8_conv2d_pack(const kiln_conv2d_shape* shape, const int8_t* weights,
                                          const int32_t* bias,
                                          const kiln_requantization* requantization, void* packed,
                                          size_t packed_size, const kiln_conv_options* options);

// If the options have no workspace, it may allocate once.
KILN_API kiln_status kiln_qs8_conv2d(size_t batch, size_t height, size_t width, const int8_t* x,
                                     const void* packed, int8_t* y,
                                     const kiln_conv_options* options);

// It never shrinks as the batch, the output's sides, the channels, the kernel or the thread count
// grows.
KILN_API kiln_status kiln_qs8_conv2d_workspace_size(const kiln_conv2d_shape* shape, size_t batch,
                                                    size_t height, size_t width,
                                                    const kiln_conv_options* options, size_t* size);

KILN_API kiln_status kiln_qu8_conv2d_packed_size(const kiln_conv2d_shape* shape,
                                                 const kiln_conv_options* options, size_t* size);
KILN_API kiln_status kiln_qu8_conv2d_pack(const kiln_conv2d_shape* shape, const uint8_t* weights,
                                          const int32_t* bias,
                                          const kiln_requantization* requantization, void* packed,
                                          size_t packed_size, const kiln_conv_options* options);
KILN_API kiln_status kiln_qu8_conv2d(size_t batch, size_t height, size_t width, const uint8_t* x,
                                     const void* packed, uint8_t* y,
                                     const kiln_conv_options* options);
KILN_API kiln_status kiln_qu8_conv2d_workspace_size(const kiln_conv2d_shape* shape, size_t batch,
                                                    size_t height, size_t width,
                                                    const kiln_conv_options* options, size_t* size);

KILN_API kiln_status kiln_u8s8_conv2d_packed_size(const kiln_conv2d_shape* shape,
                                                  const kiln_conv_options* options, size_t* size);
KILN_API kiln_status kiln_u8s8_conv2d_pack(const kiln_conv2d_shape* shape, const int8_t* weights,
                                           const int32_t* bias,
                                           const kiln_requantization* requantization, void* packed,
                                           size_t packed_size, const kiln_conv_options* options);
KILN_API kiln_status kiln_u8s8_conv2d(size_t batch, size_t height, size_t width, const uint8_t* x,
                                      const void* packed, uint8_t* y,
                                      const kiln_conv_options* options);
KILN_API kiln_status kiln_u8s8_conv2d_workspace_size(const kiln_conv2d_shape* shape, size_t batch,
                                                     size_t height, size_t width,
                                                     const kiln_conv_options* options,
                                                     size_t* size);
