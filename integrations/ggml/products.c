// The nodes that read packed weights: products, mixtures of experts, and rows of an embedding.

#include <stdatomic.h>
#include <string.h>

#include "ops.h"

// An expert takes up to so many rows at a time.
enum { EXPERT_ROWS = 128 };
// A smaller table is no output layer too, so packing it would gain nothing.
enum { SMALLEST_VOCABULARY = 4096 };

// A node that is several products.
typedef struct pieces pieces;
struct pieces {
  const ggml_kiln_call* call;
  size_t count;
  size_t rows;       // The most in one.
  size_t own_bytes;  // Of each thread's scratch, before Kiln's workspace.
  kiln_status (*run)(const pieces* all, size_t index, char* own,
                     const kiln_linear_options* options);
  const void* detail;

  size_t workspace_bytes;
  char* scratch;
  atomic_size_t next;
  _Atomic kiln_status status;
};

static void take_pieces_with(pieces* all, size_t slot, const kiln_parallel* parallel) {
  char* own = all->scratch + slot * (all->own_bytes + all->workspace_bytes);
  const kiln_linear_options options = {.parallel = parallel,
                                       .workspace = own + all->own_bytes,
                                       .workspace_size = all->workspace_bytes};
  for (size_t i; (i = atomic_fetch_add(&all->next, 1)) < all->count;) {
    const kiln_status status = all->run(all, i, own, &options);
    if (status != KILN_OK) atomic_store(&all->status, status);
  }
}

static void take_pieces(void* all, size_t slot) { take_pieces_with(all, slot, NULL); }

// With enough pieces, each thread takes whole ones. Otherwise all threads share each.
static kiln_status run_pieces(pieces* all) {
  const ggml_kiln_call* call = all->call;
  const struct ggml_tensor* w = call->node->src[0];
  const size_t threads = call->parallel->threads;
  const bool are_many = threads > 1 && all->count >= 2 * threads;
  const kiln_linear_options options = {.parallel =
                                           are_many || threads == 1 ? NULL : call->parallel};
  GGML_KILN_TRY(kiln_f32_linear_packed_workspace_size(all->rows, (size_t)w->ne[1], (size_t)w->ne[0],
                                                      &options, &all->workspace_bytes));
  all->own_bytes = GGML_PAD(all->own_bytes, GGML_KILN_LINE);
  all->workspace_bytes = GGML_PAD(all->workspace_bytes, GGML_KILN_LINE);
  const size_t bytes = (are_many ? threads : 1) * (all->own_bytes + all->workspace_bytes);
  char* scratch = ggml_kiln_reserve(call->scratch, bytes + GGML_KILN_LINE);
  if (scratch == NULL) return KILN_ERROR_OUT_OF_MEMORY;
  all->scratch = scratch + (0 - (uintptr_t)scratch) % GGML_KILN_LINE;
  if (are_many) {
    call->parallel->parallel_for(call->parallel->context, take_pieces, all, threads);
  } else {
    take_pieces_with(all, 0, options.parallel);
  }
  return atomic_load(&all->status);
}

static kiln_status multiply_by(const ggml_kiln_call* call, size_t matrix, size_t m, const float* x,
                               size_t ldx, float* y, const kiln_linear_options* options) {
  const struct ggml_tensor* w = call->node->src[0];
  const size_t n = (size_t)w->ne[1], k = (size_t)w->ne[0];
  return kiln_f32_linear_packed(m, n, k, x, m > 1 ? ldx : k,
                                call->weights.data + matrix * call->weights.matrix_bytes, y, n,
                                options);
}

// Each matrix of weights serves a run of x's, as ggml broadcasts them.
static kiln_status multiply_piece(const pieces* all, size_t index, char* none,
                                  const kiln_linear_options* options) {
  const struct ggml_tensor *y = all->call->node, *w = y->src[0], *x = y->src[1];
  const int64_t i2 = (int64_t)index % x->ne[2], i3 = (int64_t)index / x->ne[2];
  const int64_t matrix = i3 / (x->ne[3] / w->ne[3]) * w->ne[2] + i2 / (x->ne[2] / w->ne[2]);
  (void)none;
  return multiply_by(all->call, (size_t)matrix, all->rows, ggml_kiln_row(x, 0, i2, i3),
                     *(const size_t*)all->detail, ggml_kiln_row(y, 0, i2, i3), options);
}

