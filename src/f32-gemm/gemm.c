// The public f32 products: each checks its arguments, then calls the driver.

#include "../../gen/families.h"
#include "../gemm/flags.h"
#include "driver.h"
#include "panels.h"

static const kiln_f32_gemm_options kiln_f32_gemm_defaults = KILN_ZEROED;

static kiln_status kiln_f32_gemm_check_options(const kiln_f32_gemm_options* given,
                                               const kiln_kernel** kernel) {
  KILN_TRY(KILN_CHECK_FLAGS(given->flags, KILN_GEMM_FLAGS | KILN_GEMM_CLAMP, given->reserved));
  KILN_TRY(kiln_check_parallel(given->parallel));
  if ((given->flags & KILN_GEMM_CLAMP) == 0) {
    if (given->min != 0 || given->max != 0) return KILN_ERROR_INVALID_ARGUMENT;
  } else if (!(given->min <= given->max)) {
    return KILN_ERROR_INVALID_RANGE;
  }
  KILN_TRY(kiln_gemm_check_order(given->flags));
  return kiln_choose_or_verify(&kiln_f32_gemm_family, given->kernel, given->flags, kernel);
}

// Replaces null options by the defaults, checks them, and finds the kernel.
KILN_INLINE kiln_status kiln_f32_gemm_begin(const kiln_f32_gemm_options** options,
                                            const kiln_kernel** kernel) {
  if (*options != NULL) return kiln_f32_gemm_check_options(*options, kernel);
  *options = &kiln_f32_gemm_defaults;
  *kernel = KILN_LOAD_RELAXED(kiln_f32_gemm_family.chosen[0]);  // Null before the first call.
  return *kernel != NULL ? KILN_OK : kiln_f32_gemm_check_options(*options, kernel);
}

KILN_COLD kiln_status kiln_f32_gemm_find_overlap(const kiln_f32_gemm_block* block,
                                                 const kiln_region* b,
                                                 const kiln_f32_gemm_options* options) {
  const int transposed = (block->flags & KILN_GEMM_TRANSPOSE_A) != 0;
  const size_t rows = transposed ? block->k : block->m, columns = transposed ? block->m : block->k;
  const kiln_region buffers[6] = KILN_F32_GEMM_BUFFERS(
      block->m, block->n, kiln_rows_region(block->a, rows, columns, block->lda, sizeof(float)), *b,
      kiln_rows_region(block->c, block->m, block->n, block->ldc, sizeof(float)), options);
  return kiln_find_overlap(buffers, 2, 6);
}

// `block` has its sizes, matrices and flags. Checks A and C, fills in the rest, and runs it.
KILN_NOINLINE static kiln_status kiln_f32_gemm_finish(const kiln_kernel* kernel,
                                                      kiln_f32_gemm_block* block,
                                                      const kiln_region* b,
                                                      const kiln_f32_gemm_options* options) {
  const int transposed = (block->flags & KILN_GEMM_TRANSPOSE_A) != 0;
  kiln_region a, c;
  KILN_TRY(
      kiln_open_matrix(block->m, block->k, transposed, block->a, block->lda, sizeof(float), &a));
  KILN_TRY(kiln_open_matrix(block->m, block->n, 0, block->c, block->ldc, sizeof(float), &c));
  if (c.extent == 0) return KILN_OK;
  if (KILN_OUT_OF_LINE(kiln_f32_gemm_may_overlap(block->m, block->n, a, *b, c, options))) {
    KILN_TRY(kiln_f32_gemm_find_overlap(block, b, options));
  }
  block->bias = options->bias;
  block->min = options->min;
  block->max = options->max;
  block->next = NULL;
  block->next_stride = 0;
  if (options->row_bias != NULL) block->flags |= KILN_GEMM_ACCUMULATE;
  if (block->k == 0) {
    // A and B may be null, which allows no pointer arithmetic. Nothing is read through these.
    block->a = block->b = block->c;
    block->lda = block->b_row_step = block->b_column_step = 0;
  }
  // At 16 x 16 x 16, making a plan would take a third as long as the product.
  if (kiln_f32_gemm_is_direct(block, options->parallel)) {
    if (options->row_bias != NULL)
      kiln_f32_gemm_start_rows(block, options, 0, block->m, 0, block->n);
    kiln_f32_gemm_table_of(kernel)->run(block);
    return KILN_OK;
  }
  return kiln_f32_gemm_run(kernel, block, options);
}

KILN_INLINE kiln_packed_header kiln_f32_gemm_header(const kiln_kernel* kernel, size_t n, size_t k,
                                                    const kiln_f32_gemm_options* options) {
  const uint32_t given = kiln_given_if(options->bias != NULL, KILN_GIVEN_BIAS) |
                         kiln_given_if(options->row_bias != NULL, KILN_GIVEN_ROW_BIAS) |
                         kiln_gemm_given(options->flags);
  const kiln_packed_header header = {KILN_GEMM_PACKED_F32, given, (uintptr_t)kernel, n, k, 0, 0, 0};
  return header;
}

