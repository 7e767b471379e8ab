// Prints the greedy continuation of a prompt, by a Llama-architecture model in a GGUF file.
// llama.cpp's library parses the file and tokenizes. Kiln does all the arithmetic.

#include <errno.h>
#include <getopt.h>
#include <llama.h>
#include <math.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "fail.h"
#include "gguf_llama.h"
#include "kiln_pthreadpool.h"

static const char usage[] =
    "usage: llm [-n TOKENS] [-t THREADS] [-r] MODEL.gguf PROMPT\n"
    "  -n, --tokens        the most tokens to generate; 128 by default\n"
    "  -t, --threads       1 by default\n"
    "  -r, --reproducible  the same logits on every CPU, at a lower speed\n";

typedef struct request {
  size_t tokens, threads;
  uint32_t flags;
  const char *path, *prompt;
} request;

static size_t count_from(const char* text, const char* name, long least, long most) {
  char* end;
  const long count = strtol(text, &end, 10);
  if (end == text || *end != '\0' || count < least || count > most) {
    FAIL("%s must be a number from %ld to %ld, not '%s'", name, least, most, text);
  }
  return (size_t)count;
}

static request read_arguments(int argc, char** argv) {
  static const struct option options[] = {{"tokens", required_argument, NULL, 'n'},
                                          {"threads", required_argument, NULL, 't'},
                                          {"reproducible", no_argument, NULL, 'r'},
                                          {"help", no_argument, NULL, 'h'},
                                          {NULL, 0, NULL, 0}};
  request asked = {128, 1, 0, NULL, NULL};
  int option;
  // The plus ends the options at the model, so that a prompt may start with a dash.
  while ((option = getopt_long(argc, argv, "+n:t:rh", options, NULL)) != -1) {
    if (option == 'n') asked.tokens = count_from(optarg, "TOKENS", 0, INT32_MAX);
    if (option == 't') asked.threads = count_from(optarg, "THREADS", 1, 1024);
    if (option == 'r') asked.flags = KILN_REPRODUCIBLE;
    if (option == 'h' || option == '?') break;
  }
  if (option != -1 || argc - optind != 2) {
    fputs(usage, option == 'h' ? stdout : stderr);
    exit(option == 'h' ? 0 : 2);
  }
  asked.path = argv[optind];
  asked.prompt = argv[optind + 1];
  return asked;
}

static void log_errors(enum ggml_log_level level, const char* text, void* unused) {
  (void)unused;
  if (level == GGML_LOG_LEVEL_ERROR) fputs(text, stderr);
}

static const struct llama_vocab* load_vocabulary(const char* path) {
  struct llama_model_params parameters = llama_model_default_params();
  parameters.vocab_only = true;
  const struct llama_model* model = llama_model_load_from_file(path, parameters);
  if (model == NULL) FAIL("%s has no tokenizer that llama.cpp can read", path);
  return llama_model_get_vocab(model);
}

static int32_t* tokenize(const struct llama_vocab* vocabulary, const char* text, size_t* count) {
  const int32_t length = (int32_t)strlen(text);
  const int32_t needed = -llama_tokenize(vocabulary, text, length, NULL, 0, true, true);
  if (needed <= 0) FAIL("the prompt is empty");
  int32_t* tokens = allocate((size_t)needed, sizeof(*tokens));
  *count = (size_t)llama_tokenize(vocabulary, text, length, tokens, needed, true, true);
  return tokens;
}

static void print_token(const struct llama_vocab* vocabulary, int32_t token) {
  const int32_t size = -llama_token_to_piece(vocabulary, token, NULL, 0, 0, false);
  char* piece = allocate((size_t)size, 1);
  llama_token_to_piece(vocabulary, token, piece, size, 0, false);
  fwrite(piece, 1, (size_t)size, stdout);
  if (fflush(stdout) != 0) FAIL("standard output: %s", strerror(errno));
  free(piece);
}

static void require_finite(const gguf_file* file, const float* logits, size_t words,
                           size_t position) {
  for (size_t i = 0; i < words; i++) {
    if (isfinite(logits[i])) continue;
    const char *path = gguf_file_path(file), *tensor = gguf_file_non_finite_tensor(file);
    if (tensor != NULL)
      FAIL("%s: the logits are not finite: %s holds a NaN or an infinity", path, tensor);
    FAIL("%s: the logits after %zu tokens are not finite: a value overflowed f32 or the f16 cache",
         path, position);
  }
}

static double seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

int main(int argc, char** argv) {
  const request asked = read_arguments(argc, argv);
  // `bazel run` starts elsewhere.
  const char* folder = getenv("BUILD_WORKING_DIRECTORY");
  if (folder != NULL && chdir(folder) != 0) FAIL("%s: %s", folder, strerror(errno));
  llama_log_set(log_errors, NULL);
  gguf_file* file = gguf_file_open(asked.path);
  const llm_shape shape = gguf_llama_shape(file);
  const size_t context = shape.context, words = shape.vocabulary;
  const struct llama_vocab* vocabulary = load_vocabulary(asked.path);
  if ((size_t)llama_vocab_n_tokens(vocabulary) != words)
    FAIL("%s: the tokenizer does not fit the embedding", asked.path);
  size_t count;
  int32_t* prompt = tokenize(vocabulary, asked.prompt, &count);
  if (count > context)
    FAIL("the prompt has %zu tokens, beyond the model's context of %zu", count, context);

  pthreadpool_t pool = pthreadpool_create(asked.threads);
  const kiln_parallel parallel = kiln_parallel_from_pthreadpool(pool);
  const size_t end = asked.tokens < context - count ? count + asked.tokens : context;
  const llm_settings settings = {end, KILN_STORAGE_F16, asked.flags, &parallel};
  llm_model* model = gguf_llama_load(file, &settings);

  const double start = seconds();
  const float* logits = llm_feed(model, 0, prompt, count);
  const double prompted = seconds();
  size_t position = count;
  for (; position < end; position++) {
    require_finite(file, logits, words, position);
    const int32_t token = (int32_t)kiln_f32_argmax(words, logits);
    if (llama_vocab_is_eog(vocabulary, token)) break;
    print_token(vocabulary, token);
    logits = llm_feed(model, position, &token, 1);
  }
  const double generated = (double)(position - count);
  fprintf(stderr, "\nPrompt: %zu tokens at %.0f a second. Generated: %.0f at %.0f a second.%s\n",
          count, (double)count / (prompted - start), generated,
          generated == 0 ? 0 : generated / (seconds() - prompted),
          position == context ? " The context is full." : "");
  llm_destroy(model);
  pthreadpool_destroy(pool);
  free(prompt);
  return 0;
}
