// The buffer type in which weights are packed for Kiln.
#ifndef GGML_KILN_WEIGHTS_H_
#define GGML_KILN_WEIGHTS_H_

#include "kiln.h"
#include "tensors.h"

// Each matrix of a tensor, such as one expert, is packed on its own.
typedef struct ggml_kiln_packed {
  char* data;
  size_t matrix_bytes;
} ggml_kiln_packed;

ggml_backend_buffer_type_t ggml_kiln_buffer_type(ggml_backend_dev_t cpu);

// Keeps weights of this type with ggml.
void ggml_kiln_leave_type(enum ggml_type type);

// Whether the tensor, which may be null or a view, is in one of these buffers.
bool ggml_kiln_holds(const struct ggml_tensor* tensor);

// It also holds vectors, and types that Kiln lacks, as they are.
bool ggml_kiln_is_packed(const struct ggml_tensor* tensor);

// The bytes of one packed matrix, or 0 if Kiln does not take this tensor.
size_t ggml_kiln_matrix_bytes(const struct ggml_tensor* tensor);

// `data` is laid out as the tensor says.
kiln_status ggml_kiln_pack(const struct ggml_tensor* tensor, const void* data,
                           ggml_kiln_packed packed);

// Its data is null unless the tensor is a whole weight that was packed.
ggml_kiln_packed ggml_kiln_packed_of(const struct ggml_tensor* tensor);

// Describes a tensor that these buffers hold as one that ggml's own ops can read. Quantized values
// become f32. The first call for a weight decodes it, and the copy lasts as long as its buffer.
// Returns false for lack of memory.
bool ggml_kiln_decode(const struct ggml_tensor* tensor, struct ggml_tensor* plain);

#endif  // GGML_KILN_WEIGHTS_H_
