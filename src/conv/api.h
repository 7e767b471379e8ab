// What all convolutions share. Each computes y = activation(bias + product).

// Null or zeroed options mean the defaults. One struct may go to all of a convolution's calls, and
// each checks all of it. Sizes and packing depend only on KILN_REPRODUCIBLE, KILN_FAST and
// `kernel`, and a workspace's size also on `parallel`. The activation is not packed.
typedef struct kiln_conv_options {
  // KILN_REPRODUCIBLE. In f32: KILN_GEMM_ACCUMULATE to add the old y to the bias, and in 2-D,
  // KILN_FAST. On bytes: KILN_CONV_OHWI or KILN_CONV_HWIO.
  uint32_t flags;
  kiln_activation activation;     // Any but hard sigmoid. The default is none.
  float min, max;                 // For KILN_ACT_CLAMP; otherwise both 0. Either may be infinite.
  const kiln_parallel* parallel;  // Null means the calling thread alone.
  void* workspace;                // Null, or scratch memory at any alignment.
  size_t workspace_size;
  const kiln_kernel* kernel;  // An entry of the op, such as "f32-conv1d". Null: the best.
  float slope;                // For KILN_ACT_LEAKY_RELU: finite, and not 0. Otherwise 0.
  size_t reserved[3];
} kiln_conv_options;
