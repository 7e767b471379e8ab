// Places and sizes in ggml's tensors.
#ifndef GGML_KILN_TENSORS_H_
#define GGML_KILN_TENSORS_H_

#include "host.h"

// A cache line.
#define GGML_KILN_LINE ((size_t)64)

static inline size_t ggml_kiln_offset(const struct ggml_tensor* tensor, int64_t i1, int64_t i2,
                                      int64_t i3) {
  return (size_t)i1 * tensor->nb[1] + (size_t)i2 * tensor->nb[2] + (size_t)i3 * tensor->nb[3];
}

static inline void* ggml_kiln_row(const struct ggml_tensor* tensor, int64_t i1, int64_t i2,
                                  int64_t i3) {
  return (char*)tensor->data + ggml_kiln_offset(tensor, i1, i2, i3);
}

static inline bool ggml_kiln_is_vector(const struct ggml_tensor* tensor) {
  return tensor->ne[1] * tensor->ne[2] * tensor->ne[3] == 1;
}

static inline bool ggml_kiln_is_empty(const struct ggml_tensor* tensor) {
  return tensor->ne[0] == 0 || tensor->ne[1] == 0 || tensor->ne[2] == 0 || tensor->ne[3] == 0;
}

// Whether each row is contiguous, and apart from its neighbours.
static inline bool ggml_kiln_has_rows(const struct ggml_tensor* tensor) {
  const int64_t block = HOST(ggml_blck_size)(tensor->type);
  const size_t block_bytes = HOST(ggml_row_size)(tensor->type, block);
  const size_t bytes = (size_t)(tensor->ne[0] / block) * block_bytes;
  return tensor->nb[0] == block_bytes && (tensor->ne[1] == 1 || tensor->nb[1] >= bytes) &&
         (tensor->ne[2] == 1 || tensor->nb[2] >= bytes);
}

static inline bool ggml_kiln_has_float_rows(const struct ggml_tensor* tensor) {
  return tensor->type == GGML_TYPE_F32 && ggml_kiln_has_rows(tensor);
}

#endif  // GGML_KILN_TENSORS_H_
