// Linear layers on stored weights: y[m,n] = activation(bias + x[m,k] W^T), in f32, with strides in
// elements. W has n rows of k values, as nn.Linear and GGUF store them. Pack it once, then
// multiply.
//
// Float weights are widened exactly, and the bits are those of kiln_f32_gemm. For the other types,
// each 32 values of x, whose largest magnitude is a, become q * step, with
// step = a / 127 and q = x * (127 / a), rounded to an integer with ties to even. An a below 2^-120
// counts as zero. For k up to 16,384, the result is within 1e-5 * sum|q * step| * max|w| of the
// true product of those values. A NaN or infinity in a row of x makes that row of y NaN.
//
// With KILN_FAST, a product on S8 takes each whole row of x in place of each 32 values. One large
// value then rounds the row's small ones to zero.
//
// Within a class, a row's bits do not depend on the other rows, the threads or the ISA.
// Any size may be zero. On failure, nothing is written.

// How weights are stored. The numbers are GGUF's, so a tensor's type can be passed straight in. S8
// is Kiln's own: signed bytes, with an f32 scale for each row.
typedef int32_t kiln_storage;

// Null or zeroed options mean the defaults. One struct may go to all of these calls, and each
// checks all of it. The bias and the activation are not packed: give them to each product.
typedef struct kiln_linear_options {
  // KILN_REPRODUCIBLE; KILN_FAST; KILN_GEMM_ACCUMULATE to add the old y to the bias.
  uint32_t flags;
  kiln_activation activation;     // Any but hard sigmoid. The default is none.
  float min, max;                 // For KILN_ACT_CLAMP; otherwise both 0. Either may be infinite.
  const float* bias;              // Null, or n values.
  const kiln_parallel* parallel;  // Null means the calling thread alone.
  // Scratch memory, at any alignment. If it is null and the product needs some, the call
  // allocates once. Up to four rows need none.
  void* workspace;
  size_t workspace_size;
  const kiln_kernel* kernel;  // An entry of the type's op, such as "linear-q4_0". Null: the best.
  float slope;                // For KILN_ACT_LEAKY_RELU: finite, and not 0. Otherwise 0.
  size_t reserved[3];
} kiln_linear_options;

// Bytes in a row of k values. k must be a multiple of the type's block.
KILN_API kiln_status kiln_storage_row_bytes(kiln_storage type, size_t k, size_t* size);

// Decodes a row exactly, as for an embedding. `row` may have any alignment. S8 is refused.
KILN_API kiln_status kiln_storage_to_f32(kiln_storage type, size_t k, const void* row, float* y);

// Packed weights live in memory that the caller owns, aligned to 4 bytes. They may be copied, and
// shared between threads, but are not a file format: they are valid in this process, with options
// that select the same kernel.
KILN_API kiln_status kiln_linear_packed_size(kiln_storage type, size_t n, size_t k,
                                             const kiln_linear_options* options, size_t* size);

// `weights` may have any alignment, and is not needed afterward. Its rows are `row_bytes` apart, or
// dense if that is 0. `scales` has one for each row with S8, and is null otherwise.
KILN_API kiln_status kiln_linear_pack(kiln_storage type, size_t n, size_t k, const void* weights,
                                      size_t row_bytes, const float* scales, void* packed,
                                      size_t packed_size, const kiln_linear_options* options);

// Decodes one row of packed weights exactly, so that the source need not be kept. With S8, each
// product with the scale is rounded. Another k than theirs is refused, and so is a row past theirs.
KILN_API kiln_status kiln_linear_packed_row(const void* packed, size_t row, size_t k, float* y);

KILN_API kiln_status kiln_f32_linear_packed(size_t m, size_t n, size_t k, const float* x,
                                            size_t ldx, const void* packed, float* y, size_t ldy,
                                            const kiln_linear_options* options);

// Bytes of workspace for kiln_f32_linear_packed on weights of any type. The size never shrinks as
// m, n, k or the thread count grows, so one workspace serves a whole model.
KILN_API kiln_status kiln_f32_linear_packed_workspace_size(size_t m, size_t n, size_t k,
                                                           const kiln_linear_options* options,
                                                           size_t* size);
