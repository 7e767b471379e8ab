// Max and average pooling, as ONNX defines them. x is [batch, height, width, channels] and y is
// [batch, out_height, out_width, channels], both dense (NHWC).
//
// Padding never wins a maximum, and a NaN always does. A window that lies wholly in the padding has
// a maximum of -infinity and a mean of 0. A zero result of a maximum is +0. A mean is within
// min(kernel[0] + kernel[1], 16) * 2^-24 of its window's largest magnitude: under 1e-6 at any size.
//
// The bits depend on neither the threads nor the batch, nor on the ISA within a class. No call
// allocates. On failure, nothing is written.

// Pairs are height, width.
typedef struct kiln_pool2d_shape {
  size_t channels;     // Not zero.
  size_t kernel[2];    // Not zero.
  size_t stride[2];    // Zero means 1, as in ONNX. PyTorch's default is the kernel's size.
  size_t dilation[2];  // Zero means 1.
  size_t padding[4];   // Top, left, bottom, right.
  size_t reserved[4];
} kiln_pool2d_shape;

// ONNX's ceil_mode: adds a last window that overhangs the padding, if it starts before the image
// ends. That may be the only window.
#define KILN_POOL_CEIL 0x40000u
// ONNX's count_include_pad: a mean counts the padding as zeros. That is PyTorch's default.
#define KILN_POOL_COUNT_PADDING 0x80000u

// Null or zeroed options mean the defaults. One struct may go to all of these calls, and each
// checks all of it. The output's size depends only on KILN_POOL_CEIL.
typedef struct kiln_pool_options {
  uint32_t flags;                 // Those above, and KILN_REPRODUCIBLE.
  const kiln_parallel* parallel;  // Null means the calling thread alone.
  void* workspace;                // Null, or scratch memory at any alignment.
  size_t workspace_size;
  const kiln_kernel* kernel;  // An entry of "f32-pool2d". Null: the best.
  size_t reserved[4];
} kiln_pool_options;

// An image with no window is refused, here and below.
KILN_API kiln_status kiln_pool2d_output_size(const kiln_pool2d_shape* shape, size_t height,
                                             size_t width, const kiln_pool_options* options,
                                             size_t* out_height, size_t* out_width);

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
