// The linear layers' public functions: their checks, and packing.

#include "../runtime/grid.h"
#include "../runtime/packed.h"
#include "driver.h"

// What a last part that is not whole may read past the last strip.
#define KILN_LINEAR_SLACK (KILN_LINEAR_PART * KILN_LINEAR_STRIP)

// Replaces null options by the defaults, and checks them.
static kiln_status kiln_linear_begin(const kiln_linear_options** given) {
  static const kiln_linear_options defaults = KILN_ZEROED;
  const kiln_linear_options* options = *given = *given != NULL ? *given : &defaults;
  kiln_epilogue unused;
  KILN_TRY(KILN_CHECK_FLAGS(options->flags, KILN_REPRODUCIBLE | KILN_FAST | KILN_GEMM_ACCUMULATE,
                            options->reserved));
  KILN_TRY(kiln_check_parallel(options->parallel));
  return kiln_epilogue_init(&unused, options->activation, options->min, options->max,
                            options->slope, 0);
}

static kiln_status kiln_linear_row_bytes(const kiln_linear_format* format, size_t k, size_t* size) {
  if (k % format->block_values != 0) return KILN_ERROR_PARTIAL_BLOCK;
  return kiln_report_size(kiln_saturating_product(k / format->block_values, format->block_bytes),
                          size);
}

// Fills all but `chunks`, and finds their size.
static kiln_status kiln_linear_describe(kiln_storage type, size_t n, size_t k,
                                        const kiln_linear_options* options,
                                        kiln_linear_weights* weights, size_t* bytes) {
  KILN_TRY(kiln_linear_find_format(type, &weights->format));
  const kiln_linear_format* format = weights->format;
  KILN_TRY(
      kiln_choose_or_verify(format->family, options->kernel, options->flags, &weights->kernel));
  if (k % format->block_values != 0) return KILN_ERROR_PARTIAL_BLOCK;
  const size_t strips = kiln_divide_up(n, KILN_LINEAR_STRIP), rest = k % KILN_LINEAR_CHUNK;
  const size_t full = format->strip_bytes(KILN_LINEAR_CHUNK);
  const size_t whole = kiln_saturating_product(k / KILN_LINEAR_CHUNK, full);
  if (whole > KILN_MAX_BYTES) return KILN_ERROR_SIZE_OVERFLOW;
  *bytes = kiln_saturating_product(strips, whole + (rest ? format->strip_bytes(rest) : 0));
  if (*bytes > KILN_MAX_BYTES) return KILN_ERROR_SIZE_OVERFLOW;
  if (format->by_row) *bytes += KILN_LINEAR_SLACK;
  weights->n = n;
  weights->k = k;
  weights->chunk_bytes = kiln_saturating_product(strips, full);
  return KILN_OK;
}

static kiln_packed_header kiln_linear_header(kiln_storage type, const kiln_linear_weights* weights,
                                             const kiln_linear_options* options) {
  const uint32_t given =
      kiln_given_if(options->bias != NULL, KILN_GIVEN_BIAS) |
      kiln_given_if(options->activation != KILN_ACT_DEFAULT, KILN_GIVEN_ACTIVATION);
  const uint32_t tag = KILN_LINEAR_PACKED + (uint32_t)type;
  const kiln_packed_header header = {
      tag, given, (uintptr_t)weights->kernel, weights->n, weights->k, 0, 0, 0};
  return header;
}

kiln_status kiln_storage_row_bytes(kiln_storage type, size_t k, size_t* size) {
  const kiln_linear_format* format;
  KILN_TRY(kiln_linear_find_format(type, &format));
  return kiln_linear_row_bytes(format, k, size);
}

kiln_status kiln_storage_to_f32(kiln_storage type, size_t k, const void* row, float* y) {
  const kiln_linear_format* format;
  size_t bytes;
  KILN_TRY(kiln_linear_find_format(type, &format));
  if (format->to_f32 == NULL) return KILN_ERROR_UNKNOWN_STORAGE;
  KILN_TRY(kiln_linear_row_bytes(format, k, &bytes));
  kiln_region buffers[2];
  KILN_TRY(kiln_open_matrix(1, bytes, 0, row, bytes, 1, &buffers[1]));
  KILN_TRY(kiln_open_matrix(1, k, 0, y, k, sizeof(float), &buffers[0]));
  KILN_TRY(KILN_CHECK_OVERLAP(buffers, 1));
  format->to_f32(k, (const uint8_t*)row, y);
  return KILN_OK;
}

kiln_status kiln_linear_packed_size(kiln_storage type, size_t n, size_t k,
                                    const kiln_linear_options* options, size_t* size) {
  kiln_linear_weights weights;
  size_t bytes;
  KILN_TRY(kiln_linear_begin(&options));
  KILN_TRY(kiln_linear_describe(type, n, k, options, &weights, &bytes));
  return kiln_packed_bytes(bytes, size);
}