// Whether all of a tensor's rows are the same distance apart.
static bool has_even_rows(const struct ggml_tensor* x, size_t step) {
  return (x->ne[2] == 1 || x->nb[2] == (size_t)x->ne[1] * step) &&
         (x->ne[3] == 1 || x->nb[3] == (size_t)(x->ne[1] * x->ne[2]) * step);
}

static kiln_status multiply(const ggml_kiln_call* call) {
  const struct ggml_tensor *w = call->node->src[0], *x = call->node->src[1];
  const size_t step = x->ne[1] == 1 && x->ne[2] > 1 ? x->nb[2] : x->nb[1];
  const size_t ldx = step / sizeof(float), matrices = (size_t)(x->ne[2] * x->ne[3]);
  const bool is_one = w->ne[2] * w->ne[3] == 1 && has_even_rows(x, step) && ldx >= (size_t)x->ne[0];
  pieces all = {.call = call,
                .count = is_one ? 1 : matrices,
                .rows = (size_t)x->ne[1] * (is_one ? matrices : 1),
                .run = multiply_piece,
                .detail = &ldx};
  return run_pieces(&all);
}

// One choice of an expert, by one token.
typedef struct choice {
  int32_t token, rank;
} choice;

typedef struct expert_piece {
  size_t expert, count;
  const choice* choices;
} expert_piece;

static kiln_status run_expert(const pieces* all, size_t index, char* own,
                              const kiln_linear_options* options) {
  const struct ggml_tensor *y = all->call->node, *x = y->src[1];
  const expert_piece* piece = (const expert_piece*)all->detail + index;
  const choice* choices = piece->choices;
  const size_t n = (size_t)y->ne[0], k = (size_t)x->ne[0];
  if (piece->count == 1) {
    return multiply_by(all->call, piece->expert, 1,
                       ggml_kiln_row(x, choices->rank % x->ne[1], choices->token, 0), k,
                       ggml_kiln_row(y, choices->rank, choices->token, 0), options);
  }
  float *inputs = (float*)(void*)own, *outputs = inputs + piece->count * k;
  for (size_t i = 0; i < piece->count; i++) {
    memcpy(inputs + i * k, ggml_kiln_row(x, choices[i].rank % x->ne[1], choices[i].token, 0),
           k * sizeof(float));
  }
  GGML_KILN_TRY(multiply_by(all->call, piece->expert, piece->count, inputs, k, outputs, options));
  for (size_t i = 0; i < piece->count; i++) {
    memcpy(ggml_kiln_row(y, choices[i].rank, choices[i].token, 0), outputs + i * n,
           n * sizeof(float));
  }
  return KILN_OK;
}

static int32_t id_at(const struct ggml_tensor* ids, int64_t i0, int64_t i1) {
  return *(const int32_t*)(const void*)((const char*)ggml_kiln_row(ids, i1, 0, 0) +
                                        (size_t)i0 * ids->nb[0]);
}

// Sorts the choices by expert, and leaves in `ends` where each one's end. A token that chooses
// expert -1 gets zeros.
static kiln_status sort_choices(const struct ggml_tensor* y, size_t* ends, choice* choices) {
  const struct ggml_tensor* ids = y->src[2];
  const int64_t experts = y->src[0]->ne[2];
  memset(ends, 0, (size_t)(experts + 1) * sizeof(*ends));
  for (int32_t token = 0; token < ids->ne[1]; token++) {
    for (int32_t rank = 0; rank < ids->ne[0]; rank++) {
      const int32_t expert = id_at(ids, rank, token);
      if (expert < -1 || expert >= experts) return KILN_ERROR_INVALID_ARGUMENT;
      if (expert >= 0) ends[expert + 1]++;
    }
  }
  for (int64_t expert = 0; expert < experts; expert++) ends[expert + 1] += ends[expert];
  for (int32_t token = 0; token < ids->ne[1]; token++) {
    for (int32_t rank = 0; rank < ids->ne[0]; rank++) {
      const int32_t expert = id_at(ids, rank, token);
      if (expert >= 0) {
        choices[ends[expert]++] = (choice){token, rank};
      } else {
        memset(ggml_kiln_row(y, rank, token, 0), 0, (size_t)y->ne[0] * sizeof(float));
      }
    }
  }
  return KILN_OK;
}

