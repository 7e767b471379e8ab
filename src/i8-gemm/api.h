// Exact 8-bit matrix products: row-major C[m,n] = (A[m,k] - a_zero_point) (B[k,n] - b_zero_point),
// in int32, with strides in elements. Every CPU gives the same result, on the full range of inputs.
//
// A k at which the sum could overflow is refused: with zero points of 0, beyond 131,071 for s8,
// 65,793 for u8s8 and 33,025 for u8. The bias, and C if accumulating, are added modulo 2^32.
//
// Any size may be zero, and an empty matrix may be null. On failure, nothing is written.

// Null or zeroed options mean the defaults.
typedef struct kiln_i8_gemm_options {
  uint32_t flags;  // KILN_GEMM_*, except the clamp. KILN_REPRODUCIBLE changes nothing.
  // One zero point for the whole matrix, within the range of its type.
  int32_t a_zero_point, b_zero_point;
  // Or, if not null, one for each row of A (m) or column of B (n), of that matrix's type. The
  // single zero point must then be 0.
  const void* a_zero_points;
  const void* b_zero_points;
  const int32_t* bias;            // Null, or n values: one for each column.
  const kiln_parallel* parallel;  // Null means the calling thread alone.
  // Scratch memory, at any alignment. If it is null and the product needs some, the call
  // allocates once.
  void* workspace;
  size_t workspace_size;
  const kiln_kernel* kernel;  // An "i8-gemm" entry of the registry. Null means the best.
  size_t reserved[4];
} kiln_i8_gemm_options;

KILN_API kiln_status kiln_s8_gemm(size_t m, size_t n, size_t k, const int8_t* a, size_t lda,
                                  const int8_t* b, size_t ldb, int32_t* c, size_t ldc,
                                  const kiln_i8_gemm_options* options);
KILN_API kiln_status kiln_u8s8_gemm(size_t m, size_t n, size_t k, const uint8_t* a, size_t lda,
                                    const int8_t* b, size_t ldb, int32_t* c, size_t ldc,
                                    const kiln_i8_gemm_options* options);
KILN_API kiln_status kiln_u8_gemm(size_t m, size_t n, size_t k, const uint8_t* a, size_t lda,
                                  const uint8_t* b, size_t ldb, int32_t* c, size_t ldc,
                                  const kiln_i8_gemm_options* options);

// Bytes of workspace for any of those three. Small products need none.
// The size never shrinks as m, n, k or the thread count grows, so it serves every smaller product.
KILN_API kiln_status kiln_i8_gemm_workspace_size(size_t m, size_t n, size_t k,
                                                 const kiln_i8_gemm_options* options, size_t* size);

// Weights that serve many products can be packed once, into memory that the caller owns, aligned
// to 4 bytes. They may be copied, and shared between threads, but are not a file format: they are
// valid in this process, with options that select the same kernel. Zero points are not packed:
// give them to each product.
KILN_API kiln_status kiln_i8_gemm_packed_size(size_t n, size_t k,
                                              const kiln_i8_gemm_options* options, size_t* size);
KILN_API kiln_status kiln_s8_gemm_pack(size_t n, size_t k, const int8_t* b, size_t ldb,
                                       void* packed, size_t packed_size,
                                       const kiln_i8_gemm_options* options);
KILN_API kiln_status kiln_u8_gemm_pack(size_t n, size_t k, const uint8_t* b, size_t ldb,
                                       void* packed, size_t packed_size,
                                       const kiln_i8_gemm_options* options);

// The products with packed weights: from kiln_s8_gemm_pack for the first two, and from
// kiln_u8_gemm_pack for the last. Packing applies KILN_GEMM_TRANSPOSE_B.
KILN_API kiln_status kiln_s8_gemm_packed(size_t m, size_t n, size_t k, const int8_t* a, size_t lda,
                                         const void* packed, int32_t* c, size_t ldc,
                                         const kiln_i8_gemm_options* options);
KILN_API kiln_status kiln_u8s8_gemm_packed(size_t m, size_t n, size_t k, const uint8_t* a,
                                           size_t lda, const void* packed, int32_t* c, size_t ldc,
                                           const kiln_i8_gemm_options* options);
KILN_API kiln_status kiln_u8_gemm_packed(size_t m, size_t n, size_t k, const uint8_t* a, size_t lda,
                                         const void* packed, int32_t* c, size_t ldc,
                                         const kiln_i8_gemm_options* options);

// Bytes of workspace for any of those three. It never shrinks either.
KILN_API kiln_status kiln_i8_gemm_packed_workspace_size(size_t m, size_t n, size_t k,
                                                        const kiln_i8_gemm_options* options,
                                                        size_t* size);

// The products of two dense tensors. The transpose flags are refused.
KILN_API kiln_status kiln_s8_tensor_gemm(const kiln_tensor_gemm_shape* shape, const int8_t* x,
                                         const int8_t* y, int32_t* out,
                                         const kiln_i8_gemm_options* options);
KILN_API kiln_status kiln_u8s8_tensor_gemm(const kiln_tensor_gemm_shape* shape, const uint8_t* x,
                                           const int8_t* y, int32_t* out,
                                           const kiln_i8_gemm_options* options);
KILN_API kiln_status kiln_u8_tensor_gemm(const kiln_tensor_gemm_shape* shape, const uint8_t* x,
                                         const uint8_t* y, int32_t* out,
                                         const kiln_i8_gemm_options* options);
