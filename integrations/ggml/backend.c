#include "backend.h"

#include <string.h>

#include "ops.h"
#include "threads.h"

// A model has one mask, or two with a sliding window. Further ones take the oldest's place.
enum { ORDERS = 4 };

typedef struct backend backend;

// A node that is changed for one run.
typedef struct job {
  backend* owner;
  struct ggml_tensor* node;
  ggml_kiln_op* run;
  ggml_kiln_key_order* order;
  const ggml_kiln_positions* positions;
  bool is_first_with_order;
  atomic_bool is_done;
  // What it was.
  enum ggml_op op;
  int32_t parameters[GGML_MAX_OP_PARAMS / sizeof(int32_t)];
  struct ggml_tensor* sources[GGML_MAX_SRC];
} job;

struct backend {
  struct ggml_backend face;  // A copy of the CPU's, so that its setters work on this.
  ggml_backend_t cpu;
  bool is_under_test, is_paused;
  size_t nodes_run[GGML_OP_COUNT];
  enum ggml_status status;
  ggml_kiln_memory jobs, scratch, list, packed;
  ggml_kiln_key_order orders[ORDERS];
  ggml_kiln_positions* positions;
  char apart[GGML_KILN_LINE];  // Waiting threads keep reading what follows.
  ggml_kiln_threads threads;
};

static kiln_status pack_for_one_call(backend* self, ggml_kiln_call* call) {
  const struct ggml_tensor* w = call->node->src[0];
  call->weights.matrix_bytes = ggml_kiln_matrix_bytes(w);
  call->weights.data =
      ggml_kiln_reserve(&self->packed, call->weights.matrix_bytes * (size_t)(w->ne[2] * w->ne[3]));
  if (call->weights.data == NULL) return KILN_ERROR_OUT_OF_MEMORY;
  return ggml_kiln_pack(w, w->data, call->weights);
}

static kiln_status run_job(const job* own, int threads) {
  backend* self = own->owner;
  const kiln_parallel parallel = ggml_kiln_lend(&self->threads, threads);
  ggml_kiln_call call = {
      own->node,      own->parameters, &parallel, ggml_kiln_packed_of(own->node->src[0]),
      &self->scratch, &self->list,     own->order};
  if (own->is_first_with_order) {
    own->order->mask = own->node->src[3];
    own->order->rows = own->node->src[5];
    own->order->positions = own->positions;
    own->order->is_known = false;
  }
  if (own->op != GGML_OP_FLASH_ATTN_EXT && call.weights.data == NULL) {
    GGML_KILN_TRY(pack_for_one_call(self, &call));
  }
  self->nodes_run[own->op]++;
  return own->run(&call);
}

static void enter_node(struct ggml_tensor* node, int thread, int threads, void* argument) {
  job* own = argument;
  if (thread != 0) {
    ggml_kiln_help(&own->owner->threads, &own->is_done);
    return;
  }
  const kiln_status status = run_job(own, threads);
  atomic_store_explicit(&own->is_done, true, memory_order_release);
  if (status == KILN_OK) return;
  HOST_LOG(ERROR, "%s failed at %s: %s\n", HOST(ggml_op_name)(own->op), node->name,
           kiln_status_string(status));
  own->owner->status =
      status == KILN_ERROR_OUT_OF_MEMORY ? GGML_STATUS_ALLOC_FAILED : GGML_STATUS_FAILED;
}

static ggml_kiln_op* op_for(const backend* self, const struct ggml_tensor* node) {
  if (!self->is_paused && ggml_kiln_takes_attention(node)) return ggml_kiln_attend;
  ggml_kiln_op* op = ggml_kiln_op_on_weights(node);
  if (op == NULL || ggml_kiln_packed_of(node->src[0]).data != NULL) return op;
  const bool packs = self->is_under_test && !self->is_paused && node->op != GGML_OP_GET_ROWS;
  return packs && ggml_kiln_has_rows(node->src[0]) && ggml_kiln_matrix_bytes(node->src[0]) != 0
             ? op
             : NULL;
}

// The attention nodes that last had each order, in a graph that is being prepared.
typedef struct order_users {
  const struct ggml_tensor* nodes[ORDERS];
  size_t count;
} order_users;

static bool have_same_keys(const struct ggml_tensor* a, const struct ggml_tensor* b) {
  return a->src[3] == b->src[3] && a->src[5] == b->src[5] && a->ne[2] == b->ne[2] &&
         a->ne[3] == b->ne[3] && a->src[1]->ne[1] == b->src[1]->ne[1];
}

static void choose_order(job* own, const struct ggml_cgraph* graph, int index, order_users* users) {
  const struct ggml_tensor* mask = own->node->src[3];
  if (mask == NULL || mask->ne[2] != 1) return;
  for (size_t i = 0; i < ORDERS && i < users->count; i++) {
    if (have_same_keys(users->nodes[i], own->node)) own->order = &own->owner->orders[i];
  }
  if (own->order != NULL) return;
  const size_t oldest = users->count++ % ORDERS;
  users->nodes[oldest] = own->node;
  own->order = &own->owner->orders[oldest];
  own->is_first_with_order = true;
  own->positions = ggml_kiln_note_positions(&own->owner->positions, graph, index);
}

// Whether one of a node's sources is packed, though the node needs it plain.
static bool needs_decoding(const struct ggml_tensor* node, size_t source, ggml_kiln_op* run) {
  if (!ggml_kiln_is_packed(node->src[source])) return false;
  const bool is_view = node->op == GGML_OP_RESHAPE || node->op == GGML_OP_VIEW ||
                       node->op == GGML_OP_PERMUTE || node->op == GGML_OP_TRANSPOSE;
  const bool is_read_packed = source == 0 && run != NULL && run != ggml_kiln_attend &&
                              ggml_kiln_packed_of(node->src[0]).data != NULL;
  return !is_view && !is_read_packed;
}

