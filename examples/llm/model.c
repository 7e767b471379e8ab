#include "model.h"

#include "fail.h"

// Tokens that go through the layers together.
enum { BATCH = 128 };

typedef struct matrix {
  size_t n, k;
  void* packed;
} matrix;

typedef struct layer {
  float *attention_norm, *ffn_norm;
  matrix q, k, v, output, gate, up, down;
  void* cache;
} layer;

struct llm_model {
  llm_shape shape;
  llm_tensor embedding;
  layer* layers;
  float* output_norm;
  matrix output;
  kiln_linear_options linear;
  kiln_attention_options attention;
  kiln_rope_options rope;
  double* frequencies;  // Null unless they are scaled.
  kiln_f32_rmsnorm_ukernel_fn rmsnorm;
  kiln_f32_vswiglu_ukernel_fn swiglu;
  float *x, *normed, *q, *k, *v, *attended, *gate, *up, *logits;
};

static void check(kiln_status status, const char* what) {
  if (status != KILN_OK) FAIL("%s: %s", what, kiln_status_string(status));
}

typedef struct loader {
  llm_model* model;
  llm_find_tensor find;
  void* source;
  char prefix[32];
} loader;

static matrix load_matrix(const loader* from, const char* stem, size_t n, size_t k) {
  char name[96];
  snprintf(name, sizeof(name), "%s%s.weight", from->prefix, stem);
  const llm_tensor tensor = from->find(from->source, name, n, k);
  const kiln_linear_options* options = &from->model->linear;
  size_t size;
  check(kiln_linear_packed_size(tensor.type, n, k, options, &size), name);
  const matrix loaded = {n, k, allocate(size, 1)};
  check(kiln_linear_pack(tensor.type, n, k, tensor.bytes, 0, NULL, loaded.packed, size, options),
        name);
  return loaded;
}

static float* load_vector(const loader* from, const char* stem, size_t count) {
  char name[96];
  snprintf(name, sizeof(name), "%s%s.weight", from->prefix, stem);
  const llm_tensor tensor = from->find(from->source, name, 1, count);
  float* weight = allocate(count, sizeof(float));
  check(kiln_storage_to_f32(tensor.type, count, tensor.bytes, weight), name);
  return weight;
}

// base^(-1 / pairs), by bisection, since the last bit of pow() differs between C libraries.
static double frequency_ratio(double base, size_t pairs) {
  double low = 0, high = 1;
  for (int step = 0; step < 128; step++) {
    const double middle = (low + high) / 2;
    double product = base;
    for (size_t i = 0; i < pairs; i++) product *= middle;
    *(product < 1 ? &low : &high) = middle;
  }
  return high;
}

static double* scaled_frequencies(const loader* from) {
  const llm_shape* s = &from->model->shape;
  const size_t pairs = s->rotated / 2;
  float* divisors = s->has_rope_divisors ? load_vector(from, "rope_freqs", pairs) : NULL;
  double* frequencies = allocate(pairs, sizeof(double));
  const double ratio = frequency_ratio(s->rope_base, pairs);
  double frequency = 1 / s->rope_scale;
  for (size_t i = 0; i < pairs; i++) {
    const double divisor = divisors != NULL ? divisors[i] : 1;
    if (!(divisor > 0)) FAIL("rope_freqs.weight holds %g, but must be positive", divisor);
    frequencies[i] = frequency / divisor;
    frequency *= ratio;
  }
  free(divisors);
  return frequencies;
}

static layer load_layer(const loader* from, const llm_settings* settings) {
  const llm_shape* s = &from->model->shape;
  layer loaded;
  loaded.attention_norm = load_vector(from, "attn_norm", s->width);
  loaded.q = load_matrix(from, "attn_q", s->heads * s->head_size, s->width);
  loaded.k = load_matrix(from, "attn_k", s->kv_heads * s->head_size, s->width);
  loaded.v = load_matrix(from, "attn_v", s->kv_heads * s->head_size, s->width);
  loaded.output = load_matrix(from, "attn_output", s->width, s->heads * s->head_size);
  loaded.ffn_norm = load_vector(from, "ffn_norm", s->width);
  loaded.gate = load_matrix(from, "ffn_gate", s->hidden, s->width);
  loaded.up = load_matrix(from, "ffn_up", s->hidden, s->width);
  loaded.down = load_matrix(from, "ffn_down", s->width, s->hidden);
  const kiln_storage type = settings->cache_type;
  size_t size;
  check(kiln_kv_cache_size(type, settings->context, s->kv_heads, s->head_size, NULL, &size),
        "the cache");
  loaded.cache = allocate(size, 1);
  check(kiln_kv_cache_init(type, settings->context, s->kv_heads, s->head_size, loaded.cache, size,
                           NULL),
        "the cache");
  return loaded;
}

