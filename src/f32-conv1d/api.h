// Streaming causal 1-D convolution: PyTorch's Conv1d on a signal that comes in blocks, with
// (kernel - 1) * dilation samples of padding on the left. x and y are [channel, time], with strides
// in elements. For output channel o, and the input channels i of its group:
//
//   y[o, t] = activation(bias[o] + sum of weights[o, i, k] * x[i, t - (kernel - 1 - k) * dilation])
//
// Samples from before the block come from a history, which the caller owns. Each output is one
// running sum: the old y if accumulating, the bias, then the taps from the oldest on, each over its
// channels in order. So within a class, its bits do not depend on the split into blocks, the
// threads or the ISA. Its error is within the standard bound for a sum of that many terms.
//
// No call allocates, locks or calls the system. On failure, nothing is written.

typedef struct kiln_conv1d_shape {
  size_t in_channels, out_channels;  // Not zero.
  size_t groups;                     // It divides both. Zero means 1.
  size_t kernel;                     // The number of taps. Not zero.
  size_t dilation;                   // Zero means 1.
  size_t reserved[4];
} kiln_conv1d_shape;

// Packed weights live in memory that the caller owns, aligned to 4 bytes. They may be copied, and
// shared between threads and streams, but are not a file format: they are valid in this process,
// with options that select the same kernel, and with SVE from threads of the same vector length.
KILN_API kiln_status kiln_f32_conv1d_packed_size(const kiln_conv1d_shape* shape,
                                                 const kiln_conv_options* options, size_t* size);

// `weights` is [out_channels, in_channels / groups, kernel], as in PyTorch and ONNX: the oldest tap
// is first. `bias` is null, or [out_channels]. Neither is needed afterward.
KILN_API kiln_status kiln_f32_conv1d_pack(const kiln_conv1d_shape* shape, const float* weights,
                                          const float* bias, void* packed, size_t packed_size,
                                          const kiln_conv_options* options);

// A history holds the past of one stream, for blocks of any length and any weights of this shape.
// The caller owns its memory, aligned to 4 bytes, and may copy it to save or fork the stream. Kiln
// owns its layout, which is not a file format.
KILN_API kiln_status kiln_f32_conv1d_history_size(const kiln_conv1d_shape* shape,
                                                  const kiln_conv_options* options, size_t* size);

// Starts a stream, or starts it again, with a past of zeros.
KILN_API kiln_status kiln_f32_conv1d_history_reset(const kiln_conv1d_shape* shape, void* history,
                                                   size_t history_size,
                                                   const kiln_conv_options* options);

// Takes the next `samples` of each input channel, and gives as many of each output channel. With
// one tap, `history` may be null.
KILN_API kiln_status kiln_f32_conv1d(size_t samples, const float* x, size_t ldx, const void* packed,
                                     void* history, float* y, size_t ldy,
                                     const kiln_conv_options* options);

// Bytes of workspace that make blocks of up to `samples` fastest. kiln_f32_conv1d never needs one,
// and in this release the size is always zero.
KILN_API kiln_status kiln_f32_conv1d_workspace_size(const kiln_conv1d_shape* shape, size_t samples,
                                                    const kiln_conv_options* options, size_t* size);
