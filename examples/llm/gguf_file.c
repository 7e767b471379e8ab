#include "gguf_file.h"

#include <errno.h>
#include <fcntl.h>
#include <gguf.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fail.h"

struct gguf_file {
  const char* path;
  struct gguf_context* gguf;
  struct ggml_context* tensors;
  const char* bytes;
  bool* is_used;  // For each tensor.
};

gguf_file* gguf_file_open(const char* path) {
  gguf_file* file = allocate(1, sizeof(*file));
  file->path = path;
  struct stat facts;
  const int descriptor = open(path, O_RDONLY);
  if (descriptor < 0 || fstat(descriptor, &facts) != 0) FAIL("%s: %s", path, strerror(errno));
  file->gguf = gguf_init_from_file(path, (struct gguf_init_params){true, &file->tensors});
  if (file->gguf == NULL) FAIL("%s is not a GGUF file, or is cut short", path);
  const int64_t count = gguf_get_n_tensors(file->gguf);
  for (int64_t i = 0; i < count; i++) {
    const size_t start = gguf_get_data_offset(file->gguf) + gguf_get_tensor_offset(file->gguf, i);
    if (start > (size_t)facts.st_size ||
        gguf_get_tensor_size(file->gguf, i) > (size_t)facts.st_size - start) {
      FAIL("%s is cut short, in or before %s", path, gguf_get_tensor_name(file->gguf, i));
    }
  }
  file->bytes = mmap(NULL, (size_t)facts.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  if (file->bytes == MAP_FAILED) FAIL("%s: %s", path, strerror(errno));
  close(descriptor);
  file->is_used = allocate((size_t)count, sizeof(bool));
  return file;
}

static const struct ggml_tensor* described(const gguf_file* file, const char* name) {
  const struct ggml_tensor* tensor = ggml_get_tensor(file->tensors, name);
  if (tensor == NULL) FAIL("%s has no tensor %s", file->path, name);
  return tensor;
}

llm_tensor gguf_file_tensor(void* source, const char* name, size_t n, size_t k) {
  gguf_file* file = source;
  const struct ggml_tensor* tensor = described(file, name);
  if ((size_t)tensor->ne[0] != k || (size_t)ggml_nrows(tensor) != n) {
    FAIL("%s: %s should be %zu by %zu", file->path, name, n, k);
  }
  size_t row_bytes;
  const kiln_status status = kiln_storage_row_bytes((kiln_storage)tensor->type, k, &row_bytes);
  if (status != KILN_OK) {
    FAIL("%s: %s is of type %s: %s", file->path, name, ggml_type_name(tensor->type),
         kiln_status_string(status));
  }
  const int64_t index = gguf_find_tensor(file->gguf, name);
  file->is_used[index] = true;
  const size_t start = gguf_get_data_offset(file->gguf) + gguf_get_tensor_offset(file->gguf, index);
  return (llm_tensor){(kiln_storage)tensor->type, file->bytes + start};
}

// Its index, or -1 if it is optional and missing.
static int64_t find_key(const gguf_file* file, const char* key, enum gguf_type type,
                        bool is_optional) {
  const int64_t index = gguf_find_key(file->gguf, key);
  if (index < 0 ? !is_optional : gguf_get_kv_type(file->gguf, index) != type) {
    FAIL("%s has no %s of type %s", file->path, key, gguf_type_name(type));
  }
  return index;
}

// With a `usual` of 0, the key is required.
static size_t count_of(const gguf_file* file, const char* key, size_t usual) {
  const int64_t index = find_key(file, key, GGUF_TYPE_UINT32, usual != 0);
  const size_t count = index < 0 ? usual : gguf_get_val_u32(file->gguf, index);
  if (count == 0) FAIL("%s: %s is 0", file->path, key);
  return count;
}

static float number_of(const gguf_file* file, const char* key, float usual) {
  const int64_t index = find_key(file, key, GGUF_TYPE_FLOAT32, usual != 0);
  return index < 0 ? usual : gguf_get_val_f32(file->gguf, index);
}

static void require_text(const gguf_file* file, const char* key, const char* wanted,
                         bool is_optional) {
  const int64_t index = find_key(file, key, GGUF_TYPE_STRING, is_optional);
  const char* text = index < 0 ? wanted : gguf_get_val_str(file->gguf, index);
  if (strcmp(text, wanted) != 0)
    FAIL("%s: %s is '%s', and only '%s' is supported", file->path, key, text, wanted);
}

size_t gguf_file_context(const gguf_file* file) {
  require_text(file, "general.architecture", "llama", false);
  return count_of(file, "llama.context_length", 0);
}

llm_shape gguf_file_shape(const gguf_file* file) {
  require_text(file, "general.architecture", "llama", false);
  require_text(file, "llama.rope.scaling.type", "none", true);
  llm_shape shape;
  shape.layers = count_of(file, "llama.block_count", 0);
  shape.width = count_of(file, "llama.embedding_length", 0);
  shape.hidden = count_of(file, "llama.feed_forward_length", 0);
  shape.vocabulary = (size_t)ggml_nrows(described(file, "token_embd.weight"));
  shape.heads = count_of(file, "llama.attention.head_count", 0);
  shape.kv_heads = count_of(file, "llama.attention.head_count_kv", shape.heads);
  shape.head_size = count_of(file, "llama.attention.key_length", shape.width / shape.heads);
  shape.rotated = count_of(file, "llama.rope.dimension_count", shape.head_size);
  shape.epsilon = number_of(file, "llama.attention.layer_norm_rms_epsilon", 0);
  shape.rope_base = number_of(file, "llama.rope.freq_base", 10000);
  shape.is_tied = gguf_find_tensor(file->gguf, "output.weight") < 0;
  return shape;
}

llm_model* gguf_file_load(gguf_file* file, const llm_settings* settings) {
  const llm_shape shape = gguf_file_shape(file);
  llm_model* model = llm_create(&shape, settings, gguf_file_tensor, file);
  // Without a bias or a table of frequencies, the text would be wrong but look plausible.
  for (int64_t i = 0; i < gguf_get_n_tensors(file->gguf); i++) {
    if (!file->is_used[i])
      FAIL("%s: the tensor %s is not supported", file->path, gguf_get_tensor_name(file->gguf, i));
  }
  return model;
}
