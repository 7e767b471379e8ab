// What all matrix products share: flags, and the shapes of the tensor form.

// For the `flags` of kiln_f32_gemm_options and kiln_i8_gemm_options.
#define KILN_GEMM_TRANSPOSE_A 0x100u  // `a` holds k rows of m elements.
#define KILN_GEMM_TRANSPOSE_B 0x200u  // `b` holds n rows of k elements, as nn.Linear's weight.
#define KILN_GEMM_ACCUMULATE 0x400u   // Add to C. Without it, C is written and never read.
#define KILN_GEMM_CLAMP 0x800u        // f32 only: clamp the result to the options' [min, max].
// Lets Kiln sum f32 products in lanes and blocks: faster with few rows and B transposed, or with
// few columns, and more accurate for a large k. The bits may then depend on the shape, the layout
// and the ISA, but not on the threads. It is refused with KILN_REPRODUCIBLE. It does not change
// 8-bit products, which are exact.
#define KILN_GEMM_ANY_ORDER 0x1000u

// Two dense row-major tensors, seen as matrices (Paddle's `mul`). The first `x_num_col_dims`
// dimensions of x make its rows and the others its columns, and likewise for y. Each
// `num_col_dims` is from 1 to its rank minus 1.
typedef struct kiln_tensor_gemm_shape {
  size_t x_rank;
  const size_t* x_dims;
  size_t x_num_col_dims;
  size_t y_rank;
  const size_t* y_dims;
  size_t y_num_col_dims;
} kiln_tensor_gemm_shape;

// The product's shape: x's row dimensions, then y's column dimensions. `dims` has room for
// `capacity` of them; x_rank + y_rank - 2 is always enough. It may be `x_dims`.
KILN_API kiln_status kiln_tensor_gemm_output_shape(const kiln_tensor_gemm_shape* shape,
                                                   size_t capacity, size_t* dims, size_t* rank);

// The sizes of the same product as matrices, for the workspace queries and packed weights.
KILN_API kiln_status kiln_tensor_gemm_flatten(const kiln_tensor_gemm_shape* shape, size_t* m,
                                              size_t* n, size_t* k);
