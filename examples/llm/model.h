// A Llama-architecture language model, with all of its arithmetic on Kiln.
#ifndef KILN_EXAMPLES_LLM_MODEL_H_
#define KILN_EXAMPLES_LLM_MODEL_H_

#include "kiln.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct llm_shape {
  size_t context;  // The most tokens that it was trained on.
  size_t layers, width, hidden, vocabulary;
  size_t heads, kv_heads, head_size, rotated;
  float epsilon;
  double rope_base;
  double rope_scale;      // It divides every rotary frequency.
  int has_rope_divisors;  // The tensor rope_freqs.weight has another divisor for each.
  int is_tied;            // The embedding is also the output layer.
} llm_shape;

typedef struct llm_tensor {
  kiln_storage type;
  const void* bytes;
} llm_tensor;

// Gives the tensor of that GGUF name, which has n rows of k values. It outlives the model.
typedef llm_tensor (*llm_find_tensor)(void* source, const char* name, size_t n, size_t k);

typedef struct llm_settings {
  size_t context;  // The most tokens.
  kiln_storage cache_type;
  uint32_t flags;  // 0 or KILN_REPRODUCIBLE.
  const kiln_parallel* parallel;
} llm_settings;

typedef struct llm_model llm_model;

llm_model* llm_create(const llm_shape* shape, const llm_settings* settings, llm_find_tensor find,
                      void* source);

// Takes one or more tokens that follow the first `position`, and gives the next token's logits.
const float* llm_feed(llm_model* model, size_t position, const int32_t* tokens, size_t count);

void llm_destroy(llm_model* model);

#ifdef __cplusplus
}
#endif

#endif  // KILN_EXAMPLES_LLM_MODEL_H_
