// The host: the program whose ggml this plug-in joins.
#ifndef GGML_KILN_HOST_H_
#define GGML_KILN_HOST_H_

#include <stdbool.h>

#include "ggml-backend-impl.h"
#include "ggml-impl.h"

// The plug-in calls these through a table. If a shared library were linked to one ggml, it could
// load that beside the host's own.
#define GGML_KILN_HOST_FUNCTIONS(each)                                                   \
  each(ggml_log_internal) each(ggml_version) each(ggml_commit) each(ggml_op_name)        \
      each(ggml_get_name) each(ggml_nbytes) each(ggml_row_size) each(ggml_blck_size)     \
          each(ggml_quantize_chunk) each(ggml_graph_nodes) each(ggml_graph_n_nodes)      \
              each(ggml_backend_get_device) each(ggml_backend_dev_backend_reg)           \
                  each(ggml_backend_buft_get_device) each(ggml_backend_buffer_get_usage) \
                      each(ggml_backend_buffer_init) each(ggml_backend_dev_by_type)

typedef struct ggml_kiln_host_functions {
#define GGML_KILN_FIELD(name) __typeof__(name)*(name);
  GGML_KILN_HOST_FUNCTIONS(GGML_KILN_FIELD)
#undef GGML_KILN_FIELD
} ggml_kiln_host_functions;

extern ggml_kiln_host_functions ggml_kiln_host;

#define HOST(name) (*ggml_kiln_host.name)
#define HOST_LOG(level, ...) HOST(ggml_log_internal)(GGML_LOG_LEVEL_##level, "kiln: " __VA_ARGS__)

// Fills the table from a handle of dlopen. Returns whether the library has every function.
bool ggml_kiln_find_host(void* library);

// Whether the host's structs and numbers are those of the headers that this was compiled with. It
// is safe to ask any host.
bool ggml_kiln_host_matches_headers(void);

#endif  // GGML_KILN_HOST_H_
