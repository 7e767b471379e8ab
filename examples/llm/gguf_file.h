// A GGUF file, parsed by llama.cpp's library and mapped into memory. It records which keys and
// tensors were read, so that none that changes the model can go unnoticed.
#ifndef KILN_EXAMPLES_LLM_GGUF_FILE_H_
#define KILN_EXAMPLES_LLM_GGUF_FILE_H_

#include <stdbool.h>

#include "model.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gguf_file gguf_file;

// It stays open until the program ends.
gguf_file* gguf_file_open(const char* path);

const char* gguf_file_path(const gguf_file* file);

bool gguf_file_has_key(const gguf_file* file, const char* key);

// A key's value, or `usual` if the file lacks the key.
size_t gguf_file_count(gguf_file* file, const char* key, size_t usual);
float gguf_file_number(gguf_file* file, const char* key, float usual);
bool gguf_file_flag(gguf_file* file, const char* key, bool usual);
const char* gguf_file_text(gguf_file* file, const char* key, const char* usual);

// 0 if there is no such tensor.
size_t gguf_file_rows(const gguf_file* file, const char* name);

// An llm_find_tensor, whose source is a gguf_file.
llm_tensor gguf_file_tensor(void* file, const char* name, size_t n, size_t k);

// Each gives the name of the first, or null if there is none.
const char* gguf_file_unread_key(const gguf_file* file, const char* prefix);
const char* gguf_file_unread_tensor(const gguf_file* file);
const char* gguf_file_non_finite_tensor(const gguf_file* file);

#ifdef __cplusplus
}
#endif

#endif  // KILN_EXAMPLES_LLM_GGUF_FILE_H_
