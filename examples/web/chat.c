// One question to a GGUF model, through llama.cpp. chat.mjs calls these functions. Those that
// return text return null, or else what went wrong.

#include <llama.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CONTEXT = 2048, MOST_BYTES = 16 * CONTEXT };

static struct llama_model* model;
static struct llama_context* context;
static struct llama_batch_ext* batch;
static struct llama_sampler* sampler;
static int position;
static char first_error[512], piece[256];

// llama.cpp names the cause first, and then says several times that it failed.
static void keep_first_error(enum ggml_log_level level, const char* text, void* unused) {
  (void)unused;
  if (level != GGML_LOG_LEVEL_ERROR || first_error[0] != '\0') return;
  snprintf(first_error, sizeof(first_error), "%s", text);
}

static const char* cause_or(const char* fallback) {
  return first_error[0] != '\0' ? first_error : fallback;
}

const char* chat_load(const char* path, bool has_kiln, llama_progress_callback on_progress) {
  setenv("GGML_KILN", has_kiln ? "1" : "0", 1);
  llama_log_set(keep_first_error, NULL);
  struct llama_model_params loading = llama_model_default_params();
  loading.load_mode = LLAMA_LOAD_MODE_NONE;  // Emscripten would map a file by copying all of it.
  loading.progress_callback = on_progress;
  model = llama_model_load_from_file(path, loading);
  if (model == NULL) return cause_or("llama.cpp cannot load it");
  if (llama_model_has_encoder(model) || !llama_model_has_decoder(model)) {
    return "the model does not continue text";
  }
  struct llama_context_params running = llama_context_default_params();
  running.n_ctx = running.n_batch = CONTEXT;
  running.n_ubatch = 128;
  running.n_threads = running.n_threads_batch = 1;
  // Each side gets the attention that is faster for it.
  running.flash_attn_type = has_kiln ? LLAMA_FLASH_ATTN_TYPE_AUTO : LLAMA_FLASH_ATTN_TYPE_DISABLED;
  context = llama_init_from_model(model, running);
  if (context == NULL) return cause_or("there is too little memory to run it");
  batch = llama_batch_ext_init(context);
  sampler = llama_sampler_init_greedy();
  return NULL;
}

static const char* feed(const llama_token* tokens, int count) {
  llama_batch_ext_clear(batch);
  for (int i = 0; i < count; i++, position++) {
    const llama_pos at = position;
    const int32_t index = llama_batch_ext_add_token(batch, 0, tokens[i]);
    llama_batch_ext_set_pos(batch, index, &at);
    llama_batch_ext_set_output_logits(batch, index, i + 1 == count);
  }
  first_error[0] = '\0';
  const int32_t status = llama_process(context, LLAMA_PROCESS_TYPE_DECODE, batch);
  return status == 0 ? NULL : cause_or("llama.cpp failed to run the model");
}

// Forgets any earlier question, and reads this one. A model with no known template gets ChatML.
const char* chat_ask(const char* question) {
  static char prompt[MOST_BYTES];
  static llama_token tokens[CONTEXT];
  const struct llama_chat_message message = {"user", question};
  const char* form = llama_model_chat_template(model, NULL);
  int32_t bytes = llama_chat_apply_template(form, &message, 1, true, prompt, MOST_BYTES);
  if (bytes < 0) bytes = llama_chat_apply_template("chatml", &message, 1, true, prompt, MOST_BYTES);
  const struct llama_vocab* words = llama_model_get_vocab(model);
  if (llama_vocab_type(words) == LLAMA_VOCAB_TYPE_NONE) return "the model has no tokenizer";
  const int32_t count = bytes < MOST_BYTES
                            ? llama_tokenize(words, prompt, bytes, tokens, CONTEXT / 2, true, true)
                            : -1;
  if (count <= 0) return "the question has over 1,024 tokens";
  llama_memory_clear(llama_get_memory(context), false);
  position = 0;
  return feed(tokens, count);
}

// How many tokens the model has read.
int chat_position(void) { return position; }

static llama_token chosen;

// Chooses the likeliest next token. Returns the length of its text, which may end within a
// character, or -1 if the answer is complete.
int chat_choose(void) {
  const struct llama_vocab* words = llama_model_get_vocab(model);
  chosen = llama_sampler_sample(sampler, context, -1);
  if (llama_vocab_is_eog(words, chosen) || position == CONTEXT) return -1;
  const int32_t bytes = llama_token_to_piece(words, chosen, piece, sizeof(piece), 0, false);
  return bytes > 0 ? bytes : 0;
}

const char* chat_piece(void) { return piece; }

const char* chat_advance(void) { return feed(&chosen, 1); }
