// Nearest and linear resizing of dense NHWC images: ONNX's Resize without antialiasing, and
// PyTorch's interpolate. Source coordinates are exact ratios of integers, held within the image.
//
// A nearest pixel is copied. A linear one is within 5e-7 of its four neighbours' largest magnitude,
// and a neighbour with no weight is not read. The bits are the same on every ISA but ARMv7's NEON.
// No call allocates. On failure, nothing is written.

// ONNX's mode, with its nearest_mode.
typedef int32_t kiln_resize_mode;
enum {
  KILN_RESIZE_LINEAR = 0,
  KILN_RESIZE_ROUND_PREFER_FLOOR = 1,  // ONNX's default for nearest.
  KILN_RESIZE_ROUND_PREFER_CEIL = 2,
  KILN_RESIZE_FLOOR = 3,
  KILN_RESIZE_CEIL = 4
};

// ONNX's coordinate_transformation_mode: where output i lies in the source.
typedef int32_t kiln_resize_grid;
enum {
  KILN_GRID_HALF_PIXEL = 0,          // (i + 1/2) / scale - 1/2
  KILN_GRID_PYTORCH_HALF_PIXEL = 1,  // The same, but 0 if there is only one output.
  KILN_GRID_ALIGN_CORNERS = 2,       // i * (side - 1) / (side * scale - 1)
  KILN_GRID_ASYMMETRIC = 3           // i / scale
};

// Pairs are height, width. Sides are from 1 to 2^30.
typedef struct kiln_resize2d_shape {
  size_t channels;  // Not zero.
  size_t size[2];   // Of the output.
  kiln_resize_mode mode;
  kiln_resize_grid grid;
  // Zero means size / side. Otherwise ONNX's `scales`: at least 2^-12, and within 1 of the size
  // when multiplied by the side.
  float scale[2];
  size_t reserved[4];
} kiln_resize2d_shape;

// Null or zeroed options mean the defaults.
typedef struct kiln_resize_options {
  uint32_t flags;                 // KILN_REPRODUCIBLE.
  const kiln_parallel* parallel;  // Null means the calling thread alone.
  const kiln_kernel* kernel;      // An entry of "f32-resize2d". Null: the best.
  size_t reserved[4];
} kiln_resize_options;

KILN_API kiln_status kiln_f32_resize2d(const kiln_resize2d_shape* shape, size_t batch,
                                       size_t height, size_t width, const float* x, float* y,
                                       const kiln_resize_options* options);