static bool decode_sources(job* own) {
  for (size_t i = 0; i < GGML_MAX_SRC; i++) {
    if (!needs_decoding(own->node, i, own->run)) continue;
    struct ggml_tensor* plain = malloc(sizeof(*plain));
    if (plain == NULL) return false;
    own->node->src[i] = plain;
    if (!ggml_kiln_decode(own->sources[i], plain)) return false;
  }
  return true;
}

// Returns how many nodes it changed.
static size_t change_nodes(backend* self, const struct ggml_cgraph* graph, job* jobs) {
  order_users users = {.count = 0};
  size_t count = 0;
  for (int i = 0; i < graph->n_nodes && self->status == GGML_STATUS_SUCCESS; i++) {
    struct ggml_tensor* node = graph->nodes[i];
    ggml_kiln_op* run = op_for(self, node);
    bool changes = run != NULL;
    for (size_t j = 0; j < GGML_MAX_SRC && !changes; j++) changes = needs_decoding(node, j, run);
    if (!changes) continue;
    job* own = &jobs[count++];
    *own = (job){.owner = self, .node = node, .run = run, .op = node->op};
    memcpy(own->parameters, node->op_params, sizeof(own->parameters));
    memcpy(own->sources, node->src, sizeof(own->sources));
    if (!decode_sources(own)) self->status = GGML_STATUS_ALLOC_FAILED;
    if (run == NULL || self->status != GGML_STATUS_SUCCESS) continue;
    if (run == ggml_kiln_attend) choose_order(own, graph, i, &users);
    const struct ggml_custom_op_params custom = {enter_node, GGML_N_TASKS_MAX, own};
    node->op = GGML_OP_CUSTOM;
    memcpy(node->op_params, &custom, sizeof(custom));
  }
  return count;
}

static void restore_node(const job* own) {
  own->node->op = own->op;
  memcpy(own->node->op_params, own->parameters, sizeof(own->parameters));
  for (size_t i = 0; i < GGML_MAX_SRC; i++) {
    if (own->node->src[i] != own->sources[i]) free(own->node->src[i]);
    own->node->src[i] = own->sources[i];
  }
}

static enum ggml_status compute(ggml_backend_t face, struct ggml_cgraph* graph) {
  backend* self = (backend*)face;
  job* jobs = ggml_kiln_reserve(&self->jobs, (size_t)graph->n_nodes * sizeof(job));
  if (jobs == NULL) return GGML_STATUS_ALLOC_FAILED;
  self->status = GGML_STATUS_SUCCESS;
  const size_t count = change_nodes(self, graph, jobs);
  enum ggml_status status = self->status;
  if (status == GGML_STATUS_SUCCESS) status = self->cpu->iface.graph_compute(self->cpu, graph);
  for (size_t i = 0; i < count; i++) restore_node(&jobs[i]);
  return status != GGML_STATUS_SUCCESS ? status : self->status;
}

// A plan of the CPU's own would run the graph without Kiln, on packed weights.
static ggml_backend_graph_plan_t create_plan(ggml_backend_t face, const struct ggml_cgraph* graph) {
  struct ggml_cgraph* copy = malloc(sizeof(*copy));
  (void)face;
  return copy != NULL ? memcpy(copy, graph, sizeof(*copy)) : NULL;
}

static enum ggml_status compute_plan(ggml_backend_t face, ggml_backend_graph_plan_t plan) {
  return compute(face, plan);
}

static void free_plan(ggml_backend_t face, ggml_backend_graph_plan_t plan) {
  (void)face;
  free(plan);
}

static void free_backend(ggml_backend_t face) {
  backend* self = (backend*)face;
  for (int op = 0; self->is_under_test && op < GGML_OP_COUNT; op++) {
    if (self->nodes_run[op] == 0) continue;
    HOST_LOG(INFO, "ran %zu %s nodes\n", self->nodes_run[op], HOST(ggml_op_name)((enum ggml_op)op));
  }
  for (size_t i = 0; i < ORDERS; i++) {
    free(self->orders[i].each_group.data);
    free(self->orders[i].each_index.data);
    free(self->orders[i].each_entry.data);
  }
  while (self->positions != NULL) {
    ggml_kiln_positions* next = self->positions->next;
    free(self->positions);
    self->positions = next;
  }
  free(self->jobs.data);
  free(self->scratch.data);
  free(self->list.data);
  free(self->packed.data);
  self->cpu->iface.free(self->cpu);
  free(self);
}

ggml_backend_t ggml_kiln_wrap_backend(ggml_backend_t cpu, bool is_under_test) {
  if (cpu == NULL) return NULL;
  backend* self = calloc(1, sizeof(*self));
  if (self == NULL) {
    cpu->iface.free(cpu);
    return NULL;
  }
  self->face = *cpu;
  self->face.iface.free = free_backend;
  self->face.iface.graph_compute = compute;
  self->face.iface.graph_plan_create = create_plan;
  self->face.iface.graph_plan_compute = compute_plan;
  self->face.iface.graph_plan_free = free_plan;
  self->cpu = cpu;
  self->is_under_test = is_under_test;
  return &self->face;
}

void ggml_kiln_pause_backend(ggml_backend_t face, bool is_paused) {
  if (face->iface.graph_compute == compute) ((backend*)face)->is_paused = is_paused;
}
