#include "weights.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "pages.h"

// A packed tensor's `extra`.
typedef struct weight {
  struct weight* next;  // In its buffer.
  size_t matrix_bytes;
  bool is_set;
  _Atomic(char*) decoded;  // Null until another op reads it.
  char* pieces;            // Its bytes so far, while it is set piece by piece.
} weight;

typedef struct weight_buffer {
  void* memory;
  weight* weights;
} weight_buffer;

static struct ggml_backend_buffer_type buffer_type;
static bool is_left[GGML_TYPE_COUNT];

void ggml_kiln_leave_type(enum ggml_type type) { is_left[type] = true; }

bool ggml_kiln_holds(const struct ggml_tensor* tensor) {
  return tensor != NULL && tensor->buffer != NULL && tensor->buffer->buft == &buffer_type;
}

// Kiln's storage types have GGUF's numbers.
size_t ggml_kiln_matrix_bytes(const struct ggml_tensor* tensor) {
  size_t bytes = 0;
  if (is_left[tensor->type] || ggml_kiln_is_empty(tensor)) return 0;
  const kiln_status status = kiln_linear_packed_size(
      (kiln_storage)tensor->type, (size_t)tensor->ne[1], (size_t)tensor->ne[0], NULL, &bytes);
  return status == KILN_OK ? GGML_PAD(bytes, GGML_KILN_LINE) : 0;
}

kiln_status ggml_kiln_pack(const struct ggml_tensor* tensor, const void* data,
                           ggml_kiln_packed packed) {
  kiln_status status = KILN_OK;
  for (int64_t i = 0; status == KILN_OK && i < tensor->ne[2] * tensor->ne[3]; i++) {
    const size_t at = ggml_kiln_offset(tensor, 0, i % tensor->ne[2], i / tensor->ne[2]);
    status =
        kiln_linear_pack((kiln_storage)tensor->type, (size_t)tensor->ne[1], (size_t)tensor->ne[0],
                         (const char*)data + at, tensor->nb[1], NULL,
                         packed.data + (size_t)i * packed.matrix_bytes, packed.matrix_bytes, NULL);
  }
  return status;
}

static const struct ggml_tensor* whole_of(const struct ggml_tensor* tensor) {
  return tensor->view_src != NULL ? tensor->view_src : tensor;
}

ggml_kiln_packed ggml_kiln_packed_of(const struct ggml_tensor* tensor) {
  const struct ggml_tensor* whole = whole_of(tensor);
  // Training changes the decoded copy.
  const bool is_usable = ggml_kiln_holds(tensor) && whole->extra != NULL &&
                         (whole->flags & GGML_TENSOR_FLAG_PARAM) == 0 &&
                         memcmp(tensor->ne, whole->ne, sizeof(whole->ne)) == 0 &&
                         memcmp(tensor->nb, whole->nb, sizeof(whole->nb)) == 0;
  if (!is_usable) return (ggml_kiln_packed){NULL, 0};
  return (ggml_kiln_packed){whole->data, ((const weight*)whole->extra)->matrix_bytes};
}

bool ggml_kiln_is_packed(const struct ggml_tensor* tensor) {
  return ggml_kiln_holds(tensor) && whole_of(tensor)->extra != NULL;
}

static enum ggml_type decoded_type(const struct ggml_tensor* whole) {
  return HOST(ggml_blck_size)(whole->type) == 1 ? whole->type : GGML_TYPE_F32;
}

static size_t count_rows(const struct ggml_tensor* whole) {
  return (size_t)(whole->ne[1] * whole->ne[2] * whole->ne[3]);
}

// Writes every row in that type. It returns false for lack of memory.
static bool unpack(const struct ggml_tensor* whole, enum ggml_type type, char* to) {
  const weight* own = whole->extra;
  const size_t n = (size_t)whole->ne[1], k = (size_t)whole->ne[0];
  const size_t row_bytes = HOST(ggml_row_size)(type, whole->ne[0]);
  float* row = calloc(k, sizeof(float));
  for (size_t i = 0; row != NULL && i < count_rows(whole); i++) {
    const char* matrix = (const char*)whole->data + i / n * own->matrix_bytes;
    if (own->is_set) kiln_linear_packed_row(matrix, i % n, k, row);
    HOST(ggml_quantize_chunk)(type, row, to + i * row_bytes, 0, 1, whole->ne[0], NULL);
  }
  const bool is_done = row != NULL;
  free(row);
  return is_done;
}

