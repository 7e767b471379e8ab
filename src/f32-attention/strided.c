// Checks attention on the caller's own tensors.

#include "options.h"
#include "problem.h"

// A tensor that has been checked, with the memory of its first head.
typedef struct kiln_attention_operand {
  kiln_attention_tensor* tensor;
  kiln_region head;
  size_t heads;
} kiln_attention_operand;

// `last_type` is the last KILN_ATTENTION_ constant that it may have.
static kiln_status kiln_attention_open(const kiln_heads* given, int last_type,
                                       kiln_attention_operand* operand) {
  static const kiln_storage storages[KILN_ATTENTION_TYPES] = {
      KILN_STORAGE_F32, KILN_STORAGE_F16, KILN_STORAGE_BF16, KILN_STORAGE_Q8_0, KILN_STORAGE_Q4_0};
  kiln_attention_tensor* tensor = operand->tensor;
  if (given == NULL) return KILN_ERROR_NULL_POINTER;
  KILN_TRY(KILN_CHECK_FLAGS(0, 0, given->reserved));
  for (tensor->type = 0; storages[tensor->type] != given->type; tensor->type++) {
    if (tensor->type == last_type) return KILN_ERROR_UNKNOWN_STORAGE;
  }
  if (tensor->type >= KILN_ATTENTION_Q8_0 && given->size % 32 != 0) return KILN_ERROR_PARTIAL_BLOCK;
  if (given->size > KILN_MAX_BYTES / sizeof(float)) return KILN_ERROR_SIZE_OVERFLOW;

  size_t stored = given->stored_rows;
  if (given->row_indices == NULL) {
    if (stored == 0) stored = given->rows;
    if (stored < given->rows) return KILN_ERROR_BEYOND_CAPACITY;
  } else if (last_type != KILN_ATTENTION_Q4_0) {
    return KILN_ERROR_INVALID_ARGUMENT;
  } else if (given->rows > KILN_MAX_BYTES / sizeof(int32_t)) {
    return KILN_ERROR_SIZE_OVERFLOW;
  }
  for (size_t i = 0; given->row_indices != NULL && i < given->rows; i++) {
    const int32_t index = given->row_indices[i];
    if (index >= 0 && (size_t)index >= stored) return KILN_ERROR_BEYOND_CAPACITY;
  }

  // A lone row or head has no stride to get wrong, and a mask repeats it.
  const size_t bytes = kiln_attention_bytes(tensor->type, given->size);
  const size_t row_bytes = given->row_bytes != 0 ? given->row_bytes : bytes;
  const size_t head_bytes =
      given->head_bytes != 0 ? given->head_bytes : kiln_saturating_product(stored, row_bytes);
  tensor->data = (const char*)given->data;
  tensor->size = given->size;
  tensor->row_indices = given->row_indices;
  tensor->row_bytes = stored > 1 ? row_bytes : 0;
  tensor->head_bytes = given->heads > 1 ? head_bytes : 0;
  KILN_TRY(kiln_open_matrix(given->heads != 0 ? stored : 0, bytes, 0, given->data,
                            stored > 1 ? row_bytes : bytes, 1, &operand->head));
  operand->heads = operand->head.extent != 0 ? given->heads : 0;
  if (operand->heads == 0) return KILN_OK;
  if (given->heads > 1 && head_bytes < bytes) return KILN_ERROR_STRIDE_TOO_SMALL;
  const size_t last_head = kiln_saturating_product(given->heads - 1, head_bytes);
  if (last_head > KILN_MAX_BYTES - operand->head.extent) return KILN_ERROR_SIZE_OVERFLOW;
  const size_t alignment = tensor->type == KILN_ATTENTION_F32 ? 4 : 2;
  const size_t places = (uintptr_t)given->data | tensor->row_bytes | tensor->head_bytes;
  return (places & (alignment - 1)) != 0 ? KILN_ERROR_MISALIGNED : KILN_OK;
}