typedef struct kiln_linear_packing {
  kiln_linear_weights weights;
  const uint8_t* rows;
  size_t row_bytes;
  const float* scales;
  kiln_grid grid;
} kiln_linear_packing;

static void kiln_linear_clear(char* bytes, size_t count) {
  for (size_t i = 0; i < count; i++) bytes[i] = 0;
}

static void kiln_linear_pack_strips(const void* argument, size_t task, char* none) {
  const kiln_linear_packing* packing = (const kiln_linear_packing*)argument;
  const kiln_linear_weights* weights = &packing->weights;
  const kiln_linear_format* format = weights->format;
  const kiln_box box = kiln_grid_box(&packing->grid, task);
  const size_t end = box.n0 + box.n;
  (void)none;
  kiln_linear_column column = {NULL, 0, 0, kiln_linear_table_of(weights->kernel)->flips, NULL, 0};
  for (size_t n0 = box.n0; n0 < end; n0 += KILN_LINEAR_STRIP) {
    const size_t width = kiln_min(KILN_LINEAR_STRIP, end - n0);
    for (size_t k0 = 0; k0 < weights->k; k0 += column.k) {
      column.k = kiln_min(KILN_LINEAR_CHUNK, weights->k - k0);
      const size_t bytes = format->strip_bytes(column.k);
      const size_t unused = width < KILN_LINEAR_STRIP ? bytes : KILN_ALIGNMENT;
      column.strip = kiln_linear_strip(weights, n0, k0, bytes);
      kiln_linear_clear((char*)column.strip + bytes - unused, unused);
      const uint8_t* first = packing->rows + k0 / format->block_values * format->block_bytes;
      for (column.index = 0; column.index < width; column.index++) {
        column.row = first + (n0 + column.index) * packing->row_bytes;
        if (format->by_row) column.scale = packing->scales[n0 + column.index];
        format->pack(&column);
      }
    }
  }
}

kiln_status kiln_linear_pack(kiln_storage type, size_t n, size_t k, const void* weights,
                             size_t row_bytes, const float* scales, void* packed,
                             size_t packed_size, const kiln_linear_options* options) {
  kiln_linear_packing packing;
  size_t bytes, dense;
  void* payload;
  KILN_TRY(kiln_linear_begin(&options));
  KILN_TRY(kiln_linear_describe(type, n, k, options, &packing.weights, &bytes));
  const kiln_linear_format* format = packing.weights.format;
  KILN_TRY(kiln_linear_row_bytes(format, k, &dense));
  packing.row_bytes = row_bytes != 0 ? row_bytes : dense;
  kiln_region rows;
  KILN_TRY(kiln_open_matrix(n, dense, 0, weights, packing.row_bytes, 1, &rows));
  if (format->by_row && scales == NULL && n != 0) return KILN_ERROR_NULL_POINTER;
  if (!format->by_row && scales != NULL) return KILN_ERROR_INVALID_ARGUMENT;
  KILN_TRY(kiln_begin_packing(kiln_linear_header(type, &packing.weights, options), bytes, rows,
                              kiln_bytes_region(scales, n * sizeof(float)), packed, packed_size,
                              &payload));
  packing.weights.chunks = (char*)payload;
  packing.rows = (const uint8_t*)weights;
  packing.scales = scales;
  if (format->by_row) {
    kiln_linear_clear(packing.weights.chunks + bytes - KILN_LINEAR_SLACK, KILN_LINEAR_SLACK);
  }
  if (n == 0 || k == 0) return KILN_OK;

  kiln_grid* grid = &packing.grid;
  kiln_grid_init(grid, 1, n, k, 1, KILN_LINEAR_STRIP, KILN_FETCH_COST, options->parallel);
  const kiln_tasks tasks = {kiln_linear_pack_strips, &packing, grid->tasks, grid->threads, 0};
  kiln_run_tasks_in(&tasks, options->parallel, NULL);
  return KILN_OK;
}

