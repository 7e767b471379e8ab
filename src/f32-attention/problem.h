// One call of attention, in either form, after its checks.
#ifndef KILN_F32_ATTENTION_PROBLEM_H_
#define KILN_F32_ATTENTION_PROBLEM_H_

#include "kernel.h"

// As kiln_heads. A stride of 0 repeats one head or row.
typedef struct kiln_attention_tensor {
  const char* data;
  size_t head_bytes, row_bytes, size;
  int type;  // A KILN_ATTENTION_ constant.
  const int32_t* row_indices;
} kiln_attention_tensor;

typedef struct kiln_attention_problem {
  size_t queries, keys, heads, kv_heads;
  kiln_attention_tensor q, k, v, mask;  // The mask's data may be null.
  // For Kiln's own cache, and else null: a byte for each key, which is 0 if the key and its value
  // stand for zeros. k and v are then packed, as in panels.h, with room for `capacity` keys.
  const uint8_t* is_written;
  size_t capacity;
  float* y;
  size_t ldy;
  const kiln_attention_options* options;

  // kiln_attention_prepare sets the rest.
  size_t group;                 // The heads of one KV head.
  size_t key_size, value_size;  // In whole strips.
  float scale;
  uint32_t class_flags;  // They choose kernels of the call's class.
  const kiln_f32_attention_table* table;
  kiln_linear_ukernel* multiply[2];  // By the type of packed weights, f32 or f16.
} kiln_attention_problem;

// Makes the checks that both forms share, and chooses the kernels.
KILN_INTERNAL kiln_status kiln_attention_prepare(kiln_attention_problem* problem);

// There is a query and a head. It fails only for lack of memory, and then before any work.
KILN_INTERNAL kiln_status kiln_attention_run(const kiln_attention_problem* problem);

#endif  // KILN_F32_ATTENTION_PROBLEM_H_
