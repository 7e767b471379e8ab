#include "cache.h"

#include "../../gen/families.h"
#include "options.h"

static kiln_status kiln_kv_describe(kiln_storage type, size_t capacity, size_t heads,
                                    size_t head_size, const kiln_attention_options* options,
                                    kiln_kv_header* shape, size_t* size) {
  KILN_TRY(kiln_attention_check_options(options));
  if (type != KILN_STORAGE_F32 && type != KILN_STORAGE_F16) return KILN_ERROR_UNKNOWN_STORAGE;
  if (heads == 0 || head_size == 0 || head_size > KILN_KV_MOST_HEAD_SIZE) {
    return KILN_ERROR_INVALID_ARGUMENT;
  }
  const size_t element_bytes = type == KILN_STORAGE_F32 ? sizeof(float) : sizeof(uint16_t);
  const kiln_kv_header described = {
      KILN_KV_TAG, kiln_attention_given(options), 0, 0, element_bytes, capacity, heads, head_size};
  const size_t overhead = sizeof(described) + KILN_ALIGNMENT;
  if (capacity > KILN_MAX_BYTES) return KILN_ERROR_SIZE_OVERFLOW;
  const size_t positions = kiln_saturating_product(heads, kiln_kv_whole_strips(capacity));
  const size_t bytes = kiln_saturating_product(positions, kiln_kv_position_bytes(&described));
  if (bytes > KILN_MAX_BYTES - overhead) return KILN_ERROR_SIZE_OVERFLOW;
  *shape = described;
  *size = shape->bytes = overhead + bytes;
  return KILN_OK;
}

kiln_status kiln_kv_cache_size(kiln_storage type, size_t capacity, size_t kv_heads,
                               size_t head_size, const kiln_attention_options* options,
                               size_t* size) {
  kiln_kv_header shape;
  if (size == NULL) return KILN_ERROR_NULL_POINTER;
  return kiln_kv_describe(type, capacity, kv_heads, head_size, options, &shape, size);
}

kiln_status kiln_kv_cache_init(kiln_storage type, size_t capacity, size_t kv_heads,
                               size_t head_size, void* cache, size_t size,
                               const kiln_attention_options* options) {
  kiln_kv_header shape;
  size_t needed;
  KILN_TRY(kiln_kv_describe(type, capacity, kv_heads, head_size, options, &shape, &needed));
  KILN_TRY(kiln_check_memory(cache));
  if (size < needed) return KILN_ERROR_BUFFER_TOO_SMALL;
  char* bytes = (char*)cache;
  for (size_t i = 0; i < needed; i++) bytes[i] = 0;
  shape.offset = sizeof(shape) + kiln_padding(bytes + sizeof(shape));
  KILN_MEMCPY(cache, &shape, sizeof(shape));
  return KILN_OK;
}

kiln_status kiln_kv_open(const void* memory, kiln_kv_cache* cache) {
  KILN_TRY(kiln_check_memory(memory));
  KILN_MEMCPY(&cache->shape, memory, sizeof(cache->shape));
  if (cache->shape.tag != KILN_KV_TAG) return KILN_ERROR_WRONG_PACKING;
  cache->heads = (char*)(uintptr_t)memory + cache->shape.offset;  // Only a write changes them.
  return KILN_OK;
}

KILN_INLINE kiln_status kiln_kv_open_rows(const void* memory, int writes_rows, size_t position,
                                          size_t count, const float* k, size_t ldk, const float* v,
                                          size_t ldv, kiln_kv_cache* cache) {
  KILN_TRY(kiln_kv_open(memory, cache));
  const size_t capacity = cache->shape.capacity,
               width = cache->shape.heads * cache->shape.head_size;
  if (position > capacity || count > capacity - position) return KILN_ERROR_BEYOND_CAPACITY;
  kiln_region keys, values;
  KILN_TRY(kiln_open_matrix(count, width, 0, k, ldk, sizeof(float), &keys));
  KILN_TRY(kiln_open_matrix(count, width, 0, v, ldv, sizeof(float), &values));
  if (count == 0) return KILN_OK;
  const kiln_region buffers[3] = {kiln_bytes_region(memory, cache->shape.bytes), keys, values};
  // Rows that are only read may be the same for keys and values.
  return KILN_CHECK_OVERLAP(buffers, writes_rows ? 2 : 1);
}