// Two contexts may get here at once. Both then decode, and one copy is kept.
static char* decoded_copy(const struct ggml_tensor* whole) {
  weight* own = whole->extra;
  char* kept = atomic_load(&own->decoded);
  if (kept != NULL) return kept;
  const enum ggml_type type = decoded_type(whole);
  char* copy = malloc(count_rows(whole) * HOST(ggml_row_size)(type, whole->ne[0]));
  if (copy != NULL && unpack(whole, type, copy) &&
      atomic_compare_exchange_strong(&own->decoded, &kept, copy)) {
    HOST_LOG(DEBUG, "decoded %s for an op of ggml's\n", whole->name);
    return copy;
  }
  free(copy);
  return kept;
}

bool ggml_kiln_decode(const struct ggml_tensor* tensor, struct ggml_tensor* plain) {
  const struct ggml_tensor* whole = whole_of(tensor);
  *plain = *tensor;
  char* copy = decoded_copy(whole);
  if (copy == NULL) return false;
  size_t offset = (size_t)((const char*)tensor->data - (const char*)whole->data);
  plain->type = decoded_type(whole);
  if (plain->type != whole->type) {
    const size_t widened = (size_t)HOST(ggml_blck_size)(whole->type) * sizeof(float);
    offset = offset / whole->nb[0] * widened;
    for (size_t i = 0; i < GGML_MAX_DIMS; i++) {
      plain->nb[i] = tensor->nb[i] / whole->nb[0] * widened;
    }
    plain->nb[0] = sizeof(float);
  }
  plain->data = copy + offset;
  plain->buffer = NULL;
  plain->view_src = NULL;
  plain->extra = NULL;
  return true;
}

// These calls have no way to fail.
static void require(bool has_succeeded, const char* action, const struct ggml_tensor* tensor) {
  if (has_succeeded) return;
  HOST_LOG(ERROR, "out of memory while %s %s\n", action, tensor->name);
  abort();
}

// The caller frees it. Floats are exact, and quantized values are quantized again.
static char* stored_bytes(const struct ggml_tensor* whole) {
  const weight* own = whole->extra;
  const char* decoded = whole->type == decoded_type(whole) ? atomic_load(&own->decoded) : NULL;
  char* bytes = malloc(HOST(ggml_nbytes)(whole));
  require(bytes != NULL && (decoded != NULL || unpack(whole, whole->type, bytes)), "reading",
          whole);
  return decoded != NULL ? memcpy(bytes, decoded, HOST(ggml_nbytes)(whole)) : bytes;
}

static void get_tensor(ggml_backend_buffer_t buffer, const struct ggml_tensor* tensor, void* data,
                       size_t offset, size_t size) {
  const struct ggml_tensor* whole = whole_of(tensor);
  char* bytes = whole->extra != NULL ? stored_bytes(whole) : NULL;
  (void)buffer;
  memcpy(data, (bytes != NULL ? bytes : (char*)whole->data) + tensor->view_offs + offset, size);
  free(bytes);
}

static void set_tensor(ggml_backend_buffer_t buffer, struct ggml_tensor* tensor, const void* data,
                       size_t offset, size_t size) {
  const struct ggml_tensor* whole = whole_of(tensor);
  const size_t bytes = HOST(ggml_nbytes)(whole);
  weight* own = whole->extra;
  (void)buffer;
  offset += tensor->view_offs;
  if (own == NULL) {
    memcpy((char*)whole->data + offset, data, size);
    return;
  }
  if (size != bytes) {
    if (own->pieces == NULL) own->pieces = stored_bytes(whole);
    memcpy(own->pieces + offset, data, size);
    data = own->pieces;
  }
  const ggml_kiln_mapping source = ggml_kiln_mapping_around(data, bytes);
  ggml_kiln_release(source);
  const ggml_kiln_packed packed = {whole->data, own->matrix_bytes};
  own->is_set = ggml_kiln_pack(whole, data, packed) == KILN_OK;
  ggml_kiln_release(source);
  free(atomic_exchange(&own->decoded, NULL));
  if (offset + size != bytes) return;
  free(own->pieces);
  own->pieces = NULL;
}

