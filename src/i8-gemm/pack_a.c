// The loops over a chunk have a fixed length and work on local copies, which is what GCC and Clang
// need to vectorize them at -O2.

#include "pack.h"

#define KILN_I8_GEMM_CHUNK 16

// A transposed A is gathered this many elements of a row at a time.
#define KILN_I8_GEMM_GATHER 64

// Stores `count` elements of a chunk, 8 or 16, at element `at` of a packed row.
KILN_INLINE void kiln_i8_gemm_store_chunk(kiln_i8_gemm_a_format format, const uint8_t* chunk,
                                          size_t count, uint8_t* row, size_t at) {
  if (format == KILN_I8_GEMM_A_S16) {
    int16_t wide[KILN_I8_GEMM_CHUNK];
    for (int i = 0; i < KILN_I8_GEMM_CHUNK; ++i) wide[i] = (int16_t)((chunk[i] ^ 0x80) - 0x80);
    KILN_MEMCPY(row + 2 * at, wide, 2 * count);
  } else if (format == KILN_I8_GEMM_A_S8_PAIRS) {
    KILN_MEMCPY(row + 2 * at, chunk, 8);
    if (count > 8) KILN_MEMCPY(row + 2 * at + 16, chunk + 8, 8);
  } else {
    KILN_MEMCPY(row + at, chunk, count);
  }
}

// Packs `count` contiguous elements at element `at` of a row, and pads them.
KILN_INLINE void kiln_i8_gemm_pack_run(kiln_i8_gemm_a_format format, const uint8_t* from,
                                       size_t count, uint8_t flip, uint8_t* row, size_t at) {
  for (; count >= KILN_I8_GEMM_CHUNK; count -= KILN_I8_GEMM_CHUNK) {
    uint8_t chunk[KILN_I8_GEMM_CHUNK];
    for (int i = 0; i < KILN_I8_GEMM_CHUNK; ++i) chunk[i] = from[i] ^ flip;
    kiln_i8_gemm_store_chunk(format, chunk, KILN_I8_GEMM_CHUNK, row, at);
    from += KILN_I8_GEMM_CHUNK;
    at += KILN_I8_GEMM_CHUNK;
  }
  if (count == 0) return;
  uint8_t last[KILN_I8_GEMM_CHUNK] = {0};
  for (size_t i = 0; i < count; ++i) last[i] = from[i] ^ flip;
  if (count > 8) {
    kiln_i8_gemm_store_chunk(format, last, KILN_I8_GEMM_CHUNK, row, at);
  } else {
    kiln_i8_gemm_store_chunk(format, last, 8, row, at);
  }
}

// The sum of `count` elements as the kernel will read them.
static int32_t kiln_i8_gemm_sum_run(kiln_i8_gemm_a_format format, const uint8_t* from, size_t count,
                                    uint8_t flip) {
  const int32_t bias = format == KILN_I8_GEMM_A_U8 ? 0 : 0x80;
  const uint8_t to_unsigned = (uint8_t)(flip ^ bias);
  int32_t sum = -bias * (int32_t)count;
  for (; count >= 64; count -= 64, from += 64) {
    uint16_t part = 0;
    for (int i = 0; i < 64; ++i) part = (uint16_t)(part + (uint8_t)(from[i] ^ to_unsigned));
    sum += part;
  }
  for (size_t i = 0; i < count; ++i) sum += from[i] ^ to_unsigned;
  return sum;
}

static void kiln_i8_gemm_pack_part(kiln_i8_gemm_a_format format, const uint8_t* from, size_t count,
                                   uint8_t flip, uint8_t* row, size_t at) {
  if (format == KILN_I8_GEMM_A_S16) {
    kiln_i8_gemm_pack_run(KILN_I8_GEMM_A_S16, from, count, flip, row, at);
  } else if (format == KILN_I8_GEMM_A_S8_PAIRS) {
    kiln_i8_gemm_pack_run(KILN_I8_GEMM_A_S8_PAIRS, from, count, flip, row, at);
  } else {
    kiln_i8_gemm_pack_run(KILN_I8_GEMM_A_S8, from, count, flip, row, at);
  }
}

void kiln_i8_gemm_pack_a(kiln_i8_gemm_a_format format, size_t m, size_t k,
                         const kiln_i8_gemm_source* a, void* packed, int32_t* sums) {
  const int paired = format == KILN_I8_GEMM_A_S8_PAIRS;
  const size_t row_bytes = kiln_i8_gemm_packed_a_bytes(format, 2, k) / 2;
  if (paired && m % 2 != 0) {
    uint8_t* last_pair = (uint8_t*)packed + (m - 1) * row_bytes;
    for (size_t i = 0; i < 2 * row_bytes; ++i) last_pair[i] = 0;
  }
  for (size_t i = 0; sums != NULL && i < m; ++i) sums[i] = 0;

  const size_t run = a->column_step == 1 ? k : KILN_I8_GEMM_GATHER;
  for (size_t at = 0; at < k; at += run) {
    const size_t count = kiln_min(run, k - at);
    for (size_t i = 0; i < m; ++i) {
      const uint8_t* from = a->data + i * a->row_step + at * a->column_step;
      uint8_t gathered[KILN_I8_GEMM_GATHER];
      if (a->column_step != 1) {
        for (size_t j = 0; j < count; ++j) gathered[j] = from[j * a->column_step];
        from = gathered;
      }
      const size_t second = paired ? i % 2 : 0;
      uint8_t* row = (uint8_t*)packed + (i - second) * row_bytes + second * 8;
      kiln_i8_gemm_pack_part(format, from, count, a->flip, row, at);
      if (sums != NULL) sums[i] += kiln_i8_gemm_sum_run(format, from, count, a->flip);
    }
  }
}
