// f32 matrix products: row-major C[m,n] = A[m,k] B[k,n], with strides in elements.
//
// Each output is one running sum: C if accumulating, else 0; the row's bias; the column's; then the
// products, in order of k; the clamp comes last. So its bits do not depend on the thread count, on
// packing, on transposition, or on the other rows and columns. Its error is within the standard
// bound for a sum of those terms, which grows with k: 65,536 terms of 0.1f are off by 6e-4 of their
// sum. With KILN_GEMM_ANY_ORDER the error stops growing: 2^20 such terms are within 1e-5.
//
// Any size may be zero, and an empty matrix may be null. On failure, nothing is written.

// Null or zeroed options mean the defaults.
typedef struct kiln_f32_gemm_options {
  uint32_t flags;  // KILN_GEMM_* and KILN_REPRODUCIBLE.
  // For KILN_GEMM_CLAMP; otherwise both 0. Either may be infinite. NaN stays; -0 gives +0.
  float min, max;
  const float* bias;              // Null, or n values: one for each column.
  const kiln_parallel* parallel;  // Null means the calling thread alone.
  // Scratch memory, at any alignment. If it is null and the product needs some, the call
  // allocates once.
  void* workspace;
  size_t workspace_size;
  const kiln_kernel* kernel;  // An "f32-gemm" entry of the registry. Null means the best.
  const float* row_bias;      // Null, or m values: one for each row.
  size_t reserved[3];
} kiln_f32_gemm_options;

KILN_API kiln_status kiln_f32_gemm(size_t m, size_t n, size_t k, const float* a, size_t lda,
                                   const float* b, size_t ldb, float* c, size_t ldc,
                                   const kiln_f32_gemm_options* options);

// Bytes of workspace for kiln_f32_gemm with these sizes and options. Small products need none.
// The size never shrinks as m, n, k or the thread count grows, so it serves every smaller product.
KILN_API kiln_status kiln_f32_gemm_workspace_size(size_t m, size_t n, size_t k,
                                                  const kiln_f32_gemm_options* options,
                                                  size_t* size);

// Weights that serve many products can be packed once, into memory that the caller owns, aligned
// to 4 bytes. They may be copied, and shared between threads, but are not a file format: they are
// valid in this process, with options that select the same kernel.
KILN_API kiln_status kiln_f32_gemm_packed_size(size_t n, size_t k,
                                               const kiln_f32_gemm_options* options, size_t* size);
KILN_API kiln_status kiln_f32_gemm_pack(size_t n, size_t k, const float* b, size_t ldb,
                                        void* packed, size_t packed_size,
                                        const kiln_f32_gemm_options* options);

// kiln_f32_gemm with packed weights. Packing applies KILN_GEMM_TRANSPOSE_B, and this applies the
// biases and the clamp.
KILN_API kiln_status kiln_f32_gemm_packed(size_t m, size_t n, size_t k, const float* a, size_t lda,
                                          const void* packed, float* c, size_t ldc,
                                          const kiln_f32_gemm_options* options);

// Bytes of workspace for kiln_f32_gemm_packed: zero unless A is transposed, or the flags have
// KILN_GEMM_ANY_ORDER. It never shrinks either.
KILN_API kiln_status kiln_f32_gemm_packed_workspace_size(size_t m, size_t n, size_t k,
                                                         const kiln_f32_gemm_options* options,
                                                         size_t* size);

// The product of two dense tensors. The transpose flags are refused.
KILN_API kiln_status kiln_f32_tensor_gemm(const kiln_tensor_gemm_shape* shape, const float* x,
                                          const float* y, float* out,
                                          const kiln_f32_gemm_options* options);
