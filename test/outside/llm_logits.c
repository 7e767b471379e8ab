// Usage: llm_logits MODEL f32|f16|llama.cpp BATCH THREADS. Reads int32 tokens, and writes the
// logits after each batch of them. The second argument is the type of Kiln's cache, or the peer.
#include <llama.h>
#include <string.h>

#include "examples/llm/fail.h"
#include "examples/llm/gguf_llama.h"
#include "kiln_pthreadpool.h"

enum { MOST_TOKENS = 512 };

static int32_t tokens[MOST_TOKENS];

static void quiet(enum ggml_log_level level, const char* text, void* unused) {
  (void)level, (void)text, (void)unused;
}

static void run_peer(const char* path, size_t count, size_t words, int threads) {
  llama_log_set(quiet, NULL);
  llama_backend_init();
  struct llama_model* model = llama_model_load_from_file(path, llama_model_default_params());
  struct llama_context_params parameters = llama_context_default_params();
  parameters.n_ctx = MOST_TOKENS;
  // From 32 tokens on, this build would leave its own kernels for a BLAS, in f32.
  parameters.n_ubatch = 16;
  parameters.n_threads = parameters.n_threads_batch = threads;
  struct llama_context* context = model != NULL ? llama_init_from_model(model, parameters) : NULL;
  int8_t wanted[MOST_TOKENS];
  memset(wanted, 1, sizeof(wanted));
  struct llama_batch batch = llama_batch_get_one(tokens, (int32_t)count);
  batch.logits = wanted;
  if (context == NULL || llama_decode(context, batch) != 0) FAIL("llama.cpp failed");
  fwrite(llama_get_logits(context), sizeof(float), count * words, stdout);
}

int main(int argc, char** argv) {
  if (argc != 5) return 2;
  const size_t batch = strtoul(argv[3], NULL, 10), threads = strtoul(argv[4], NULL, 10);
  const size_t count = fread(tokens, sizeof(*tokens), MOST_TOKENS, stdin);
  gguf_file* file = gguf_file_open(argv[1]);
  const size_t words = gguf_llama_shape(file).vocabulary;
  if (strcmp(argv[2], "llama.cpp") == 0) {
    run_peer(argv[1], count, words, (int)threads);
    return 0;
  }
  const kiln_parallel parallel = kiln_parallel_from_pthreadpool(pthreadpool_create(threads));
  const kiln_storage type = strcmp(argv[2], "f32") == 0 ? KILN_STORAGE_F32 : KILN_STORAGE_F16;
  const llm_settings settings = {count, type, 0, &parallel};
  llm_model* model = gguf_llama_load(file, &settings);
  for (size_t at = 0; at + batch <= count; at += batch) {
    fwrite(llm_feed(model, at, tokens + at, batch), sizeof(float), words, stdout);
  }
  return 0;
}