static void set_bytes(ggml_backend_buffer_t buffer, struct ggml_tensor* tensor, uint8_t value,
                      size_t offset, size_t size) {
  char* bytes = malloc(size);
  require(bytes != NULL, "filling", tensor);
  set_tensor(buffer, tensor, memset(bytes, value, size), offset, size);
  free(bytes);
}

static enum ggml_status init_tensor(ggml_backend_buffer_t buffer, struct ggml_tensor* tensor) {
  weight_buffer* context = buffer->context;
  const size_t matrix_bytes = ggml_kiln_matrix_bytes(tensor);
  if (tensor->view_src != NULL || matrix_bytes == 0 || ggml_kiln_is_vector(tensor)) {
    return GGML_STATUS_SUCCESS;
  }
  weight* own = calloc(1, sizeof(*own));
  if (own == NULL) return GGML_STATUS_ALLOC_FAILED;
  own->matrix_bytes = matrix_bytes;
  own->next = context->weights;
  tensor->extra = context->weights = own;
  return GGML_STATUS_SUCCESS;
}

static void* base_of(ggml_backend_buffer_t buffer) {
  return ((weight_buffer*)buffer->context)->memory;
}

static void clear(ggml_backend_buffer_t buffer, uint8_t value) {
  weight_buffer* context = buffer->context;
  memset(context->memory, value, buffer->size);
  for (weight* own = context->weights; own != NULL; own = own->next) {
    own->is_set = false;
    free(atomic_exchange(&own->decoded, NULL));
  }
}

static void free_buffer(ggml_backend_buffer_t buffer) {
  weight_buffer* context = buffer->context;
  while (context->weights != NULL) {
    weight* own = context->weights;
    context->weights = own->next;
    free(atomic_load(&own->decoded));
    free(own->pieces);
    free(own);
  }
  free(context->memory);
  free(context);
}

static ggml_backend_buffer_t allocate_buffer(ggml_backend_buffer_type_t type, size_t size) {
  const struct ggml_backend_buffer_i functions = {.free_buffer = free_buffer,
                                                  .get_base = base_of,
                                                  .init_tensor = init_tensor,
                                                  .memset_tensor = set_bytes,
                                                  .set_tensor = set_tensor,
                                                  .get_tensor = get_tensor,
                                                  .clear = clear};
  weight_buffer* context = calloc(1, sizeof(*context));
  if (context != NULL) context->memory = ggml_kiln_allocate_pages(size);
  if (context != NULL && context->memory != NULL) {
    return HOST(ggml_backend_buffer_init)(type, functions, context, size);
  }
  free(context);
  return NULL;
}

static const char* name_of(ggml_backend_buffer_type_t type) {
  (void)type;
  return "CPU_KILN";
}

static size_t alignment_of(ggml_backend_buffer_type_t type) {
  (void)type;
  return GGML_KILN_LINE;
}

static size_t size_of(ggml_backend_buffer_type_t type, const struct ggml_tensor* tensor) {
  const size_t packed = ggml_kiln_matrix_bytes(tensor) * (size_t)(tensor->ne[2] * tensor->ne[3]);
  const size_t plain = HOST(ggml_nbytes)(tensor);
  (void)type;
  return packed > plain && !ggml_kiln_is_vector(tensor) ? packed : plain;
}

ggml_backend_buffer_type_t ggml_kiln_buffer_type(ggml_backend_dev_t cpu) {
  buffer_type = (struct ggml_backend_buffer_type){.iface = {.get_name = name_of,
                                                            .alloc_buffer = allocate_buffer,
                                                            .get_alignment = alignment_of,
                                                            .get_alloc_size = size_of},
                                                  .device = cpu};
  return &buffer_type;
}
