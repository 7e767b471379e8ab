// The contract of attention's kernels. It is private to Kiln, and free to change.
//
// Many rows multiply by keys and values as packed float weights, with the linear layers' kernels.
// For few rows, a kernel here reads the caller's own. Both add in the same order: a score's terms
// in groups of 32, each summed from zero, and weighted values by key.
//
// Sizes are multiples of the strip, and none is zero.
#ifndef KILN_F32_ATTENTION_KERNEL_H_
#define KILN_F32_ATTENTION_KERNEL_H_

#include "../linear/kernel.h"

// A strip is so many keys, or so many elements of a head.
#define KILN_ATTENTION_STRIP KILN_LINEAR_STRIP
// A chunk is the keys that share a softmax, so this length decides the bits.
#define KILN_ATTENTION_CHUNK 256
// Summing so many terms at a time keeps large scores accurate.
#define KILN_ATTENTION_TERMS 32
// The stride of scores. A power of two would put the rows in the same cache sets.
#define KILN_ATTENTION_SCORES (KILN_ATTENTION_CHUNK + KILN_ATTENTION_STRIP)
// The most values, and the most rows, that one call of `add` takes.
#define KILN_ATTENTION_VALUES 32
#define KILN_ATTENTION_PATCH_ROWS 4

enum {
  KILN_ATTENTION_F32,
  KILN_ATTENTION_F16,
  KILN_ATTENTION_BF16,
  KILN_ATTENTION_Q8_0,
  KILN_ATTENTION_Q4_0,
  KILN_ATTENTION_TYPES
};

// The bytes of so many elements. A quantized type has blocks of 32, each an f16 scale and codes.
KILN_TARGET_SCALAR
KILN_INLINE size_t kiln_attention_bytes(int type, size_t count) {
  if (type >= KILN_ATTENTION_Q8_0) return count / 32 * (type == KILN_ATTENTION_Q8_0 ? 34 : 18);
  return count * (type == KILN_ATTENTION_F32 ? 4 : 2);
}

// Some keys or values of one head. Each starts `offset` bytes after its pointer.
typedef struct kiln_attention_source {
  const char* const* rows;
  size_t offset, size;
  size_t count;  // For `add`. The others take a strip.
  // As many addresses to prefetch, which may be any. While it reads byte i of the rows, a kernel
  // asks for the line `later_offset + i * later_pace` after each.
  const char* const* later;
  size_t later_offset, later_pace;
} kiln_attention_source;

// Within `score`: a group of terms of a strip's keys, transposed.
typedef struct kiln_attention_terms {
  union {
    float f32[KILN_ATTENTION_TERMS * KILN_ATTENTION_STRIP];
    uint16_t f16[KILN_ATTENTION_TERMS * KILN_ATTENTION_STRIP];
  } turned;
  size_t count;
  int adds;  // To the scores of earlier groups.
  const char* const* later;
  size_t later_at;
} kiln_attention_terms;

typedef struct kiln_attention_softmax {
  float top;     // The largest score, or -FLT_MAX.
  float weight;  // Of all keys.
} kiln_attention_softmax;

// Turns each score into a weight, e^(score - top). Whole strips of -inf at either end change no
// bit.
typedef void kiln_f32_attention_ukernel(size_t rows, size_t n, float* scores,
                                        kiln_attention_softmax* facts);

// Adds the values, times each row's weights, to its sums; or starts them, if `is_first`.
typedef void kiln_attention_add(const kiln_attention_source* values, const float* weights,
                                float* sums, size_t stride, int is_first);

typedef struct kiln_attention_reader {
  // Writes 16 scores for each row of q.
  void (*score)(const kiln_attention_source* keys, size_t rows, const float* q, size_t ldq,
                float* scores);
  kiln_attention_add* add[KILN_ATTENTION_PATCH_ROWS];  // For one row, two and so on.
  // These write packed weights: one strip, and 16 rows of every strip.
  void (*pack_keys)(const kiln_attention_source* keys, void* strip);
  void (*pack_values)(const kiln_attention_source* values, void* rows, size_t strip_bytes);
} kiln_attention_reader;

typedef struct kiln_f32_attention_table {
  kiln_f32_attention_ukernel* soften;
  int keeps_halves;  // Whether f16 is packed as f16. All else becomes f32.
  kiln_attention_reader readers[KILN_ATTENTION_TYPES];
  // scores = cap * tanh(scores / cap).
  void (*cap)(size_t n, float cap, float* scores);
  // scores += slope * mask, or -inf where the mask is. By the mask's type, f32 or f16.
  void (*mask[2])(size_t n, const void* mask, float slope, float* scores);
  // Replaces those of a strip's scores whose bits are clear.
  void (*hide)(uint32_t kept, float others, float* scores);
  // totals = (totals, unless `is_first`) + factor * sums. The products are exact.
  void (*merge)(size_t n, const float* sums, float factor, double* totals, int is_first);
  // y = factor * totals. Returns whether all are finite.
  int (*narrow)(size_t n, const double* totals, double factor, float* y);
  // Whether no magnitude is above the limit, or NaN.
  int (*is_within)(size_t n, const float* x, float limit);
} kiln_f32_attention_table;

KILN_INLINE const kiln_f32_attention_table* kiln_f32_attention_table_of(const kiln_kernel* kernel) {
  return (const kiln_f32_attention_table*)kernel->private_table;
}

#endif  // KILN_F32_ATTENTION_KERNEL_H_
