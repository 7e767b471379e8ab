// What a GGUF file's keys mean for a Llama. Any that the model does not implement is an error.
#ifndef KILN_EXAMPLES_LLM_GGUF_LLAMA_H_
#define KILN_EXAMPLES_LLM_GGUF_LLAMA_H_

#include "gguf_file.h"

#ifdef __cplusplus
extern "C" {
#endif

llm_shape gguf_llama_shape(gguf_file* file);

llm_model* gguf_llama_load(gguf_file* file, const llm_settings* settings);

#ifdef __cplusplus
}
#endif

#endif  // KILN_EXAMPLES_LLM_GGUF_LLAMA_H_
