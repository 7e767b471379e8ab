// Keys and values as packed float weights (see ../linear/kernel.h), so that the linear layers'
// kernels multiply by both. Kiln's cache is in this layout, and so is a chunk that has been packed.
//
// A strip of keys is 16 positions, with a row for each element. Values are cut into chunks. In a
// chunk, a strip is 16 elements, with a row for each position. All here counts elements.
#ifndef KILN_F32_ATTENTION_PANELS_H_
#define KILN_F32_ATTENTION_PANELS_H_

#include "problem.h"

KILN_INLINE size_t kiln_attention_whole_strips(size_t count) {
  return (count + KILN_ATTENTION_STRIP - 1) / KILN_ATTENTION_STRIP * KILN_ATTENTION_STRIP;
}

// A key's first element. The others follow, a strip's row apart.
KILN_INLINE size_t kiln_attention_key_at(size_t position, size_t size) {
  return (position - position % KILN_ATTENTION_STRIP) * size + position % KILN_ATTENTION_STRIP;
}

// A value's first 16 elements. The others follow, a strip apart.
KILN_INLINE size_t kiln_attention_value_at(size_t position, size_t size) {
  const size_t row = position % KILN_ATTENTION_CHUNK;
  return (position - row) * kiln_attention_whole_strips(size) + row * KILN_ATTENTION_STRIP;
}

// The length of a strip of values. The last chunk may be short.
KILN_INLINE size_t kiln_attention_value_strip(size_t position, size_t capacity) {
  const size_t left =
      kiln_attention_whole_strips(capacity) - (position - position % KILN_ATTENTION_CHUNK);
  return KILN_ATTENTION_STRIP * kiln_min(left, KILN_ATTENTION_CHUNK);
}

// The type in which a tensor's chunks are packed.
KILN_INLINE int kiln_attention_packed_type(const kiln_attention_problem* problem,
                                           const kiln_attention_tensor* tensor) {
  const int keeps_halves = tensor->type == KILN_ATTENTION_F16 && problem->table->keeps_halves;
  return keeps_halves ? KILN_ATTENTION_F16 : KILN_ATTENTION_F32;
}

#endif  // KILN_F32_ATTENTION_PANELS_H_
