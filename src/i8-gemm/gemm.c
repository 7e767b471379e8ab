#include "gemm.h"

#include "../../gen/families.h"
#include "driver.h"

// No zero points can make a sum of this many products overflow: each is at most 255 * 255.
#define KILN_I8_GEMM_SAFE_DEPTH (INT32_MAX / (255 * 255))

static const kiln_i8_gemm_options kiln_i8_gemm_defaults = KILN_ZEROED;

// Replaces null options by the defaults, checks them, and finds the kernel.
static kiln_status kiln_i8_gemm_begin(const kiln_i8_gemm_options** options,
                                      const kiln_kernel** kernel) {
  if (*options == NULL) *options = &kiln_i8_gemm_defaults;
  const kiln_i8_gemm_options* given = *options;
  KILN_TRY(KILN_CHECK_FLAGS(given->flags, KILN_GEMM_FLAGS, given->reserved));
  KILN_TRY(kiln_check_parallel(given->parallel));
  KILN_TRY(kiln_gemm_check_order(given->flags));
  return kiln_choose_or_verify(&kiln_i8_gemm_family, given->kernel, given->flags, kernel);
}

static kiln_status kiln_i8_gemm_set_matrix(kiln_i8_gemm_operand* operand, size_t rows,
                                           size_t columns, uint32_t transposed, const void* data,
                                           size_t stride, kiln_region* region) {
  operand->data = (const uint8_t*)data;
  operand->row_step = transposed ? 1 : stride;
  operand->column_step = transposed ? stride : 1;
  return kiln_open_matrix(rows, columns, transposed != 0, data, stride, 1, region);
}

static kiln_status kiln_i8_gemm_set_type(kiln_i8_gemm_operand* operand, int is_unsigned,
                                         int32_t zero_point, const void* zero_points) {
  const int32_t lowest = is_unsigned ? 0 : -128;
  operand->is_unsigned = is_unsigned;
  operand->zero_point = zero_point;
  operand->zero_points = (const uint8_t*)zero_points;
  if (zero_point < lowest || zero_point > lowest + 255 ||
      (zero_points != NULL && zero_point != 0)) {
    return KILN_ERROR_INVALID_ARGUMENT;
  }
  return KILN_OK;
}

// The largest distance of any value from a zero point, over `count` rows or columns.
static int32_t kiln_i8_gemm_reach(const kiln_i8_gemm_operand* operand, size_t count) {
  const int32_t lowest = operand->is_unsigned ? 0 : -128;
  int32_t reach = 128;  // From the middle of the range.
  for (size_t i = 0; i < (operand->zero_points != NULL ? count : 1); ++i) {
    const int32_t below = kiln_i8_gemm_zero_point(operand, i) - lowest;
    const int32_t farthest = below > 127 ? below : 255 - below;
    if (farthest > reach) reach = farthest;
  }
  return reach;
}

// `problem` has its kernel, sizes and B. Checks the rest, and runs it.
static kiln_status kiln_i8_gemm_finish(kiln_i8_gemm_problem* problem, const kiln_region* b,
                                       int a_unsigned, int b_unsigned, const void* a, size_t lda,
                                       int32_t* c, size_t ldc,
                                       const kiln_i8_gemm_options* options) {
  const size_t m = problem->m, n = problem->n, k = problem->k;
  kiln_region in, out;
  KILN_TRY(kiln_i8_gemm_set_type(&problem->a, a_unsigned, options->a_zero_point,
                                 options->a_zero_points));
  KILN_TRY(kiln_i8_gemm_set_type(&problem->b, b_unsigned, options->b_zero_point,
                                 options->b_zero_points));
  KILN_TRY(kiln_i8_gemm_set_matrix(&problem->a, m, k, options->flags & KILN_GEMM_TRANSPOSE_A, a,
                                   lda, &in));
  KILN_TRY(kiln_open_matrix(m, n, 0, c, ldc, sizeof(int32_t), &out));
  if (m == 0 || n == 0) return KILN_OK;
  const kiln_region buffers[7] = {kiln_bytes_region(options->workspace, options->workspace_size),
                                  out,
                                  in,
                                  *b,
                                  kiln_bytes_region(options->bias, n * sizeof(int32_t)),
                                  kiln_bytes_region(options->a_zero_points, m),
                                  kiln_bytes_region(options->b_zero_points, n)};
  KILN_TRY(KILN_CHECK_OVERLAP(buffers, 2));
  if (k > KILN_I8_GEMM_SAFE_DEPTH) {
    const int32_t largest = kiln_i8_gemm_reach(&problem->a, m) * kiln_i8_gemm_reach(&problem->b, n);
    if (k > (size_t)(INT32_MAX / largest)) return KILN_ERROR_SUM_OVERFLOW;
  }
  if (k == 0) {
    // A and B may be null, which allows no pointer arithmetic. Nothing is read through these.
    problem->a.data = problem->b.data = (const uint8_t*)c;
    problem->a.row_step = problem->b.column_step = 0;
  }
  problem->c = c;
  problem->ldc = ldc;
  return kiln_i8_gemm_run(problem, options);
}

