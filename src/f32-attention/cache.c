// Kiln's own KV cache, and attention over it.
//
// After the header comes a byte for each position, which says whether it has been written. So
// setting a cache up touches few pages, and threads may write different positions at once. Then
// each KV head has its keys and its values, as in panels.h.

#include "../../gen/families.h"
#include "options.h"
#include "panels.h"

typedef struct kiln_kv_header {
  uint32_t tag;
  uint32_t given;  // KILN_GIVEN_*, when it was set up.
  size_t offset;   // From the header to the first head, which was aligned at first.
  size_t bytes;    // That the cache was asked to have.
  size_t element_bytes, capacity, heads, head_size;
} kiln_kv_header;

typedef struct kiln_kv_cache {
  kiln_kv_header shape;
  uint8_t* is_written;
  char *keys, *values;  // Of the first head.
  size_t head_bytes;
} kiln_kv_cache;

static kiln_status kiln_kv_describe(kiln_storage type, size_t capacity, size_t heads,
                                    size_t head_size, const kiln_attention_options* options,
                                    kiln_kv_header* shape, size_t* size) {
  KILN_TRY(kiln_attention_open_options(&options));
  if (type != KILN_STORAGE_F32 && type != KILN_STORAGE_F16) return KILN_ERROR_UNKNOWN_STORAGE;
  if (heads == 0 || head_size == 0 || head_size > KILN_ATTENTION_MOST_SIZE) {
    return KILN_ERROR_INVALID_ARGUMENT;
  }
  const size_t element_bytes = type == KILN_STORAGE_F32 ? sizeof(float) : sizeof(uint16_t);
  const kiln_kv_header described = {
      KILN_KV_TAG, kiln_attention_given(options), 0, 0, element_bytes, capacity, heads, head_size};
  if (capacity > KILN_MAX_BYTES / 2) return KILN_ERROR_SIZE_OVERFLOW;
  // A multiple of the alignment, so that caches may lie end to end.
  const size_t overhead =
      kiln_round_up(sizeof(described) + capacity, KILN_ALIGNMENT) + KILN_ALIGNMENT;
  const size_t positions = kiln_saturating_product(heads, kiln_attention_whole_strips(capacity));
  const size_t bytes = kiln_saturating_product(
      positions, (head_size + kiln_attention_whole_strips(head_size)) * element_bytes);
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
  char* is_written = (char*)cache + sizeof(shape);
  for (size_t i = 0; i < capacity; i++) is_written[i] = 0;
  shape.offset = sizeof(shape) + capacity + kiln_padding(is_written + capacity);
  KILN_MEMCPY(cache, &shape, sizeof(shape));
  return KILN_OK;
}

