// Attention over a cache of keys and values: softmax(scale * q k^T + mask) v, with strides in
// elements. A row of k or v has kv_heads x head_size floats, and a row of q or y heads x head_size.
// Head h uses KV head h / (heads / kv_heads).
//
// The result is within 5e-5 * max|v| of the true one on the cache's stored values, while
// scale * sum|q_i * k_i| is at most 100. A query that sees no key gives zeros. A NaN or infinity at
// a hidden position below `keys` may reach the result; later positions have no effect.
//
// Within a class, a query's bits do not depend on the other queries, the threads or the ISA.
// On failure, nothing is written.

// Query i sees the keys up to i + keys - queries.
#define KILN_ATTENTION_CAUSAL 0x10000u

// Null or zeroed options mean the defaults. One struct may go to all of these calls, and each
// checks what it can. Only kiln_f32_attention applies it. That fails if it lacks a scale, a window
// or the causal flag that kiln_kv_cache_init was given.
typedef struct kiln_attention_options {
  uint32_t flags;  // KILN_ATTENTION_CAUSAL and KILN_REPRODUCIBLE.
  float scale;     // Finite. 0 means 1 / sqrt(head_size).
  size_t window;   // If not 0, a query sees only the last so many of its keys. It must be causal.
  const float* mask;   // Null, or [queries, keys] to add for all heads. -inf hides a key.
  size_t mask_stride;  // 0 means `keys`.
  const kiln_parallel* parallel;  // Null means the calling thread alone.
  // Scratch memory, at any alignment. If it is null and the call needs some, it allocates once.
  void* workspace;
  size_t workspace_size;
  const kiln_kernel* kernel;  // A "linear-f32" or "linear-f16" entry, as the cache. Null: the best.
  size_t reserved[4];
} kiln_attention_options;

// The caller owns the cache's memory, aligned to 4 bytes, and may copy it. It is not a file format.
// `type` is KILN_STORAGE_F32 or _F16. A head has 1 to 256 elements.
KILN_API kiln_status kiln_kv_cache_size(kiln_storage type, size_t capacity, size_t kv_heads,
                                        size_t head_size, const kiln_attention_options* options,
                                        size_t* size);

// Every position starts as zeros.
KILN_API kiln_status kiln_kv_cache_init(kiln_storage type, size_t capacity, size_t kv_heads,
                                        size_t head_size, void* cache, size_t size,
                                        const kiln_attention_options* options);

// Stores `count` rows from `position` on, in any order and over anything. f16 rounds to nearest.
KILN_API kiln_status kiln_kv_cache_write(void* cache, size_t position, size_t count, const float* k,
                                         size_t ldk, const float* v, size_t ldv);

KILN_API kiln_status kiln_kv_cache_read(const void* cache, size_t position, size_t count, float* k,
                                        size_t ldk, float* v, size_t ldv);

// Over the cache's first `keys` positions.
KILN_API kiln_status kiln_f32_attention(size_t queries, size_t keys, size_t heads, const float* q,
                                        size_t ldq, const void* cache, float* y, size_t ldy,
                                        const kiln_attention_options* options);

// Bytes of workspace for any number of keys. The size never shrinks as the others or the thread
// count grow.
KILN_API kiln_status kiln_f32_attention_workspace_size(size_t queries, size_t heads,
                                                       size_t head_size,
                                                       const kiln_attention_options* options,
                                                       size_t* size);
