// 2-D convolution: PyTorch's Conv2d and ONNX's Conv, on dense NHWC images. x is [batch, height,
// width, in_channels], and y is [batch, out_height, out_width, out_channels].
//
// Each output is one running sum: the old y if accumulating, the bias, then the taps row by row,
// each over its group's channels in order. So within a class, its bits do not depend on the
// threads, the batch or the ISA. Its error is within the standard bound for a sum of that many
// terms. Taps in the padding are left out, which matters only to weights that are not finite.
//
// With KILN_FAST when packing, a 3x3 layer with one group, no stride and no dilation may use
// Winograd's minimal filtering. Before the bias, an output is then within
// (in_channels + 10) * 2^-20 * max|x| * sum|weights of its channel|, and an infinity in its window
// may make it NaN. Its bits still do not depend on the threads, the batch or the ISA.
//
// On failure, nothing is written.

// Packed weights serve images of any size. They live in memory that the caller owns, aligned to 4
// bytes. They may be copied, and shared between threads, but are not a file format: they are valid
// in this process, with options that select the same kernel.
KILN_API kiln_status kiln_f32_conv2d_packed_size(const kiln_conv2d_shape* shape,
                                                 const kiln_conv_options* options, size_t* size);

// `weights` is [out_channels, in_channels / groups, kernel[0], kernel[1]], as in PyTorch and ONNX.
// `bias` is null, or [out_channels]. Neither is needed afterward.
KILN_API kiln_status kiln_f32_conv2d_pack(const kiln_conv2d_shape* shape, const float* weights,
                                          const float* bias, void* packed, size_t packed_size,
                                          const kiln_conv_options* options);

// Only Winograd's method needs a workspace. If the options have none, it allocates once.
KILN_API kiln_status kiln_f32_conv2d(size_t batch, size_t height, size_t width, const float* x,
                                     const void* packed, float* y,
                                     const kiln_conv_options* options);

// Bytes of workspace: under 2 MB for each thread, with or without KILN_FAST. The size never shrinks
// as the batch, the output's sides, the channels, the kernel or the thread count grows.
KILN_API kiln_status kiln_f32_conv2d_workspace_size(const kiln_conv2d_shape* shape, size_t batch,
                                                    size_t height, size_t width,
                                                    const kiln_conv_options* options, size_t* size);

// PyTorch's ConvTranspose2d and ONNX's ConvTranspose, with the promises above. Each sum takes its
// taps in the order of their inputs. The padding crops the output, and output_padding extends it at
// the bottom and the right. No call needs a workspace, and KILN_FAST changes nothing.
KILN_API kiln_status kiln_f32_conv_transpose2d_packed_size(const kiln_conv2d_shape* shape,
                                                           const kiln_conv_options* options,
                                                           size_t* size);

// `weights` is [in_channels, out_channels / groups, kernel[0], kernel[1]].
KILN_API kiln_status kiln_f32_conv_transpose2d_pack(const kiln_conv2d_shape* shape,
                                                    const float* weights, const float* bias,
                                                    void* packed, size_t packed_size,
                                                    const kiln_conv_options* options);

KILN_API kiln_status kiln_f32_conv_transpose2d(size_t batch, size_t height, size_t width,
                                               const float* x, const void* packed, float* y,
                                               const kiln_conv_options* options);
