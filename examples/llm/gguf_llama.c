#include "gguf_llama.h"

#include <float.h>
#include <string.h>

#include "fail.h"

#define REFUSE(file, format, ...) FAIL("%s: " format, gguf_file_path(file), __VA_ARGS__)

static void require_key(const gguf_file* file, const char* key) {
  if (!gguf_file_has_key(file, key)) REFUSE(file, "%s is missing", key);
}

// With a `usual` of 0, the key is required.
static size_t size_of(gguf_file* file, const char* key, size_t usual) {
  if (usual == 0) require_key(file, key);
  const size_t size = gguf_file_count(file, key, usual);
  if (size == 0) REFUSE(file, "%s is 0", key);
  return size;
}

static float number_of(gguf_file* file, const char* key, float usual, float least) {
  const float number = gguf_file_number(file, key, usual);
  if (!(number >= least && number <= FLT_MAX)) {
    REFUSE(file, "%s is %g, but must be finite and at least %g", key, number, least);
  }
  return number;
}

// These two are for keys that may be absent.
static void allow_only_count(gguf_file* file, const char* key, size_t allowed) {
  const size_t count = gguf_file_count(file, key, allowed);
  if (count != allowed) REFUSE(file, "%s is %zu, and only %zu is supported", key, count, allowed);
}

static void allow_only_text(gguf_file* file, const char* key, const char* allowed) {
  const char* text = gguf_file_text(file, key, allowed);
  if (strcmp(text, allowed) != 0) {
    REFUSE(file, "%s is '%s', and only '%s' is supported", key, text, allowed);
  }
}

// As in llama.cpp, scaling is linear unless the file says otherwise, the newer key wins, and a
// factor of 0 means none.
static double rope_scale(gguf_file* file) {
  const char* type = gguf_file_text(file, "llama.rope.scaling.type", "linear");
  const bool is_linear = strcmp(type, "linear") == 0;
  if (!is_linear && strcmp(type, "none") != 0) {
    REFUSE(file, "llama.rope.scaling.type is '%s', and only 'linear' and 'none' are supported",
           type);
  }
  const float older = number_of(file, "llama.rope.scale_linear", 0, 0);
  const float factor = number_of(file, "llama.rope.scaling.factor", older, 0);
  // These say how the model was trained, and linear scaling does not depend on that.
  gguf_file_count(file, "llama.rope.scaling.original_context_length", 0);
  gguf_file_flag(file, "llama.rope.scaling.finetuned", false);
  return is_linear && factor != 0 ? factor : 1;
}

// With any of these ignored, the text would be wrong but look plausible.
static void refuse_other_keys(gguf_file* file, const llm_shape* shape) {
  allow_only_count(file, "llama.vocab_size", shape->vocabulary);
  allow_only_count(file, "llama.attention.value_length", shape->head_size);
  allow_only_count(file, "llama.expert_count", 0);
  allow_only_count(file, "llama.expert_used_count", 0);
  allow_only_text(file, "llama.tensor_data_layout", "Meta AI original pth");
  const char* causal = "llama.attention.causal";
  if (!gguf_file_flag(file, causal, true)) {
    REFUSE(file, "%s is false, and only true is supported", causal);
  }
  const char* other = gguf_file_unread_key(file, "llama.");
  if (other != NULL) REFUSE(file, "the key %s is not supported", other);
}

llm_shape gguf_llama_shape(gguf_file* file) {
  require_key(file, "general.architecture");
  allow_only_text(file, "general.architecture", "llama");
  allow_only_text(file, "general.type", "model");
  llm_shape shape;
  shape.context = size_of(file, "llama.context_length", 0);
  shape.layers = size_of(file, "llama.block_count", 0);
  shape.width = size_of(file, "llama.embedding_length", 0);
  shape.hidden = size_of(file, "llama.feed_forward_length", 0);
  shape.vocabulary = gguf_file_rows(file, "token_embd.weight");
  if (shape.vocabulary == 0) FAIL("%s has no tensor token_embd.weight", gguf_file_path(file));
  shape.heads = size_of(file, "llama.attention.head_count", 0);
  shape.kv_heads = size_of(file, "llama.attention.head_count_kv", shape.heads);
  shape.head_size = size_of(file, "llama.attention.key_length", shape.width / shape.heads);
  shape.rotated = size_of(file, "llama.rope.dimension_count", shape.head_size);
  if (shape.rotated % 2 != 0 || shape.rotated > shape.head_size) {
    REFUSE(file, "llama.rope.dimension_count is %zu, but must be even and at most %zu",
           shape.rotated, shape.head_size);
  }
  const char* epsilon = "llama.attention.layer_norm_rms_epsilon";
  require_key(file, epsilon);
  shape.epsilon = number_of(file, epsilon, 0, 0);
  shape.rope_base = number_of(file, "llama.rope.freq_base", 10000, 1);
  shape.rope_scale = rope_scale(file);
  shape.has_rope_divisors = gguf_file_rows(file, "rope_freqs.weight") != 0;
  shape.is_tied = gguf_file_rows(file, "output.weight") == 0;
  refuse_other_keys(file, &shape);
  return shape;
}

llm_model* gguf_llama_load(gguf_file* file, const llm_settings* settings) {
  const llm_shape shape = gguf_llama_shape(file);
  llm_model* model = llm_create(&shape, settings, gguf_file_tensor, file);
  const char* other = gguf_file_unread_tensor(file);
  if (other != NULL) REFUSE(file, "the tensor %s is not supported", other);
  return model;
}