static kiln_status kiln_linear_open(size_t n, size_t k, const void* packed,
                                    const kiln_linear_options* options,
                                    kiln_linear_weights* weights, kiln_region* region) {
  kiln_packed_header header;
  const void* payload;
  size_t bytes;
  KILN_TRY(kiln_check_memory(packed));
  KILN_MEMCPY(&header, packed, sizeof(header));
  if (header.type >> 16 != KILN_LINEAR_PACKED >> 16) return KILN_ERROR_WRONG_PACKING;
  if (header.n != n || header.k != k) return KILN_ERROR_SHAPE_MISMATCH;
  const kiln_storage type = (kiln_storage)(header.type - KILN_LINEAR_PACKED);
  const kiln_status status = kiln_linear_describe(type, n, k, options, weights, &bytes);
  if (status != KILN_OK) {
    return status == KILN_ERROR_UNUSABLE_KERNEL ? status : KILN_ERROR_WRONG_PACKING;
  }
  KILN_TRY(kiln_open_packed(kiln_linear_header(type, weights, options), packed, &payload, region));
  weights->chunks = (char*)(uintptr_t)payload;  // A product only reads them.
  return KILN_OK;
}

kiln_status kiln_linear_packed_row(const void* packed, size_t row, size_t k, float* y) {
  kiln_packed_header header;
  const kiln_linear_format* format;
  KILN_TRY(kiln_check_memory(packed));
  KILN_MEMCPY(&header, packed, sizeof(header));
  const kiln_storage type = (kiln_storage)(header.type - KILN_LINEAR_PACKED);
  if (kiln_linear_find_format(type, &format) != KILN_OK) return KILN_ERROR_WRONG_PACKING;
  kiln_linear_options options = KILN_ZEROED;
  for (size_t i = 0; i < format->family->count; i++) {
    const kiln_kernel* kernel = &format->family->kernels[i];
    if ((uintptr_t)kernel == header.kernel) options.kernel = kernel;
  }
  if (options.kernel == NULL) return KILN_ERROR_WRONG_PACKING;
  if (header.k != k) return KILN_ERROR_SHAPE_MISMATCH;
  if (row >= header.n) return KILN_ERROR_INVALID_ARGUMENT;
  kiln_linear_weights weights;
  size_t bytes;
  KILN_TRY(kiln_linear_describe(type, header.n, k, &options, &weights, &bytes));
  kiln_region buffers[2];
  KILN_TRY(kiln_open_matrix(1, k, 0, y, k, sizeof(float), &buffers[0]));
  buffers[1] = kiln_bytes_region(packed, header.bytes);
  KILN_TRY(KILN_CHECK_OVERLAP(buffers, 1));

  weights.chunks = (char*)(uintptr_t)packed + header.offset;  // They are only read.
  kiln_linear_column column = {
      NULL, 0, 0, kiln_linear_table_of(options.kernel)->flips, NULL, row % KILN_LINEAR_STRIP};
  for (size_t k0 = 0; k0 < k; k0 += column.k) {
    column.k = kiln_min(KILN_LINEAR_CHUNK, k - k0);
    column.strip = kiln_linear_strip(&weights, row, k0, format->strip_bytes(column.k));
    format->unpack(&column, y + k0);
  }
  return KILN_OK;
}

kiln_status kiln_f32_linear_packed(size_t m, size_t n, size_t k, const float* x, size_t ldx,
                                   const void* packed, float* y, size_t ldy,
                                   const kiln_linear_options* options) {
  kiln_linear_weights weights;
  kiln_epilogue epilogue;
  kiln_region region, in, out;
  KILN_TRY(kiln_linear_begin(&options));
  KILN_TRY(kiln_linear_open(n, k, packed, options, &weights, &region));
  KILN_TRY(kiln_open_matrix(m, k, 0, x, ldx, sizeof(float), &in));
  KILN_TRY(kiln_open_matrix(m, n, 0, y, ldy, sizeof(float), &out));
  // Every kernel for S8 is plain, which is no reason for a slow activation.
  const int is_free = weights.format->by_row && options->kernel == NULL;
  KILN_TRY(kiln_epilogue_init(&epilogue, options->activation, options->min, options->max,
                              options->slope,
                              is_free ? options->flags : kiln_linear_class_flags(weights.kernel)));
  if (m == 0 || n == 0) return KILN_OK;
  const kiln_region buffers[5] = {kiln_bytes_region(options->workspace, options->workspace_size),
                                  out, in, region,
                                  kiln_bytes_region(options->bias, n * sizeof(float))};
  KILN_TRY(KILN_CHECK_OVERLAP(buffers, 2));
  return kiln_linear_run(&weights, m, x, ldx, y, ldy, &epilogue, options);
}

kiln_status kiln_f32_linear_packed_workspace_size(size_t m, size_t n, size_t k,
                                                  const kiln_linear_options* options,
                                                  size_t* size) {
  KILN_TRY(kiln_linear_begin(&options));
  const size_t most = KILN_MAX_BYTES / sizeof(float);
  if (kiln_saturating_product(m, kiln_max(n, k)) > most) return KILN_ERROR_SIZE_OVERFLOW;
  return kiln_report_size(kiln_linear_run_bytes(m, n, k, options->parallel), size);
}
