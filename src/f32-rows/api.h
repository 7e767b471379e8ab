// Softmax and argmax of m rows of n in one call, with strides in elements. Each row gets the bits
// of kiln_f32_softmax or kiln_f32_argmax. Short rows, such as the classes of an image's pixels,
// take a fraction of the time. No call allocates. On failure, nothing is written.

// Null or zeroed options mean the defaults.
typedef struct kiln_rows_options {
  uint32_t flags;                 // KILN_REPRODUCIBLE.
  const kiln_parallel* parallel;  // Null means the calling thread alone.
  const kiln_kernel* kernel;      // An entry of "f32-rows". Null: the best.
  size_t reserved[4];
} kiln_rows_options;

// y may be x, with the same stride.
KILN_API kiln_status kiln_f32_softmax_rows(size_t m, size_t n, const float* x, size_t ldx, float* y,
                                           size_t ldy, const kiln_rows_options* options);

KILN_API kiln_status kiln_f32_argmax_rows(size_t m, size_t n, const float* x, size_t ldx,
                                          size_t* indices, const kiln_rows_options* options);
