// Attention: y = softmax(scores) v, on keys and values where you keep them, or in Kiln's own cache.
// With s = scale * q.k, a score is softcap * tanh(s / softcap), or s if softcap is 0, plus
// slopes[h] * mask. Head h uses KV head h / (heads / kv_heads). A row of y has its heads side by
// side, and strides such as ldy are in elements. A head has 1 to 1,024 of them.
//
// The result is within 5e-5 * max|v| of the true one on the stored values, for any number of keys,
// while scale * sum|q_i * k_i| is at most 100. A query that sees no key gives zeros. What a query
// cannot see never reaches it, not even a NaN.
//
// Within a class, a query's bits do not depend on the other queries, the threads, the strides, the
// ISA, or hidden keys after the last that it sees. On failure, nothing is written.

// Query i sees the keys up to i + keys - queries.
#define KILN_ATTENTION_CAUSAL 0x10000u

// Null or zeroed options mean the defaults. One struct may go to all of these calls, and each
// checks what it can. Only attention applies it. kiln_f32_attention fails if it lacks the causal
// flag, a scale, a window, a soft cap, sinks or slopes that kiln_kv_cache_init was given.
typedef struct kiln_attention_options {
  uint32_t flags;  // KILN_ATTENTION_CAUSAL and KILN_REPRODUCIBLE.
  float scale;     // Finite. 0 means 1 / sqrt(the size of a key).
  size_t window;   // If not 0, a query sees only the last so many of its keys. It must be causal.
  // For kiln_f32_attention: null, or [queries, keys] to add for all heads. -inf hides a key.
  const float* mask;
  size_t mask_stride;             // 0 means `keys`.
  const kiln_parallel* parallel;  // Null means the calling thread alone.
  // Scratch memory, at any alignment. If it is null and the call needs some, it allocates once.
  void* workspace;
  size_t workspace_size;
  // Null for the best. Or an entry of "f32-attention"; or, for keys of that type, of "linear-f32"
  // or "linear-f16". The call's other kernels are then of its class.
  const kiln_kernel* kernel;
  float softcap;        // Finite, and not negative.
  const float* sinks;   // Null, or for each head one more score, whose value is zero.
  const float* slopes;  // Null, or for each head the factor of the mask, which must then be given.
  size_t reserved[1];
} kiln_attention_options;

// A [heads, rows, size] tensor where the caller keeps it. Row r of head h is contiguous, and starts
// at data + h * head_bytes + r * row_bytes. A stride of 0 means dense, in that order. Rows of f32
// are aligned to 4 bytes, and those of other types to 2.
typedef struct kiln_heads {
  const void* data;
  kiln_storage type;
  size_t heads, rows, size, head_bytes, row_bytes;
  // For k and v, as in a paged cache: null, or where each row is stored. A negative index hides
  // that key, and the others must be below stored_rows.
  const int32_t* row_indices;
  size_t stored_rows;  // How many each head has room for. Without indices, 0 means `rows`.
  size_t reserved[4];
} kiln_heads;

// q is _F32. k and v are _F32, _F16, _BF16, _Q8_0 or _Q4_0, with the same heads and rows; their
// types and sizes may differ. `mask` is null, or _F32 or _F16 with k's rows as its size, 1 row or
// q's, and 1 head or q's. -inf hides a key, whatever the slope. The options' own mask is refused.
// A row of y has q->heads x v->size floats.
KILN_API kiln_status kiln_f32_attention_strided(const kiln_heads* q, const kiln_heads* k,
                                                const kiln_heads* v, const kiln_heads* mask,
                                                float* y, size_t ldy,
                                                const kiln_attention_options* options);

// The caller owns the cache's memory, aligned to 4 bytes, and may copy it. It is not a file format.
// `type` is KILN_STORAGE_F32 or _F16.
KILN_API kiln_status kiln_kv_cache_size(kiln_storage type, size_t capacity, size_t kv_heads,
                                        size_t head_size, const kiln_attention_options* options,
                                        size_t* size);

// Every position starts as zeros, though this writes only one byte for each.
KILN_API kiln_status kiln_kv_cache_init(kiln_storage type, size_t capacity, size_t kv_heads,
                                        size_t head_size, void* cache, size_t size,
                                        const kiln_attention_options* options);

// Stores `count` rows of kv_heads x head_size floats from `position` on, in any order and over
// anything. f16 rounds to nearest, and refuses a finite value that would become infinite.
KILN_API kiln_status kiln_kv_cache_write(void* cache, size_t position, size_t count, const float* k,
                                         size_t ldk, const float* v, size_t ldv);

KILN_API kiln_status kiln_kv_cache_read(const void* cache, size_t position, size_t count, float* k,
                                        size_t ldk, float* v, size_t ldv);

// Over the cache's first `keys` positions. A row of q or y has heads x head_size floats.
KILN_API kiln_status kiln_f32_attention(size_t queries, size_t keys, size_t heads, const float* q,
                                        size_t ldq, const void* cache, float* y, size_t ldy,
                                        const kiln_attention_options* options);

// Bytes of workspace for either form, with any number of keys. `head_size` is the larger of a key's
// and a value's. The size never shrinks as the others or the thread count grow. A call also takes
// less, at a lower speed: 40 KB are enough for heads of up to 256.
KILN_API kiln_status kiln_f32_attention_workspace_size(size_t queries, size_t heads,
                                                       size_t head_size,
                                                       const kiln_attention_options* options,
                                                       size_t* size);
