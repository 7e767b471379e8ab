// Two tokens with one head of two elements. The first sees only itself, the second both alike.
const float q[] = {1, 1, 1, 1}, k[] = {1, 0, 0, 1}, v[] = {2, 4, 6, 8};
const kiln_attention_options options = {.flags = KILN_ATTENTION_CAUSAL};
size_t size;
kiln_kv_cache_size(KILN_STORAGE_F16, 100, 1, 2, &options, &size);
void* cache = malloc(size);
kiln_kv_cache_init(KILN_STORAGE_F16, 100, 1, 2, cache, size, &options);
kiln_kv_cache_write(cache, 0, 2, k, 2, v, 2);
float y[4];
kiln_f32_attention(2, 2, 1, q, 2, cache, y, 2, &options);
// y: 2, 4, 4, 6
free(cache);
