// The shapes of 2-D convolution and pooling, for images of any type.

// Pairs are height, width.
typedef struct kiln_conv2d_shape {
  size_t in_channels, out_channels;  // Not zero.
  size_t groups;                     // It divides both. Zero means 1.
  size_t kernel[2];                  // Not zero.
  size_t stride[2];                  // Zero means 1.
  size_t dilation[2];                // Zero means 1.
  size_t padding[4];                 // Top, left, bottom, right: the order of ONNX's `pads`.
  size_t output_padding[2];          // Only for a transposed convolution. The others refuse it.
  size_t reserved[2];
} kiln_conv2d_shape;

// A kernel larger than the padded image is refused, here and when convolving.
KILN_API kiln_status kiln_conv2d_output_size(const kiln_conv2d_shape* shape, size_t height,
                                             size_t width, size_t* out_height, size_t* out_width);

// Each side is (side - 1) * stride + (kernel - 1) * dilation + 1 + output_padding, less both
// paddings. An image or an output with no pixel is refused.
KILN_API kiln_status kiln_conv_transpose2d_output_size(const kiln_conv2d_shape* shape,
                                                       size_t height, size_t width,
                                                       size_t* out_height, size_t* out_width);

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

// Null or zeroed options mean the defaults. One struct may go to all of a pooling's calls. The
// output's size depends only on KILN_POOL_CEIL.
typedef struct kiln_pool_options {
  uint32_t flags;                 // Those above, and KILN_REPRODUCIBLE.
  const kiln_parallel* parallel;  // Null means the calling thread alone.
  void* workspace;                // Null, or scratch memory at any alignment.
  size_t workspace_size;
  const kiln_kernel* kernel;  // An entry of the op, such as "f32-pool2d". Null: the best.
  size_t reserved[4];
} kiln_pool_options;

// An image with no window is refused, here and when pooling.
KILN_API kiln_status kiln_pool2d_output_size(const kiln_pool2d_shape* shape, size_t height,
                                             size_t width, const kiln_pool_options* options,
                                             size_t* out_height, size_t* out_width);