kiln_status kiln_i8_gemm(int a_unsigned, int b_unsigned, size_t m, size_t n, size_t k,
                         const void* a, size_t lda, const void* b, size_t ldb, int32_t* c,
                         size_t ldc, const kiln_i8_gemm_options* options) {
  kiln_i8_gemm_problem problem;
  problem.m = m;
  problem.n = n;
  problem.k = k;
  problem.panels = NULL;
  problem.column_sums = NULL;
  kiln_region weights;
  KILN_TRY(kiln_i8_gemm_begin(&options, &problem.kernel));
  KILN_TRY(kiln_i8_gemm_set_matrix(&problem.b, k, n, options->flags & KILN_GEMM_TRANSPOSE_B, b, ldb,
                                   &weights));
  return kiln_i8_gemm_finish(&problem, &weights, a_unsigned, b_unsigned, a, lda, c, ldc, options);
}

static kiln_status kiln_i8_gemm_query(size_t m, size_t n, size_t k, int packed,
                                      const kiln_i8_gemm_options* options, size_t* size) {
  const kiln_kernel* kernel = NULL;
  KILN_TRY(kiln_i8_gemm_begin(&options, &kernel));
  KILN_TRY(kiln_check_product_sizes(m, n, k, 1));
  return kiln_report_size(
      m == 0 || n == 0 ? 0 : kiln_i8_gemm_run_bytes(kernel, m, n, k, packed, options->parallel),
      size);
}

// Packed weights are the panels, then the sum of each of their columns.
typedef struct kiln_i8_gemm_weights {
  size_t sums_at;
  size_t bytes;  // SIZE_MAX if that overflows.
} kiln_i8_gemm_weights;

static kiln_i8_gemm_weights kiln_i8_gemm_weights_layout(const kiln_kernel* kernel, size_t n,
                                                        size_t k) {
  kiln_i8_gemm_weights weights = {0, SIZE_MAX};
  if ((n | k) <= KILN_MAX_BYTES) {
    const size_t columns = kiln_round_up(n, kiln_i8_gemm_table_of(kernel)->tiling().n);
    const size_t depth = kiln_i8_gemm_padded_depth(k);
    weights.sums_at = columns * depth;
    weights.bytes = kiln_saturating_product(columns, depth + sizeof(int32_t));
  }
  return weights;
}

KILN_INLINE kiln_packed_header kiln_i8_gemm_header(const kiln_kernel* kernel, int is_unsigned,
                                                   size_t n, size_t k,
                                                   const kiln_i8_gemm_options* options) {
  const uint32_t type = is_unsigned ? KILN_GEMM_PACKED_U8 : KILN_GEMM_PACKED_S8;
  const uint32_t given = kiln_given_if(options->bias != NULL, KILN_GIVEN_BIAS) |
                         kiln_given_if(options->a_zero_point != 0 || options->a_zero_points != NULL,
                                       KILN_GIVEN_A_ZERO_POINT) |
                         kiln_given_if(options->b_zero_point != 0 || options->b_zero_points != NULL,
                                       KILN_GIVEN_B_ZERO_POINT) |
                         kiln_gemm_given(options->flags);
  const kiln_packed_header header = {type, given, (uintptr_t)kernel, n, k, 0, 0, 0};
  return header;
}