// `buffers` has the workspace, y, and room for one more.
static kiln_status kiln_attention_check_apart(const kiln_attention_operand* operand,
                                              kiln_region buffers[3]) {
  if (operand->heads == 0) return KILN_OK;
  const size_t head_bytes = operand->tensor->head_bytes;
  buffers[2] = kiln_bytes_region(operand->tensor->data,
                                 (operand->heads - 1) * head_bytes + operand->head.extent);
  if (!kiln_may_overlap(buffers, 2, 3)) return KILN_OK;
  buffers[2] = operand->head;
  for (size_t head = 0; head < operand->heads; head++, buffers[2].start += head_bytes) {
    KILN_TRY(kiln_find_overlap(buffers, 2, 3));
  }
  return KILN_OK;
}

static int kiln_attention_is_head_size(size_t size) {
  return size != 0 && size <= KILN_ATTENTION_MOST_SIZE;
}

kiln_status kiln_f32_attention_strided(const kiln_heads* q, const kiln_heads* k,
                                       const kiln_heads* v, const kiln_heads* mask, float* y,
                                       size_t ldy, const kiln_attention_options* options) {
  kiln_attention_problem problem;
  kiln_attention_operand operands[4];
  operands[0].tensor = &problem.q;
  operands[1].tensor = &problem.k;
  operands[2].tensor = &problem.v;
  operands[3].tensor = &problem.mask;
  operands[3].heads = 0;
  problem.mask.data = NULL;
  KILN_TRY(kiln_attention_open_options(&options));
  if (options->mask != NULL || options->mask_stride != 0) return KILN_ERROR_INVALID_ARGUMENT;
  if (options->slopes != NULL && mask == NULL) return KILN_ERROR_INVALID_ARGUMENT;
  KILN_TRY(kiln_attention_open(q, KILN_ATTENTION_F32, &operands[0]));
  KILN_TRY(kiln_attention_open(k, KILN_ATTENTION_Q4_0, &operands[1]));
  KILN_TRY(kiln_attention_open(v, KILN_ATTENTION_Q4_0, &operands[2]));
  if (mask != NULL) {
    KILN_TRY(kiln_attention_open(mask, KILN_ATTENTION_F16, &operands[3]));
    if (mask->size != k->rows || (mask->rows != 1 && mask->rows != q->rows) ||
        (mask->heads != 1 && mask->heads != q->heads)) {
      return KILN_ERROR_SHAPE_MISMATCH;
    }
  }
  if (k->size != q->size || v->heads != k->heads || v->rows != k->rows) {
    return KILN_ERROR_SHAPE_MISMATCH;
  }
  if (!kiln_attention_is_head_size(k->size) || !kiln_attention_is_head_size(v->size)) {
    return KILN_ERROR_INVALID_ARGUMENT;
  }
  const size_t width = kiln_saturating_product(q->heads, v->size);
  if (width == SIZE_MAX) return KILN_ERROR_SIZE_OVERFLOW;
  kiln_region out;
  KILN_TRY(kiln_open_matrix(q->rows, width, 0, y, ldy, sizeof(float), &out));

  problem.queries = q->rows;
  problem.keys = k->rows;
  problem.heads = q->heads;
  problem.kv_heads = k->heads;
  problem.is_written = NULL;
  problem.y = y;
  problem.ldy = ldy;
  problem.options = options;
  KILN_TRY(kiln_attention_prepare(&problem));
  if (out.extent == 0) return KILN_OK;

  kiln_region buffers[6] = {kiln_bytes_region(options->workspace, options->workspace_size),
                            out,
                            kiln_bytes_region(options->sinks, q->heads * sizeof(float)),
                            kiln_bytes_region(options->slopes, q->heads * sizeof(float)),
                            kiln_bytes_region(k->row_indices, k->rows * sizeof(int32_t)),
                            kiln_bytes_region(v->row_indices, k->rows * sizeof(int32_t))};
  KILN_TRY(KILN_CHECK_OVERLAP(buffers, 2));
  for (size_t i = 0; i < 4; i++) KILN_TRY(kiln_attention_check_apart(&operands[i], buffers));
  return kiln_attention_run(&problem);
}
