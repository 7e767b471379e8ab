// The layout of a KV cache. Its keys and values are strips of float weights, as in
// ../linear/kernel.h, so that the linear layers' kernels multiply by both.
//
// Each KV head has its keys, then its values. A strip of keys is 16 positions, with a row for each
// element. Values are cut into pages of positions. In a page, a strip is 16 elements, with a row
// for each position.
#ifndef KILN_F32_ATTENTION_CACHE_H_
#define KILN_F32_ATTENTION_CACHE_H_

#include "../linear/kernel.h"
#include "../runtime/packed.h"

// A query takes one page at a time, so this decides its bits.
#define KILN_KV_PAGE 256
#define KILN_KV_MOST_HEAD_SIZE 256

typedef struct kiln_kv_header {
  uint32_t tag;
  uint32_t given;  // KILN_GIVEN_*, when it was set up.
  size_t offset;   // From the header to the first head, which was aligned at first.
  size_t bytes;    // That the cache was asked to have.
  size_t element_bytes, capacity, heads, head_size;
} kiln_kv_header;

typedef struct kiln_kv_cache {
  kiln_kv_header shape;
  char* heads;
} kiln_kv_cache;

KILN_INTERNAL kiln_status kiln_kv_open(const void* memory, kiln_kv_cache* cache);

KILN_INLINE size_t kiln_kv_whole_strips(size_t count) {
  return kiln_round_up(count, KILN_LINEAR_STRIP);
}

// A position's bytes in one head.
KILN_INLINE size_t kiln_kv_position_bytes(const kiln_kv_header* shape) {
  return (shape->head_size + kiln_kv_whole_strips(shape->head_size)) * shape->element_bytes;
}

KILN_INLINE size_t kiln_kv_key_strip_bytes(const kiln_kv_cache* cache) {
  return KILN_LINEAR_STRIP * cache->shape.head_size * cache->shape.element_bytes;
}

// The last page may be short.
KILN_INLINE size_t kiln_kv_value_strip_bytes(const kiln_kv_cache* cache, size_t position) {
  const size_t left =
      kiln_kv_whole_strips(cache->shape.capacity) - (position - position % KILN_KV_PAGE);
  return KILN_LINEAR_STRIP * kiln_min(left, KILN_KV_PAGE) * cache->shape.element_bytes;
}

// A key's first element. The others follow, a strip's row apart.
KILN_INLINE char* kiln_kv_key(const kiln_kv_cache* cache, size_t head, size_t position) {
  const kiln_kv_header* shape = &cache->shape;
  return cache->heads +
         head * kiln_kv_whole_strips(shape->capacity) * kiln_kv_position_bytes(shape) +
         position / KILN_LINEAR_STRIP * kiln_kv_key_strip_bytes(cache) +
         position % KILN_LINEAR_STRIP * shape->element_bytes;
}

// A value's first 16 elements. The others follow, a strip apart.
KILN_INLINE char* kiln_kv_value(const kiln_kv_cache* cache, size_t head, size_t position) {
  const kiln_kv_header* shape = &cache->shape;
  const size_t row = position % KILN_KV_PAGE;
  const size_t elements =
      (position - row) * kiln_kv_whole_strips(shape->head_size) + row * KILN_LINEAR_STRIP;
  return kiln_kv_key(cache, head, kiln_kv_whole_strips(shape->capacity)) +
         elements * shape->element_bytes;
}

#endif  // KILN_F32_ATTENTION_CACHE_H_
