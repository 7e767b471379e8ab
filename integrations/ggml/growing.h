// Memory that grows as needed, and is kept for the next graph.
#ifndef GGML_KILN_GROWING_H_
#define GGML_KILN_GROWING_H_

#include <stdlib.h>

typedef struct ggml_kiln_memory {
  void* data;
  size_t bytes;
} ggml_kiln_memory;

// It keeps its contents, but may move. Returns null if there is no room.
static inline void* ggml_kiln_reserve(ggml_kiln_memory* memory, size_t bytes) {
  if (bytes <= memory->bytes && memory->data != NULL) return memory->data;
  bytes += bytes / 4 + 1;
  void* data = realloc(memory->data, bytes);
  if (data != NULL) *memory = (ggml_kiln_memory){data, bytes};
  return data;
}

#endif  // GGML_KILN_GROWING_H_
