// The format: a 64-bit length, that many bytes of JSON which locate each tensor, then the data.
#include "examples/vad/safetensors.h"

#include <cjson/cJSON.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_HEADER_BYTES = 1 << 20 };

typedef struct model_file {
  const char* path;
  FILE* file;
  cJSON* header;
  long data_start;
} model_file;

// NaN if there is no such number.
static double number_at(const cJSON* entry, const char* key, int index) {
  const cJSON* array = cJSON_GetObjectItemCaseSensitive(entry, key);
  return cJSON_GetNumberValue(cJSON_GetArrayItem(array, index));
}

// What is wrong with a tensor's entry, or null.
static const char* fault_in(const cJSON* entry, const size_t* shape, size_t* count) {
  if (entry == NULL) return "is missing";
  const char* type = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(entry, "dtype"));
  if (type == NULL || strcmp(type, "F32") != 0) return "is not of type F32";
  int rank = 0;
  for (*count = 1; shape[rank] != 0; *count *= shape[rank++]) {
    if (number_at(entry, "shape", rank) != (double)shape[rank]) return "has the wrong shape";
  }
  if (cJSON_GetArraySize(cJSON_GetObjectItemCaseSensitive(entry, "shape")) != rank) {
    return "has the wrong shape";
  }
  const double begin = number_at(entry, "data_offsets", 0);
  const double bytes = number_at(entry, "data_offsets", 1) - begin;
  const int located = begin >= 0 && begin < 1e9 && bytes == (double)(*count * sizeof(float));
  return located ? NULL : "has data_offsets that do not fit its shape";
}

// What is wrong with a tensor's values, or null.
static const char* read_values(const model_file* model, long at, size_t count, float* values) {
  if (values == NULL) return "does not fit in memory";
  if (fseek(model->file, model->data_start + at, SEEK_SET) != 0 ||
      fread(values, sizeof(float), count, model->file) != count) {
    return "cannot be read";
  }
  for (size_t i = 0; i < count; i++) {
    if (!isfinite(values[i])) return "has a value that is NaN or infinite";
  }
  return NULL;
}

static float* read_tensor(void* source, const char* name, const size_t* shape) {
  const model_file* model = source;
  const cJSON* entry = cJSON_GetObjectItemCaseSensitive(model->header, name);
  size_t count = 0;
  const char* fault = fault_in(entry, shape, &count);
  if (fault == NULL) {
    float* values = malloc(count * sizeof(float));
    fault = read_values(model, (long)number_at(entry, "data_offsets", 0), count, values);
    if (fault == NULL) {
      // What stays in the header was never read.
      cJSON_DeleteItemFromObjectCaseSensitive(model->header, name);
      return values;
    }
    free(values);
  }
  fprintf(stderr, "vad: %s: tensor '%s' %s\n", model->path, name, fault);
  return NULL;
}

// Another tensor, such as a further layer's, means another network than the detector's.
static int has_unread_tensor(const model_file* model) {
  cJSON_DeleteItemFromObjectCaseSensitive(model->header, "__metadata__");
  const cJSON* entry = model->header->child;
  if (entry != NULL) {
    fprintf(stderr, "vad: %s: tensor '%s' is not part of this network\n", model->path,
            entry->string);
  }
  return entry != NULL;
}

// The last tensor must end where the file does. Converting line endings moves that end.
static const char* fault_in_size(const model_file* model) {
  double declared = 0;
  for (const cJSON* entry = model->header->child; entry != NULL; entry = entry->next) {
    const double end = number_at(entry, "data_offsets", 1);
    if (end > declared) declared = end;
  }
  if (fseek(model->file, 0, SEEK_END) != 0) return "it must be a file, not a pipe";
  const double actual = (double)(ftell(model->file) - model->data_start);
  if (actual < declared) return "the file is truncated";
  return actual > declared ? "the file is longer than its header says: was it copied as text?"
                           : NULL;
}

// What is wrong with the file's header, or null.
static const char* read_header(model_file* model) {
  static const char truncated[] = "the file is truncated inside its header";
  uint64_t length = 0;
  if (fread(&length, sizeof(length), 1, model->file) != 1) return truncated;
  if (length > MAX_HEADER_BYTES) return "not a safetensors file, or its header is over 1 MiB";
  char* text = malloc(length + 1);
  if (text == NULL) return "out of memory";
  const int whole = fread(text, 1, length, model->file) == length;
  model->header = whole ? cJSON_ParseWithLength(text, length) : NULL;
  model->data_start = (long)(sizeof(length) + length);
  free(text);
  if (!whole) return truncated;
  return cJSON_IsObject(model->header) ? NULL : "not a safetensors file: its header is not JSON";
}

vad_detector* vad_create_from_safetensors(const char* path) {
  model_file model = {path, fopen(path, "rb"), NULL, 0};
  if (model.file == NULL) {
    fputs("vad: ", stderr);
    perror(path);
    return NULL;
  }
  const char* fault = read_header(&model);
  if (fault == NULL) fault = fault_in_size(&model);
  if (fault != NULL) fprintf(stderr, "vad: %s: %s\n", path, fault);
  vad_detector* detector = fault == NULL ? vad_create(read_tensor, &model) : NULL;
  if (detector != NULL && has_unread_tensor(&model)) {
    vad_destroy(detector);
    detector = NULL;
  }
  cJSON_Delete(model.header);
  fclose(model.file);
  return detector;
}
