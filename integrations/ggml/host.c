// Finds a host that is already in memory, and checks that it is the one that was expected.

#include "host.h"

#include <dlfcn.h>
#include <string.h>

ggml_kiln_host_functions ggml_kiln_host;

bool ggml_kiln_find_host(void* library) {
  bool has_all = true;
#define GGML_KILN_FIND(name) \
  has_all &= (ggml_kiln_host.name = (__typeof__(name)*)dlsym(library, #name)) != NULL;
  GGML_KILN_HOST_FUNCTIONS(GGML_KILN_FIND)
  return has_all;
}

// The first wrong number ends the search, before one that might be past the host's last.
static bool numbers_ops_alike(void) {
#define IS_NAMED(op) (strcmp(HOST(ggml_op_name)(GGML_OP_##op), #op) == 0)
  return IS_NAMED(MUL_MAT) && IS_NAMED(MUL_MAT_ID) && IS_NAMED(RESHAPE) && IS_NAMED(TRANSPOSE) &&
         IS_NAMED(GET_ROWS) && IS_NAMED(SET_ROWS) && IS_NAMED(ROPE) && IS_NAMED(FLASH_ATTN_EXT) &&
         IS_NAMED(CUSTOM);
}

// Each getter must read its field where the headers put it, which is after a table of functions.
static bool lays_out_structs_alike(void) {
  static union {
    struct ggml_tensor tensor;
    struct ggml_cgraph graph;
    struct ggml_backend backend;
    struct ggml_backend_device device;
    struct ggml_backend_buffer_type type;
    struct ggml_backend_buffer buffer;
    void* room_for_longer_ones[256];
  } probe;
#define READS(getter, member, field, value)                        \
  (memset(&probe, 0, sizeof(probe)), probe.member.field = (value), \
   HOST(getter)(&probe.member) == probe.member.field)
  void* mark = &probe;
  return HOST(ggml_get_name)(&probe.tensor) == probe.tensor.name &&
         READS(ggml_graph_nodes, graph, nodes, mark) &&
         READS(ggml_graph_n_nodes, graph, n_nodes, 1) &&
         READS(ggml_backend_get_device, backend, device, mark) &&
         READS(ggml_backend_dev_backend_reg, device, reg, mark) &&
         READS(ggml_backend_buft_get_device, type, device, mark) &&
         READS(ggml_backend_buffer_get_usage, buffer, usage, GGML_BACKEND_BUFFER_USAGE_WEIGHTS);
}

bool ggml_kiln_host_matches_headers(void) {
  return numbers_ops_alike() && lays_out_structs_alike();
}
