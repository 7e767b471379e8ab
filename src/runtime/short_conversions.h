// Conversions of less than a vector on AVX2. As in its `load_partial`, eight lanes hold the first
// and the last four elements; or of fewer than four, the first, the middle and the last.
#ifndef KILN_RUNTIME_SHORT_CONVERSIONS_H_
#define KILN_RUNTIME_SHORT_CONVERSIONS_H_

#include "avx.h"
#include "tails.h"

#if KILN_HAVE_AVX2
KILN_TARGET("avx2") KILN_INLINE __m128i kiln_load_halves(const uint16_t* from, size_t count) {
  if (count < 4) {
    const __m128i front = _mm_insert_epi16(_mm_cvtsi32_si128(from[0]), (short)from[count / 2], 1);
    return _mm_insert_epi16(front, (short)from[count - 1], 2);
  }
  const __m128i front = _mm_loadl_epi64((const __m128i*)from);
  return _mm_unpacklo_epi64(front, _mm_loadl_epi64((const __m128i*)(from + count - 4)));
}

KILN_TARGET("avx2") KILN_INLINE void kiln_store_halves(uint16_t* to, size_t count, __m128i x) {
  if (count < 4) {
    to[count - 1] = (uint16_t)_mm_extract_epi16(x, 2);
    to[count / 2] = (uint16_t)_mm_extract_epi16(x, 1);
    to[0] = (uint16_t)_mm_extract_epi16(x, 0);
  } else {
    _mm_storel_epi64((__m128i*)(to + count - 4), _mm_unpackhi_epi64(x, x));
    _mm_storel_epi64((__m128i*)to, x);
  }
}

// Four vectors of floats make one of bytes. From 8 elements on, each of the four is whole, and
// starts at element `first` or as near to it as fits.
KILN_INLINE size_t kiln_start_of_eight(size_t count, size_t first) {
  return first < count - 8 ? first : count - 8;
}

KILN_TARGET("avx2")
KILN_INLINE __m256 kiln_load_eight(const float* from, size_t count, size_t first) {
  if (count >= 8) return _mm256_loadu_ps(from + kiln_start_of_eight(count, first));
  if (count < 4) return _mm256_setr_ps(from[0], from[count / 2], from[count - 1], 0, 0, 0, 0, 0);
  const __m256 front = _mm256_castps128_ps256(_mm_loadu_ps(from));
  return _mm256_insertf128_ps(front, _mm_loadu_ps(from + count - 4), 1);
}

// `packed` has the bytes of each vector's lower half, then those of each one's upper half.
KILN_TARGET("avx2") KILN_INLINE void kiln_store_eights(void* bytes, size_t count, __m256i packed) {
  uint8_t* to = (uint8_t*)bytes;
  const __m128i lower = _mm256_castsi256_si128(packed);
  const __m128i upper = _mm256_extracti128_si256(packed, 1);
  const __m128i front = _mm_unpacklo_epi32(lower, upper);
  const __m128i back = _mm_unpackhi_epi32(lower, upper);
  if (count < 8) {
    uint64_t ends = 0;
    _mm_storel_epi64((__m128i*)&ends, front);
    kiln_store_ends(to, count, ends);
    return;
  }
  _mm_storel_epi64((__m128i*)to, front);
  _mm_storel_epi64((__m128i*)(to + kiln_start_of_eight(count, 8)),
                   _mm_unpackhi_epi64(front, front));
  _mm_storel_epi64((__m128i*)(to + kiln_start_of_eight(count, 16)), back);
  _mm_storel_epi64((__m128i*)(to + count - 8), _mm_unpackhi_epi64(back, back));
}

#endif
#endif  // KILN_RUNTIME_SHORT_CONVERSIONS_H_