static size_t larger(size_t a, size_t b) { return a > b ? a : b; }

// One workspace serves every call, so feeding tokens never allocates.
static void allocate_buffers(llm_model* model) {
  const llm_shape* s = &model->shape;
  const size_t all_heads = s->heads * s->head_size, row = BATCH * sizeof(float);
  const size_t k = larger(larger(s->width, s->hidden), all_heads);
  size_t linear, attention;
  check(kiln_f32_linear_packed_workspace_size(BATCH, larger(k, s->vocabulary), k, &model->linear,
                                              &linear),
        "the workspace");
  check(kiln_f32_attention_workspace_size(BATCH, s->heads, s->head_size, &model->attention,
                                          &attention),
        "the workspace");
  model->linear.workspace_size = model->attention.workspace_size = larger(linear, attention);
  model->linear.workspace = model->attention.workspace = allocate(larger(linear, attention), 1);
  model->x = allocate(s->width, row);
  model->normed = allocate(s->width, row);
  model->q = allocate(all_heads, row);
  model->k = allocate(s->kv_heads * s->head_size, row);
  model->v = allocate(s->kv_heads * s->head_size, row);
  model->attended = allocate(all_heads, row);
  model->gate = allocate(s->hidden, row);
  model->up = allocate(s->hidden, row);
  model->logits = allocate(s->vocabulary, sizeof(float));
}

llm_model* llm_create(const llm_shape* shape, const llm_settings* settings, llm_find_tensor find,
                      void* source) {
  llm_model* model = allocate(1, sizeof(*model));
  const uint32_t flags = settings->flags;
  model->shape = *shape;
  model->linear = (kiln_linear_options){.flags = flags, .parallel = settings->parallel};
  model->attention = (kiln_attention_options){.flags = flags | KILN_ATTENTION_CAUSAL,
                                              .parallel = settings->parallel};
  model->rope = (kiln_rope_options){.flags = flags, .rotated = shape->rotated};
  // A direct call takes no flags, so these two come from the registry.
  model->rmsnorm =
      (kiln_f32_rmsnorm_ukernel_fn)kiln_kernel_best("f32-rmsnorm", kiln_cpu_detect(), flags)
          ->function;
  model->swiglu =
      (kiln_f32_vswiglu_ukernel_fn)kiln_kernel_best("f32-vswiglu", kiln_cpu_detect(), flags)
          ->function;

  loader from = {model, find, source, ""};
  if (shape->rope_scale != 1 || shape->has_rope_divisors) {
    model->rope.frequencies = model->frequencies = scaled_frequencies(&from);
  } else {
    model->rope.base = shape->rope_base;
  }
  model->embedding = find(source, "token_embd.weight", shape->vocabulary, shape->width);
  model->output_norm = load_vector(&from, "output_norm", shape->width);
  model->output =
      load_matrix(&from, shape->is_tied ? "token_embd" : "output", shape->vocabulary, shape->width);
  model->layers = allocate(shape->layers, sizeof(layer));
  for (size_t i = 0; i < shape->layers; i++) {
    snprintf(from.prefix, sizeof(from.prefix), "blk.%zu.", i);
    model->layers[i] = load_layer(&from, settings);
  }
  allocate_buffers(model);
  return model;
}

static void multiply(const llm_model* model, size_t rows, const float* x, matrix weights, float* y,
                     uint32_t flags) {
  kiln_linear_options options = model->linear;
  options.flags |= flags;
  check(kiln_f32_linear_packed(rows, weights.n, weights.k, x, weights.k, weights.packed, y,
                               weights.n, &options),
        "a product");
}

