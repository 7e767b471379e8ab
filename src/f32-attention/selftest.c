#include <math.h>
#include <string.h>

#include "../../include/kiln.h"

// Equal keys make each query's result the mean of the values that it sees. They span two chunks.
const char* kiln_f32_attention_selftest(void) {
  enum { kKeys = 260, kQueries = 7, kSize = 17 };
  static float cache[1 << 14], workspace[1 << 13], ones[kKeys * kSize], v[kKeys * kSize];
  float y[kQueries * kSize];
  for (int i = 0; i < kKeys * kSize; i++) {
    const int position = i / kSize;
    ones[i] = 1;
    v[i] = (float)(position + i % kSize);
  }
  kiln_attention_options options;
  memset(&options, 0, sizeof(options));
  options.flags = KILN_ATTENTION_CAUSAL;
  options.workspace = workspace;
  options.workspace_size = sizeof(workspace);
  for (kiln_storage type = KILN_STORAGE_F32; type <= KILN_STORAGE_F16; type++) {
    kiln_status status = kiln_kv_cache_init(type, kKeys, 1, kSize, cache, sizeof(cache), &options);
    if (status == KILN_OK) status = kiln_kv_cache_write(cache, 0, kKeys, ones, kSize, v, kSize);
    if (status == KILN_OK) {
      status = kiln_f32_attention(kQueries, kKeys, 1, ones, kSize, cache, y, kSize, &options);
    }
    if (status != KILN_OK) return kiln_status_string(status);
    for (int i = 0; i < kQueries * kSize; i++) {
      const int last = kKeys - kQueries + i / kSize;
      if (!(fabsf(y[i] - (float)last / 2 - (float)(i % kSize)) < 0.01f)) return "a mean is wrong";
    }
  }
  // The same keys and values, where they lie.
  kiln_heads tensors[3];
  memset(tensors, 0, sizeof(tensors));
  for (int i = 0; i < 3; i++) {
    tensors[i].data = i == 2 ? v : ones;
    tensors[i].heads = 1;
    tensors[i].rows = i == 0 ? 1 : kKeys;
    tensors[i].size = kSize;
  }
  const kiln_status status =
      kiln_f32_attention_strided(tensors, tensors + 1, tensors + 2, NULL, y, kSize, &options);
  if (status != KILN_OK) return kiln_status_string(status);
  return fabsf(y[0] - (float)(kKeys - 1) / 2) < 0.01f ? NULL : "a strided mean is wrong";
}