static kiln_status mix_experts(const ggml_kiln_call* call) {
  const struct ggml_tensor *y = call->node, *w = y->src[0], *ids = y->src[2];
  const size_t experts = (size_t)w->ne[2], count = (size_t)(ids->ne[0] * ids->ne[1]);
  const size_t most_pieces = experts + count / EXPERT_ROWS;
  expert_piece* each =
      ggml_kiln_reserve(call->list, most_pieces * sizeof(expert_piece) +
                                        (experts + 1) * sizeof(size_t) + count * sizeof(choice));
  if (each == NULL) return KILN_ERROR_OUT_OF_MEMORY;
  size_t* ends = (size_t*)(void*)(each + most_pieces);
  choice* choices = (choice*)(void*)(ends + experts + 1);
  GGML_KILN_TRY(sort_choices(y, ends, choices));

  pieces all = {.call = call, .run = run_expert, .detail = each};
  for (size_t expert = 0, first = 0; expert < experts; expert++) {
    while (first < ends[expert]) {
      const size_t left = ends[expert] - first;
      const size_t rows = left <= EXPERT_ROWS              ? left
                          : left < 2 * (size_t)EXPERT_ROWS ? left / 2
                                                           : EXPERT_ROWS;
      each[all.count++] = (expert_piece){expert, rows, choices + first};
      all.rows = rows > all.rows ? rows : all.rows;
      first += rows;
    }
  }
  all.own_bytes = all.rows * (size_t)(w->ne[0] + w->ne[1]) * sizeof(float);
  return run_pieces(&all);
}

static kiln_status get_row(const pieces* all, size_t index, char* none,
                           const kiln_linear_options* options) {
  const struct ggml_tensor* y = all->call->node;
  (void)none, (void)options;
  return kiln_linear_packed_row(all->call->weights.data,
                                (size_t)id_at(y->src[1], (int64_t)index, 0), (size_t)y->ne[0],
                                ggml_kiln_row(y, (int64_t)index, 0, 0));
}

static kiln_status get_rows(const ggml_kiln_call* call) {
  pieces all = {.call = call, .count = (size_t)call->node->ne[1], .run = get_row};
  return run_pieces(&all);
}

// A later ggml may give an op more sources, which Kiln would then ignore.
ggml_kiln_op* ggml_kiln_op_on_weights(const struct ggml_tensor* node) {
  const enum ggml_op op = node->op;
  if (op != GGML_OP_MUL_MAT && op != GGML_OP_MUL_MAT_ID && op != GGML_OP_GET_ROWS) return NULL;
  const struct ggml_tensor *w = node->src[0], *x = node->src[1];
  if (node->src[op == GGML_OP_MUL_MAT_ID ? 3 : 2] != NULL || !ggml_kiln_has_float_rows(node) ||
      !has_even_rows(node, (size_t)node->ne[0] * sizeof(float)) ||
      node->nb[1] != (size_t)node->ne[0] * sizeof(float)) {
    return NULL;
  }
  if (op == GGML_OP_GET_ROWS) return w->ne[2] * w->ne[3] == 1 ? get_rows : NULL;
  if (!ggml_kiln_has_float_rows(x)) return NULL;
  return op == GGML_OP_MUL_MAT ? multiply : mix_experts;
}

// llama.cpp offers some vectors as products' weights, and then uses them in other ops. A tied
// embedding is packed so that its output layer can share it.
bool ggml_kiln_wants_weight_of(const struct ggml_tensor* node) {
  const struct ggml_tensor* w = node->src[0];
  const int64_t fewest_rows = node->op == GGML_OP_GET_ROWS ? SMALLEST_VOCABULARY : 2;
  return ggml_kiln_op_on_weights(node) != NULL && ggml_kiln_matrix_bytes(w) != 0 &&
         w->ne[1] >= fewest_rows && w->ne[0] > 1;
}