KILN_COLD static kiln_status kiln_f32_gemm_query(size_t m, size_t n, size_t k, uint32_t extra_flags,
                                                 const kiln_f32_gemm_options* options,
                                                 size_t* size) {
  const kiln_kernel* kernel = NULL;
  if (options == NULL) options = &kiln_f32_gemm_defaults;
  KILN_TRY(kiln_f32_gemm_check_options(options, &kernel));
  KILN_TRY(kiln_check_product_sizes(m, n, k, sizeof(float)));
  const uint32_t flags = options->flags | extra_flags;
  return kiln_report_size(
      m == 0 || n == 0 ? 0 : kiln_f32_gemm_run_bytes(kernel, m, n, k, flags, options->parallel),
      size);
}

kiln_status kiln_f32_gemm(size_t m, size_t n, size_t k, const float* a, size_t lda, const float* b,
                          size_t ldb, float* c, size_t ldc, const kiln_f32_gemm_options* options) {
  const kiln_kernel* kernel = NULL;
  KILN_TRY(kiln_f32_gemm_begin(&options, &kernel));
  const int transposed = (options->flags & KILN_GEMM_TRANSPOSE_B) != 0;
  kiln_region weights;
  KILN_TRY(kiln_open_matrix(k, n, transposed, b, ldb, sizeof(float), &weights));
  kiln_f32_gemm_block block;
  kiln_f32_gemm_set_a_and_c(&block, m, n, k, a, lda, c, ldc);
  block.b = b;
  block.b_row_step = transposed ? 1 : ldb;
  block.b_column_step = transposed ? ldb : 1;
  block.flags = options->flags;
  return kiln_f32_gemm_finish(kernel, &block, &weights, options);
}

kiln_status kiln_f32_gemm_workspace_size(size_t m, size_t n, size_t k,
                                         const kiln_f32_gemm_options* options, size_t* size) {
  return kiln_f32_gemm_query(m, n, k, 0, options, size);
}

KILN_COLD kiln_status kiln_f32_gemm_packed_size(size_t n, size_t k,
                                                const kiln_f32_gemm_options* options,
                                                size_t* size) {
  const kiln_kernel* kernel = NULL;
  if (options == NULL) options = &kiln_f32_gemm_defaults;
  KILN_TRY(kiln_f32_gemm_check_options(options, &kernel));
  const kiln_f32_panels layout = kiln_f32_panels_layout(kernel, n, k);
  return kiln_packed_bytes(kiln_f32_panels_bytes(&layout), size);
}

KILN_COLD kiln_status kiln_f32_gemm_pack(size_t n, size_t k, const float* b, size_t ldb,
                                         void* packed, size_t packed_size,
                                         const kiln_f32_gemm_options* options) {
  const kiln_kernel* kernel = NULL;
  if (options == NULL) options = &kiln_f32_gemm_defaults;
  KILN_TRY(kiln_f32_gemm_check_options(options, &kernel));
  const int transposed = (options->flags & KILN_GEMM_TRANSPOSE_B) != 0;
  kiln_region weights;
  KILN_TRY(kiln_open_matrix(k, n, transposed, b, ldb, sizeof(float), &weights));
  const kiln_f32_panels layout = kiln_f32_panels_layout(kernel, n, k);
  kiln_packed_header header = kiln_f32_gemm_header(kernel, n, k, options);
  header.detail = layout.lanes;
  void* panels;
  KILN_TRY(kiln_begin_packing(header, kiln_f32_panels_bytes(&layout), weights,
                              kiln_bytes_region(NULL, 0), packed, packed_size, &panels));
  kiln_f32_gemm_pack_b(kernel, &layout, b, transposed ? 1 : ldb, transposed ? ldb : 1,
                       (float*)panels);
  return KILN_OK;
}

kiln_status kiln_f32_gemm_packed(size_t m, size_t n, size_t k, const float* a, size_t lda,
                                 const void* packed, float* c, size_t ldc,
                                 const kiln_f32_gemm_options* options) {
  const kiln_kernel* kernel = NULL;
  const void* panels;
  kiln_region weights;
  KILN_TRY(kiln_f32_gemm_begin(&options, &kernel));
  KILN_TRY(
      kiln_open_packed(kiln_f32_gemm_header(kernel, n, k, options), packed, &panels, &weights));
  kiln_f32_gemm_block block;
  kiln_f32_gemm_set_a_and_c(&block, m, n, k, a, lda, c, ldc);
  block.b = (const float*)panels;
  block.b_row_step = kiln_packed_detail(packed);
  block.b_column_step = kiln_f32_panels_step(k);
  block.flags = (options->flags & ~(uint32_t)KILN_GEMM_TRANSPOSE_B) | KILN_F32_GEMM_PACKED_B;
  return kiln_f32_gemm_finish(kernel, &block, &weights, options);
}

kiln_status kiln_f32_gemm_packed_workspace_size(size_t m, size_t n, size_t k,
                                                const kiln_f32_gemm_options* options,
                                                size_t* size) {
  return kiln_f32_gemm_query(m, n, k, KILN_F32_GEMM_PACKED_B, options, size);
}

kiln_status kiln_f32_tensor_gemm(const kiln_tensor_gemm_shape* shape, const float* x,
                                 const float* y, float* out, const kiln_f32_gemm_options* options) {
  size_t m, n, k;
  KILN_TRY(kiln_gemm_open_tensors(shape, options != NULL ? options->flags : 0, &m, &n, &k));
  return kiln_f32_gemm(m, n, k, x, k, y, n, out, n, options);
}