kiln_status kiln_i8_gemm_pack(int is_unsigned, size_t n, size_t k, const void* b, size_t ldb,
                              void* packed, size_t packed_size,
                              const kiln_i8_gemm_options* options) {
  const kiln_kernel* kernel = NULL;
  kiln_i8_gemm_operand operand;
  kiln_region region;
  void* payload;
  KILN_TRY(kiln_i8_gemm_begin(&options, &kernel));
  KILN_TRY(kiln_i8_gemm_set_matrix(&operand, k, n, options->flags & KILN_GEMM_TRANSPOSE_B, b, ldb,
                                   &region));
  const kiln_i8_gemm_weights weights = kiln_i8_gemm_weights_layout(kernel, n, k);
  kiln_packed_header header = kiln_i8_gemm_header(kernel, is_unsigned, n, k, options);
  header.detail = weights.sums_at;
  KILN_TRY(kiln_begin_packing(header, weights.bytes, region, kiln_bytes_region(NULL, 0), packed,
                              packed_size, &payload));
  if (n == 0) return KILN_OK;

  const kiln_i8_gemm_tiling tiling = kiln_i8_gemm_table_of(kernel)->tiling();
  const kiln_i8_gemm_source source = {operand.data, operand.row_step, operand.column_step,
                                      (uint8_t)(is_unsigned ? 0x80 : 0)};
  int8_t* panels = (int8_t*)payload;
  if (k > 0) kiln_i8_gemm_pack_b(&tiling, n, k, &source, panels);
  kiln_i8_gemm_sum_columns(kernel, n, k, panels, (int32_t*)(void*)(panels + weights.sums_at));
  return KILN_OK;
}

kiln_status kiln_i8_gemm_packed(int a_unsigned, int b_unsigned, size_t m, size_t n, size_t k,
                                const void* a, size_t lda, const void* packed, int32_t* c,
                                size_t ldc, const kiln_i8_gemm_options* options) {
  kiln_i8_gemm_problem problem;
  const void* payload;
  kiln_region region;
  // A's zero point may follow the data, so in options of the caller's own, 0 counts as given.
  const uint32_t own = kiln_given_if(options != NULL, KILN_GIVEN_A_ZERO_POINT);
  problem.m = m;
  problem.n = n;
  problem.k = k;
  KILN_TRY(kiln_i8_gemm_begin(&options, &problem.kernel));
  kiln_packed_header header = kiln_i8_gemm_header(problem.kernel, b_unsigned, n, k, options);
  header.given |= own;
  KILN_TRY(kiln_open_packed(header, packed, &payload, &region));
  problem.panels = (const int8_t*)payload;
  problem.column_sums = (const int32_t*)(const void*)(problem.panels + kiln_packed_detail(packed));
  return kiln_i8_gemm_finish(&problem, &region, a_unsigned, b_unsigned, a, lda, c, ldc, options);
}

kiln_status kiln_i8_gemm_workspace_size(size_t m, size_t n, size_t k,
                                        const kiln_i8_gemm_options* options, size_t* size) {
  return kiln_i8_gemm_query(m, n, k, 0, options, size);
}

kiln_status kiln_i8_gemm_packed_workspace_size(size_t m, size_t n, size_t k,
                                               const kiln_i8_gemm_options* options, size_t* size) {
  return kiln_i8_gemm_query(m, n, k, 1, options, size);
}

kiln_status kiln_i8_gemm_packed_size(size_t n, size_t k, const kiln_i8_gemm_options* options,
                                     size_t* size) {
  const kiln_kernel* kernel = NULL;
  KILN_TRY(kiln_i8_gemm_begin(&options, &kernel));
  return kiln_packed_bytes(kiln_i8_gemm_weights_layout(kernel, n, k).bytes, size);
}
