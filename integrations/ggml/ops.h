// The nodes of a graph that Kiln runs.
#ifndef GGML_KILN_OPS_H_
#define GGML_KILN_OPS_H_

#include "growing.h"
#include "key_order.h"
#include "weights.h"

#define GGML_KILN_TRY(call)             \
  do {                                  \
    const kiln_status tried = (call);   \
    if (tried != KILN_OK) return tried; \
  } while (0)

typedef struct ggml_kiln_call {
  const struct ggml_tensor* node;
  const int32_t* parameters;  // The node's own `op_params` are in use.
  const kiln_parallel* parallel;
  ggml_kiln_packed weights;  // Of its first source.
  ggml_kiln_memory *scratch, *list;
  ggml_kiln_key_order* order;  // For attention with one mask for all heads, and else null.
} ggml_kiln_call;

typedef kiln_status ggml_kiln_op(const ggml_kiln_call* call);

// What would run the node if its first source were packed, or null.
ggml_kiln_op* ggml_kiln_op_on_weights(const struct ggml_tensor* node);

// Whether the first source of a node that a loader asks about should be packed.
bool ggml_kiln_wants_weight_of(const struct ggml_tensor* node);

bool ggml_kiln_takes_attention(const struct ggml_tensor* node);
ggml_kiln_op ggml_kiln_attend;

#endif  // GGML_KILN_OPS_H_
