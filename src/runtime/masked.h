// AVX-512's masked moves, for the end of a buffer. Lanes that are masked off never fault, but if
// they reach a page that is unmapped or untouched, the move takes hundreds of cycles. So at the end
// of a page these move the page's last 64 bytes instead, and rotate them in a register.
#ifndef KILN_RUNTIME_MASKED_H_
#define KILN_RUNTIME_MASKED_H_

#include "avx.h"
#include "compiler.h"

#if KILN_HAVE_AVX512
#define KILN_TARGET_MASKED KILN_TARGET("avx512f,avx512bw")

// Whether `start` is in the last 64 bytes of a page. No page is smaller than 4 KB.
KILN_INLINE int kiln_ends_a_page(const void* start) {
  return (((uintptr_t)start + 64) & 0xFC0) == 0;
}

// How far back such a move must start. Bytes that cross into the next page show that it is in use.
KILN_INLINE size_t kiln_step_back(const void* start, size_t bytes) {
  const size_t offset = (uintptr_t)start % 64;
  return offset + bytes <= 64 ? offset : 0;
}

// It may be outside the buffer, where pointer arithmetic is undefined.
KILN_INLINE void* kiln_before(const void* start, size_t bytes) {
  return (void*)((uintptr_t)start - bytes);  // NOLINT(performance-no-int-to-ptr)
}

// Up to 16 words of 4 bytes. The other lanes are zero.
KILN_TARGET_MASKED KILN_INLINE __m512 kiln_load_words(const void* from, size_t count) {
  const uint32_t mask = (1u << count) - 1;
  if (KILN_OUT_OF_LINE(kiln_ends_a_page(from))) {
    const size_t back = kiln_step_back(from, 4 * count) / 4;
    const __mmask16 moved = (__mmask16)(mask << back);
    return _mm512_maskz_compress_ps(moved,
                                    _mm512_maskz_loadu_ps(moved, kiln_before(from, 4 * back)));
  }
  return _mm512_maskz_loadu_ps((__mmask16)mask, from);
}

KILN_TARGET_MASKED KILN_INLINE void kiln_store_words(void* to, size_t count, __m512 x) {
  const uint32_t mask = (1u << count) - 1;
  if (KILN_OUT_OF_LINE(kiln_ends_a_page(to))) {
    const size_t back = kiln_step_back(to, 4 * count) / 4;
    const __mmask16 moved = (__mmask16)(mask << back);
    _mm512_mask_storeu_ps(kiln_before(to, 4 * back), moved, _mm512_maskz_expand_ps(moved, x));
  } else {
    _mm512_mask_storeu_ps(to, (__mmask16)mask, x);
  }
}

#endif
#endif  // KILN_RUNTIME_MASKED_H_