KILN_INLINE kiln_status kiln_kv_open(const void* memory, kiln_kv_cache* cache) {
  const kiln_kv_header* shape = &cache->shape;
  KILN_TRY(kiln_check_memory(memory));
  KILN_MEMCPY(&cache->shape, memory, sizeof(*shape));
  if (shape->tag != KILN_KV_TAG) return KILN_ERROR_WRONG_PACKING;
  char* start = (char*)(uintptr_t)memory;  // Only a write changes it.
  cache->is_written = (uint8_t*)start + sizeof(*shape);
  const size_t n = shape->head_size;
  const size_t column_bytes = kiln_attention_whole_strips(shape->capacity) * shape->element_bytes;
  cache->head_bytes = (n + kiln_attention_whole_strips(n)) * column_bytes;
  cache->keys = start + shape->offset;
  cache->values = cache->keys + n * column_bytes;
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

// f16 rounds a magnitude above this to infinity.
#define KILN_KV_F16_LIMIT 65519.998f

static int kiln_kv_fits_f16(const kiln_f32_attention_table* table, const float* x, size_t n) {
  const size_t whole = n - n % KILN_ATTENTION_STRIP;
  size_t i = whole != 0 && table->is_within(whole, x, KILN_KV_F16_LIMIT) ? whole : 0;
  for (; i < n; i++) {
    if ((x[i] > KILN_KV_F16_LIMIT || x[i] < -KILN_KV_F16_LIMIT) && x[i] - x[i] == 0) return 0;
  }
  return 1;
}

// Copies between dense rows and their places in the cache. It is inlined for each constant size.
KILN_INLINE void kiln_kv_move(const kiln_kv_cache* cache, size_t head, size_t position, char* key,
                              char* value, const size_t bytes, const int writes) {
  const size_t n = cache->shape.head_size, line = KILN_ATTENTION_STRIP * bytes;
  char* place = cache->keys + head * cache->head_bytes + kiln_attention_key_at(position, n) * bytes;
  size_t i = 0;
  for (; n - i >= 4; i += 4, key += 4 * bytes, place += 4 * line) {
    KILN_REPEAT_4(j, 0, {
      char *dense = key + j * bytes, *stored = place + j * line;
      KILN_MEMCPY(writes ? stored : dense, writes ? dense : stored, bytes);
    })
  }
  for (; i < n; i++, key += bytes, place += line) {
    KILN_MEMCPY(writes ? place : key, writes ? key : place, bytes);
  }
  place = cache->values + head * cache->head_bytes + kiln_attention_value_at(position, n) * bytes;
  const size_t strip_bytes = kiln_attention_value_strip(position, cache->shape.capacity) * bytes;
  for (i = 0; n - i >= KILN_ATTENTION_STRIP; i += KILN_ATTENTION_STRIP) {
    KILN_MEMCPY(writes ? place : value, writes ? value : place, line);
    value += line;
    place += strip_bytes;
  }
  if (i == n) return;
  for (size_t at = 0; writes && at < line; at++) place[at] = 0;
  KILN_MEMCPY(writes ? place : value, writes ? value : place, (n - i) * bytes);
}

kiln_status kiln_kv_cache_write(void* cache, size_t position, size_t count, const float* k,
                                size_t ldk, const float* v, size_t ldv) {
  kiln_kv_cache open;
  KILN_TRY(kiln_kv_open_rows(cache, 0, position, count, k, ldk, v, ldv, &open));
  const size_t n = open.shape.head_size, heads = open.shape.heads;
  const int is_f16 = open.shape.element_bytes != sizeof(float);
  const kiln_f32_attention_table* table =
      kiln_f32_attention_table_of(kiln_choose(&kiln_f32_attention_family, 0));
  for (size_t i = 0; is_f16 && i < count; i++) {
    if (!kiln_kv_fits_f16(table, k + i * ldk, heads * n) ||
        !kiln_kv_fits_f16(table, v + i * ldv, heads * n)) {
      return KILN_ERROR_VALUE_OVERFLOW;
    }
  }
  kiln_f32_to_f16_ukernel_fn narrow = kiln_f32_to_f16_chosen(KILN_REPRODUCIBLE);
  uint16_t key[KILN_ATTENTION_MOST_SIZE], value[KILN_ATTENTION_MOST_SIZE];
  for (size_t head = 0; head < heads && count != 0; head++) {
    for (size_t i = 0; i < count; i++) {
      const float *k_row = k + i * ldk + head * n, *v_row = v + i * ldv + head * n;
      if (is_f16) {
        narrow(n, k_row, key);
        narrow(n, v_row, value);
        kiln_kv_move(&open, head, position + i, (char*)key, (char*)value, sizeof(uint16_t), 1);
      } else {
        kiln_kv_move(&open, head, position + i, (char*)(uintptr_t)k_row, (char*)(uintptr_t)v_row,
                     sizeof(float), 1);
      }
    }
  }
  for (size_t i = 0; i < count; i++) open.is_written[position + i] = 1;
  return KILN_OK;
}

kiln_status kiln_kv_cache_read(const void* cache, size_t position, size_t count, float* k,
                               size_t ldk, float* v, size_t ldv) {
  kiln_kv_cache open;
  KILN_TRY(kiln_kv_open_rows(cache, 1, position, count, k, ldk, v, ldv, &open));
  kiln_f16_to_f32_ukernel_fn widen = kiln_f16_to_f32_chosen(KILN_REPRODUCIBLE);
  const size_t n = open.shape.head_size;
  uint16_t key[KILN_ATTENTION_MOST_SIZE], value[KILN_ATTENTION_MOST_SIZE];
  for (size_t head = 0; head < open.shape.heads && count != 0; head++) {
    for (size_t i = 0; i < count; i++) {
      float *k_row = k + i * ldk + head * n, *v_row = v + i * ldv + head * n;
      if (open.is_written[position + i] == 0) {
        for (size_t j = 0; j < n; j++) k_row[j] = v_row[j] = 0;
      } else if (open.shape.element_bytes == sizeof(float)) {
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

KILN_INLINE kiln_attention_tensor kiln_kv_tensor(const void* data, size_t head_bytes,
                                                 size_t row_bytes, size_t size, int type) {
  const kiln_attention_tensor tensor = {(const char*)data, head_bytes, row_bytes, size, type, NULL};
  return tensor;
}

kiln_status kiln_f32_attention(size_t queries, size_t keys, size_t heads, const float* q,
                               size_t ldq, const void* cache, float* y, size_t ldy,
                               const kiln_attention_options* options) {
  kiln_kv_cache open;
  KILN_TRY(kiln_attention_open_options(&options));
  KILN_TRY(kiln_kv_open(cache, &open));
  const kiln_kv_header* shape = &open.shape;
  if (keys > shape->capacity) return KILN_ERROR_BEYOND_CAPACITY;
  const size_t n = shape->head_size;
  const size_t mask_stride = options->mask_stride != 0 ? options->mask_stride : keys;
  const int type = shape->element_bytes == sizeof(float) ? KILN_ATTENTION_F32 : KILN_ATTENTION_F16;
  kiln_attention_problem problem;
  problem.queries = queries;
  problem.keys = keys;
  problem.heads = heads;
  problem.kv_heads = shape->heads;
  problem.q = kiln_kv_tensor(q, n * sizeof(float), ldq * sizeof(float), n, KILN_ATTENTION_F32);
  problem.k = kiln_kv_tensor(open.keys, open.head_bytes, 0, n, type);
  problem.v = kiln_kv_tensor(open.values, open.head_bytes, 0, n, type);
  problem.mask =
      kiln_kv_tensor(options->mask, 0, mask_stride * sizeof(float), keys, KILN_ATTENTION_F32);
  problem.is_written = open.is_written;
  problem.capacity = shape->capacity;
  problem.y = y;
  problem.ldy = ldy;
  problem.options = options;
  KILN_TRY(kiln_attention_prepare(&problem));

  const size_t width = kiln_saturating_product(heads, n);
  if (width == SIZE_MAX) return KILN_ERROR_SIZE_OVERFLOW;
  kiln_region in, out, mask;
  KILN_TRY(kiln_open_matrix(queries, width, 0, q, ldq, sizeof(float), &in));
  KILN_TRY(kiln_open_matrix(queries, width, 0, y, ldy, sizeof(float), &out));
  const size_t mask_rows = options->mask != NULL ? queries : 0;
  KILN_TRY(kiln_open_matrix(mask_rows, keys, 0, options->mask, mask_stride, sizeof(float), &mask));
  // One query sees all keys, causal or not.
  KILN_TRY(kiln_check_given(shape->given, kiln_attention_given(options) |
                                              kiln_given_if(queries <= 1, KILN_GIVEN_CAUSAL)));
  if (queries == 0 || heads == 0) return KILN_OK;
  if (options->slopes != NULL && options->mask == NULL && keys != 0) {
    return KILN_ERROR_INVALID_ARGUMENT;
  }
  const kiln_region buffers[7] = {kiln_bytes_region(options->workspace, options->workspace_size),
                                  out,
                                  in,
                                  kiln_bytes_region(cache, shape->bytes),
                                  mask,
                                  kiln_bytes_region(options->sinks, heads * sizeof(float)),
                                  kiln_bytes_region(options->slopes, heads * sizeof(float))};
  KILN_TRY(KILN_CHECK_OVERLAP(buffers, 2));
  return kiln_attention_run(&problem);
}
