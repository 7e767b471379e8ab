// Rotary position embeddings. Pair i of each head, (a, b), becomes (a cos t - b sin t,
// a sin t + b cos t), where t = position * frequency[i]. Angles are reduced in double precision, so
// a result is within 1e-6 of max(|a|, |b|). A position or a |t| of 2^28 or more is refused.

// Pair i is elements i and i + rotated / 2, as in Hugging Face's Llama and in GPT-NeoX. Without
// this flag it is elements 2 i and 2 i + 1, as in GGUF's Llama and in GPT-J.
#define KILN_ROPE_HALVES 0x20000u

// Null or zeroed options mean the defaults.
typedef struct kiln_rope_options {
  uint32_t flags;  // KILN_ROPE_HALVES and KILN_REPRODUCIBLE.
  size_t rotated;  // The even number of each head's first elements that turn. 0 means all.
  // frequency[i] = base^(-2 i / rotated). It is finite and at least 1, and 0 means 10,000.
  double base;
  // Or, with base 0: rotated / 2 finite frequencies, in radians for each position.
  const double* frequencies;
  size_t reserved[4];
} kiln_rope_options;

// Row r of x has `heads` heads of `head_size` floats, and is at `position + r`. y may be x, with
// the same stride. It never allocates.
KILN_API kiln_status kiln_f32_rope(size_t rows, size_t heads, size_t head_size, size_t position,
                                   const float* x, size_t ldx, float* y, size_t ldy,
                                   const kiln_rope_options* options);