static void normalize(llm_model* model, size_t rows, const float* x, const float* weight) {
  const size_t width = model->shape.width;
  for (size_t i = 0; i < rows; i++) {
    model->rmsnorm(width, x + i * width, weight, model->shape.epsilon, model->normed + i * width);
  }
}

static void rotate(const llm_model* model, size_t rows, size_t heads, size_t position, float* x) {
  const size_t size = model->shape.head_size;
  check(kiln_f32_rope(rows, heads, size, position, x, heads * size, x, heads * size, &model->rope),
        "RoPE");
}

// Every token goes into the cache, but only the last `kept` go on.
static void run_layer(llm_model* model, const layer* weights, size_t position, size_t count,
                      size_t kept) {
  const llm_shape* s = &model->shape;
  normalize(model, count, model->x, weights->attention_norm);
  multiply(model, count, model->normed, weights->k, model->k, 0);
  multiply(model, count, model->normed, weights->v, model->v, 0);
  rotate(model, count, s->kv_heads, position, model->k);
  check(kiln_kv_cache_write(weights->cache, position, count, model->k, weights->k.n, model->v,
                            weights->v.n),
        "the context");

  const size_t skipped = count - kept;
  float* x = model->x + skipped * s->width;
  multiply(model, kept, model->normed + skipped * s->width, weights->q, model->q, 0);
  rotate(model, kept, s->heads, position + skipped, model->q);
  check(kiln_f32_attention(kept, position + count, s->heads, model->q, weights->q.n, weights->cache,
                           model->attended, weights->q.n, &model->attention),
        "attention");
  multiply(model, kept, model->attended, weights->output, x, KILN_GEMM_ACCUMULATE);

  normalize(model, kept, x, weights->ffn_norm);
  multiply(model, kept, model->normed, weights->gate, model->gate, 0);
  multiply(model, kept, model->normed, weights->up, model->up, 0);
  model->swiglu(kept * s->hidden, model->gate, model->up, model->gate);
  multiply(model, kept, model->gate, weights->down, x, KILN_GEMM_ACCUMULATE);
}

static void embed(llm_model* model, int32_t token, float* x) {
  const llm_shape* s = &model->shape;
  if (token < 0 || (size_t)token >= s->vocabulary) FAIL("there is no token %d", (int)token);
  size_t row_bytes;
  check(kiln_storage_row_bytes(model->embedding.type, s->width, &row_bytes), "token_embd.weight");
  const char* row = (const char*)model->embedding.bytes + (size_t)token * row_bytes;
  check(kiln_storage_to_f32(model->embedding.type, s->width, row, x), "token_embd.weight");
}

const float* llm_feed(llm_model* model, size_t position, const int32_t* tokens, size_t count) {
  const llm_shape* s = &model->shape;
  size_t rows = 0;
  for (size_t done = 0; done < count; done += rows) {
    rows = count - done < BATCH ? count - done : BATCH;
    for (size_t i = 0; i < rows; i++) embed(model, tokens[done + i], model->x + i * s->width);
    for (size_t i = 0; i < s->layers; i++) {
      run_layer(model, &model->layers[i], position + done, rows, i + 1 < s->layers ? rows : 1);
    }
  }
  normalize(model, 1, model->x + (rows - 1) * s->width, model->output_norm);
  multiply(model, 1, model->normed, model->output, model->logits, 0);
  return model->logits;
}

static void free_all(void* const* pointers, size_t bytes) {
  for (size_t i = 0; i < bytes / sizeof(void*); i++) free(pointers[i]);
}

void llm_destroy(llm_model* model) {
  for (size_t i = 0; i < model->shape.layers; i++) {
    const layer* l = &model->layers[i];
    void* const owned[] = {l->attention_norm, l->ffn_norm,      l->q.packed,    l->k.packed,
                           l->v.packed,       l->output.packed, l->gate.packed, l->up.packed,
                           l->down.packed,    l->cache};
    free_all(owned, sizeof(owned));
  }
  void* const owned[] = {model->layers,
                         model->frequencies,
                         model->output_norm,
                         model->output.packed,
                         model->linear.workspace,
                         model->x,
                         model->normed,
                         model->q,
                         model->k,
                         model->v,
                         model->attended,
                         model->gate,
                         model->up,
                         model->logits,
                         model};
  free_all(owned, sizeof(owned));
}