// Copies between dense rows and their places in the cache. It is inlined for each constant size.
KILN_INLINE void kiln_kv_move(const kiln_kv_cache* cache, size_t head, size_t position, char* key,
                              char* value, const size_t bytes, const int writes) {
  const size_t n = cache->shape.head_size, line = KILN_LINEAR_STRIP * bytes;
  char* place = kiln_kv_key(cache, head, position);
  for (size_t i = 0; i < n; i++) {
    char *dense = key + i * bytes, *stored = place + i * line;
    KILN_MEMCPY(writes ? stored : dense, writes ? dense : stored, bytes);
  }
  place = kiln_kv_value(cache, head, position);
  const size_t strip_bytes = kiln_kv_value_strip_bytes(cache, position);
  for (size_t i = 0; i < n; i += KILN_LINEAR_STRIP) {
    char *dense = value + i * bytes, *stored = place + i / KILN_LINEAR_STRIP * strip_bytes;
    if (n - i >= KILN_LINEAR_STRIP) {
      KILN_MEMCPY(writes ? stored : dense, writes ? dense : stored, line);
    } else {
      KILN_MEMCPY(writes ? stored : dense, writes ? dense : stored, (n - i) * bytes);
    }
  }
}

kiln_status kiln_kv_cache_write(void* cache, size_t position, size_t count, const float* k,
                                size_t ldk, const float* v, size_t ldv) {
  kiln_kv_cache open;
  KILN_TRY(kiln_kv_open_rows(cache, 0, position, count, k, ldk, v, ldv, &open));
  kiln_f32_to_f16_ukernel_fn narrow = kiln_f32_to_f16_chosen(KILN_REPRODUCIBLE);
  const size_t n = open.shape.head_size;
  uint16_t key[KILN_KV_MOST_HEAD_SIZE], value[KILN_KV_MOST_HEAD_SIZE];
  for (size_t head = 0; head < open.shape.heads && count != 0; head++) {
    for (size_t i = 0; i < count; i++) {
      const float *k_row = k + i * ldk + head * n, *v_row = v + i * ldv + head * n;
      if (open.shape.element_bytes == sizeof(float)) {
        kiln_kv_move(&open, head, position + i, (char*)(uintptr_t)k_row, (char*)(uintptr_t)v_row,
                     sizeof(float), 1);
      } else {
        narrow(n, k_row, key);
        narrow(n, v_row, value);
        kiln_kv_move(&open, head, position + i, (char*)key, (char*)value, sizeof(uint16_t), 1);
      }
    }
  }
  return KILN_OK;
}

kiln_status kiln_kv_cache_read(const void* cache, size_t position, size_t count, float* k,
                               size_t ldk, float* v, size_t ldv) {
  kiln_kv_cache open;
  KILN_TRY(kiln_kv_open_rows(cache, 1, position, count, k, ldk, v, ldv, &open));
  kiln_f16_to_f32_ukernel_fn widen = kiln_f16_to_f32_chosen(KILN_REPRODUCIBLE);
  const size_t n = open.shape.head_size;
  uint16_t key[KILN_KV_MOST_HEAD_SIZE], value[KILN_KV_MOST_HEAD_SIZE];
  for (size_t head = 0; head < open.shape.heads && count != 0; head++) {
    for (size_t i = 0; i < count; i++) {
      float *k_row = k + i * ldk + head * n, *v_row = v + i * ldv + head * n;
      if (open.shape.element_bytes == sizeof(float)) {
        kiln_kv_move(&open, head, position + i, (char*)k_row, (char*)v_row, sizeof(float), 0);
      } else {
        kiln_kv_move(&open, head, position + i, (char*)key, (char*)value, sizeof(uint16_t), 0);
        widen(n, key, k_row);
        widen(n, value, v_row);
      }
    }
  }
  return KILN_OK;
}
