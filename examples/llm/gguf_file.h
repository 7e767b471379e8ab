// A GGUF file, parsed by llama.cpp's library and mapped into memory.
#ifndef KILN_EXAMPLES_LLM_GGUF_FILE_H_
#define KILN_EXAMPLES_LLM_GGUF_FILE_H_

#include "model.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gguf_file gguf_file;

// It stays open until the program ends.
gguf_file* gguf_file_open(const char* path);

// An llm_find_tensor, whose source is a gguf_file.
llm_tensor gguf_file_tensor(void* file, const char* name, size_t n, size_t k);

// The most tokens that its Llama model was trained on.
size_t gguf_file_context(const gguf_file* file);

llm_shape gguf_file_shape(const gguf_file* file);

llm_model* gguf_file_load(gguf_file* file, const llm_settings* settings);

#ifdef __cplusplus
}
#endif

#endif  // KILN_EXAMPLES_LLM_GGUF_FILE_H_
