#include "gguf_file.h"

#include <errno.h>
#include <fcntl.h>
#include <gguf.h>
#include <math.h>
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
  bool *is_key_read, *is_tensor_read;
};

static size_t start_of(const gguf_file* file, int64_t tensor) {
  return gguf_get_data_offset(file->gguf) + gguf_get_tensor_offset(file->gguf, tensor);
}

// Its index, or -1 if it is missing.
static int64_t read_key(gguf_file* file, const char* key, enum gguf_type type) {
  const int64_t index = gguf_find_key(file->gguf, key);
  if (index < 0) return index;
  const enum gguf_type actual = gguf_get_kv_type(file->gguf, index);
  if (actual != type) {
    FAIL("%s: %s is of type %s, and only %s is supported", file->path, key, gguf_type_name(actual),
         gguf_type_name(type));
  }
  file->is_key_read[index] = true;
  return index;
}

static void require_whole(gguf_file* file) {
  const int64_t index = read_key(file, "split.count", GGUF_TYPE_UINT16);
  const int parts = index < 0 ? 1 : gguf_get_val_u16(file->gguf, index);
  if (parts > 1) {
    FAIL("%s is one of a model's %d parts: join them with llama-gguf-split --merge", file->path,
         parts);
  }
}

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
    const size_t start = start_of(file, i);
    if (start > (size_t)facts.st_size ||
        gguf_get_tensor_size(file->gguf, i) > (size_t)facts.st_size - start) {
      FAIL("%s is cut short, in or before %s", path, gguf_get_tensor_name(file->gguf, i));
    }
  }
  file->bytes = mmap(NULL, (size_t)facts.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  if (file->bytes == MAP_FAILED) FAIL("%s: %s", path, strerror(errno));
  close(descriptor);
  file->is_key_read = allocate((size_t)gguf_get_n_kv(file->gguf), sizeof(bool));
  file->is_tensor_read = allocate((size_t)count, sizeof(bool));
  require_whole(file);
  return file;
}

const char* gguf_file_path(const gguf_file* file) { return file->path; }

bool gguf_file_has_key(const gguf_file* file, const char* key) {
  return gguf_find_key(file->gguf, key) >= 0;
}

size_t gguf_file_count(gguf_file* file, const char* key, size_t usual) {
  const int64_t index = read_key(file, key, GGUF_TYPE_UINT32);
  return index < 0 ? usual : gguf_get_val_u32(file->gguf, index);
}

float gguf_file_number(gguf_file* file, const char* key, float usual) {
  const int64_t index = read_key(file, key, GGUF_TYPE_FLOAT32);
  return index < 0 ? usual : gguf_get_val_f32(file->gguf, index);
}

bool gguf_file_flag(gguf_file* file, const char* key, bool usual) {
  const int64_t index = read_key(file, key, GGUF_TYPE_BOOL);
  return index < 0 ? usual : gguf_get_val_bool(file->gguf, index);
}

const char* gguf_file_text(gguf_file* file, const char* key, const char* usual) {
  const int64_t index = read_key(file, key, GGUF_TYPE_STRING);
  return index < 0 ? usual : gguf_get_val_str(file->gguf, index);
}

size_t gguf_file_rows(const gguf_file* file, const char* name) {
  const struct ggml_tensor* tensor = ggml_get_tensor(file->tensors, name);
  return tensor != NULL ? (size_t)ggml_nrows(tensor) : 0;
}

llm_tensor gguf_file_tensor(void* source, const char* name, size_t n, size_t k) {
  gguf_file* file = source;
  const struct ggml_tensor* tensor = ggml_get_tensor(file->tensors, name);
  if (tensor == NULL) FAIL("%s has no tensor %s", file->path, name);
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
  file->is_tensor_read[index] = true;
  return (llm_tensor){(kiln_storage)tensor->type, file->bytes + start_of(file, index)};
}

const char* gguf_file_unread_key(const gguf_file* file, const char* prefix) {
  for (int64_t i = 0; i < gguf_get_n_kv(file->gguf); i++) {
    const char* key = gguf_get_key(file->gguf, i);
    if (!file->is_key_read[i] && strncmp(key, prefix, strlen(prefix)) == 0) return key;
  }
  return NULL;
}

const char* gguf_file_unread_tensor(const gguf_file* file) {
  for (int64_t i = 0; i < gguf_get_n_tensors(file->gguf); i++) {
    if (!file->is_tensor_read[i]) return gguf_get_tensor_name(file->gguf, i);
  }
  return NULL;
}

static bool is_finite(const struct ggml_tensor* tensor, const char* bytes) {
  const size_t k = (size_t)tensor->ne[0];
  float* values = allocate(k, sizeof(float));
  bool all = true;
  for (size_t row = 0; all && row < (size_t)ggml_nrows(tensor); row++) {
    kiln_storage_to_f32((kiln_storage)tensor->type, k, bytes + row * tensor->nb[1], values);
    for (size_t i = 0; i < k; i++) all = all && isfinite(values[i]);
  }
  free(values);
  return all;
}

const char* gguf_file_non_finite_tensor(const gguf_file* file) {
  for (int64_t i = 0; i < gguf_get_n_tensors(file->gguf); i++) {
    const char* name = gguf_get_tensor_name(file->gguf, i);
    if (!is_finite(ggml_get_tensor(file->tensors, name), file->bytes + start_of(file, i)))
      return name;
  }
  return NULL;
}
