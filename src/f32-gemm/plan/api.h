// Plans, for an f32 product that runs many times with the same sizes and options. A plan makes the
// checks and choices of kiln_f32_gemm once. They are most of the time of a tiny product.

// The caller owns it, and there is nothing to free. It may be copied, but is valid only in this
// process. Threads may share it, unless its options have a workspace.
typedef struct kiln_f32_gemm_plan {
  kiln_function private_routine, private_patch;
  size_t private_patch_m, private_patch_n;
  size_t private_m, private_n, private_k, private_lda, private_ldb, private_ldc;
  kiln_f32_gemm_options private_options;
  size_t private_a_bytes, private_b_bytes, private_c_bytes;
  size_t private_spare[5];
} kiln_f32_gemm_plan;

// Takes the arguments of kiln_f32_gemm but for the matrices, and refuses what that would. The
// options are copied. What they point to is not: runs use the biases, `parallel` and workspace.
KILN_API kiln_status kiln_f32_gemm_plan_init(size_t m, size_t n, size_t k, size_t lda, size_t ldb,
                                             size_t ldc, kiln_f32_gemm_plan* plan,
                                             const kiln_f32_gemm_options* options);

// kiln_f32_gemm with the plan's arguments, and the same bits. It fails only for a null pointer, an
// overlap, a zeroed plan (KILN_ERROR_INVALID_ARGUMENT), or too little memory for a product that
// needs some.
KILN_API kiln_status kiln_f32_gemm_planned(const kiln_f32_gemm_plan* plan, const float* a,
                                           const float* b, float* c);
