// The moves of masked.h, for bytes.
#ifndef KILN_RUNTIME_MASKED_BYTES_H_
#define KILN_RUNTIME_MASKED_BYTES_H_

#include "masked.h"

#if KILN_HAVE_AVX512
// Byte i of the result is byte (i + bytes) % 64 of x.
KILN_TARGET_MASKED KILN_INLINE __m512i kiln_rotate_bytes(__m512i x, size_t bytes) {
  const __m512i lanes = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  const __m512i order = _mm512_add_epi32(lanes, _mm512_set1_epi32((int)(bytes / 4)));
  const __m512i low = _mm512_permutexvar_epi32(order, x);
  const int bits = (int)(bytes % 4) * 8;
  const __m512i high =
      _mm512_sllv_epi32(_mm512_alignr_epi32(low, low, 1), _mm512_set1_epi32(32 - bits));
  return _mm512_or_si512(high, _mm512_srlv_epi32(low, _mm512_set1_epi32(bits)));
}

// Fewer than 64 bytes.
KILN_TARGET_MASKED KILN_INLINE __m512i kiln_load_bytes(const void* from, size_t count) {
  const uint64_t mask = (UINT64_C(1) << count) - 1;
  if (KILN_OUT_OF_LINE(kiln_ends_a_page(from))) {
    const size_t back = kiln_step_back(from, count);
    return kiln_rotate_bytes(_mm512_maskz_loadu_epi8(mask << back, kiln_before(from, back)), back);
  }
  return _mm512_maskz_loadu_epi8(mask, from);
}

KILN_TARGET_MASKED KILN_INLINE void kiln_store_bytes(void* to, size_t count, __m512i x) {
  const uint64_t mask = (UINT64_C(1) << count) - 1;
  if (KILN_OUT_OF_LINE(kiln_ends_a_page(to))) {
    const size_t back = kiln_step_back(to, count);
    _mm512_mask_storeu_epi8(kiln_before(to, back), mask << back, kiln_rotate_bytes(x, 64 - back));
  } else {
    _mm512_mask_storeu_epi8(to, mask, x);
  }
}

// The vector that starts at element `first` of the `count` floats that make one vector of bytes.
KILN_TARGET_MASKED KILN_INLINE __m512 kiln_load_quarter(const float* from, size_t count,
                                                        size_t first) {
  if (count <= first) return _mm512_setzero_ps();
  return count - first < 16 ? kiln_load_words(from + first, count - first)
                            : _mm512_loadu_ps(from + first);
}

#endif
#endif  // KILN_RUNTIME_MASKED_BYTES_H_
