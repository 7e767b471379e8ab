// B is packed in pieces of 8 rows by 16 columns. The loops over a piece have a fixed length and
// work on local copies, which is what GCC and Clang need to turn them into shuffles at -O2.

#include "pack.h"

// A row this short ends before the hardware begins to prefetch it.
#define KILN_I8_GEMM_SHORT_ROW 256

#define KILN_I8_GEMM_RAGGED_ROWS ((size_t)32)

// Rows of B that are summed at a time.
#define KILN_I8_GEMM_ONES 256

// Packs `group` rows of 16 columns. Each half is stored separately, since a panel may be only 8
// wide.
KILN_INLINE void kiln_i8_gemm_interleave(size_t group, const uint8_t* from, size_t stride,
                                         uint8_t flip, int8_t* left, int8_t* right) {
  uint8_t mixed[16 * 8];
  for (size_t j = 0; j < 16; ++j) {
    uint8_t* to = mixed + j * group;
    to[0] = from[j] ^ flip;
    if (group < 2) continue;
    to[1] = from[stride + j] ^ flip;
    if (group < 4) continue;
    to[2] = from[2 * stride + j] ^ flip;
    to[3] = from[3 * stride + j] ^ flip;
    if (group < 8) continue;
    to[4] = from[4 * stride + j] ^ flip;
    to[5] = from[5 * stride + j] ^ flip;
    to[6] = from[6 * stride + j] ^ flip;
    to[7] = from[7 * stride + j] ^ flip;
  }
  KILN_MEMCPY(left, mixed, 8 * group);
  KILN_MEMCPY(right, mixed + 8 * group, 8 * group);
}

// Packs the first n columns and k rows of a row-major B. They are multiples of 16 and of 8.
KILN_INLINE void kiln_i8_gemm_pack_rows(size_t group, size_t width, size_t n, size_t k,
                                        kiln_i8_gemm_source b, size_t depth, int8_t* panels) {
  for (size_t i = 0; i < k; i += 8) {
    if (n > 0 && n <= KILN_I8_GEMM_SHORT_ROW && k - i >= 24) {
      for (size_t row = i + 16; row < i + 24; ++row) {
        for (size_t j = 0; j < n; j += 64) KILN_PREFETCH(b.data + row * b.row_step + j);
        KILN_PREFETCH(b.data + row * b.row_step + n - 1);
      }
    }
    for (size_t j = 0; j < n; j += 16) {
      const size_t lane = j & (width - 1);
      const uint8_t* from = b.data + i * b.row_step + j;
      int8_t* left = panels + (j - lane) * depth + i * width + lane * group;
      int8_t* right = left + 8 * (width == 8 ? depth : group);
      for (size_t row = 0; row < 8; row += group) {
        kiln_i8_gemm_interleave(group, from + row * b.row_step, b.row_step, b.flip,
                                left + row * width, right + row * width);
      }
    }
  }
}

// Transposes 4 x 4 words.
KILN_INLINE void kiln_i8_gemm_turn(const uint8_t* from, size_t from_stride, uint32_t flip,
                                   int8_t* to, size_t to_stride) {
  uint32_t square[16];
  uint32_t turned[16];
  KILN_MEMCPY(square, from, 16);
  KILN_MEMCPY(square + 4, from + from_stride, 16);
  KILN_MEMCPY(square + 8, from + 2 * from_stride, 16);
  KILN_MEMCPY(square + 12, from + 3 * from_stride, 16);
  for (size_t j = 0; j < 4; ++j) {
    turned[4 * j] = square[j] ^ flip;
    turned[4 * j + 1] = square[4 + j] ^ flip;
    turned[4 * j + 2] = square[8 + j] ^ flip;
    turned[4 * j + 3] = square[12 + j] ^ flip;
  }
  KILN_MEMCPY(to, turned, 16);
  KILN_MEMCPY(to + to_stride, turned + 4, 16);
  KILN_MEMCPY(to + 2 * to_stride, turned + 8, 16);
  KILN_MEMCPY(to + 3 * to_stride, turned + 12, 16);
}

// Packs a transposed B as kiln_i8_gemm_pack_rows does. Here the elements of a group lie together.
KILN_INLINE void kiln_i8_gemm_pack_columns(size_t group, size_t width, size_t n, size_t k,
                                           kiln_i8_gemm_source b, size_t depth, int8_t* panels) {
  const uint64_t flip = b.flip * UINT64_C(0x0101010101010101);
  // Groups of four bytes are transposed in squares of 4 x 4.
  const size_t square_n = group == 4 ? n - n % 4 : 0;
  const size_t square_k = k - k % 16;
  for (size_t j = 0; j < square_n; j += 4) {
    const size_t lane = j & (width - 1);
    for (size_t i = 0; i < square_k; i += 16) {
      kiln_i8_gemm_turn(b.data + j * b.column_step + i, b.column_step, (uint32_t)flip,
                        panels + (j - lane) * depth + lane * 4 + i * width, 4 * width);
    }
  }
  for (size_t j = 0; j < n; ++j) {
    const size_t lane = j & (width - 1);
    const uint8_t* from = b.data + j * b.column_step;
    int8_t* to = panels + (j - lane) * depth + lane * group;
    for (size_t i = j < square_n ? square_k : 0; i < k; i += group) {
      uint64_t bytes = 0;
      KILN_MEMCPY(&bytes, from + i, group);
      bytes ^= flip;
      KILN_MEMCPY(to + i * width, &bytes, group);
    }
  }
}

// Packs one column from row `i` to the padded depth: its elements below k, then zeros.
KILN_INLINE void kiln_i8_gemm_pack_rest(size_t group, size_t width, size_t i, size_t j, size_t k,
                                        kiln_i8_gemm_source b, size_t depth, int8_t* panels) {
  const size_t lane = j & (width - 1);
  uint8_t* to = (uint8_t*)panels + (j - lane) * depth + lane * group;
  for (; i < depth; ++i) {
    const size_t in_group = i % group;
    to[(i - in_group) * width + in_group] =
        i < k ? b.data[i * b.row_step + j * b.column_step] ^ b.flip : 0;
  }
}

// Packs the columns of a row-major B from `first` on, fewer than 16, over its first k rows: a
// multiple of 8. They go through a piece that is padded with zeros.
KILN_INLINE void kiln_i8_gemm_pack_ragged(size_t group, size_t width, size_t first, size_t n,
                                          size_t k, kiln_i8_gemm_source b, size_t depth,
                                          int8_t* panels) {
  const size_t count = n - first;
  const size_t lane = first & (width - 1);
  int8_t spare[8 * 8];  // For the second half of a piece, if no panel has it.
  // Many pieces are gathered before the first is read, since a load cannot use narrower stores.
  uint8_t pieces[KILN_I8_GEMM_RAGGED_ROWS][16];
  for (size_t i = 0; i < KILN_I8_GEMM_RAGGED_ROWS * 16; ++i) pieces[i / 16][i % 16] = b.flip;
  for (size_t start = 0; start < k; start += KILN_I8_GEMM_RAGGED_ROWS) {
    const size_t rows = kiln_min(k - start, KILN_I8_GEMM_RAGGED_ROWS);
    for (size_t i = 0; i < rows; ++i) {
      const uint8_t* from = b.data + (start + i) * b.row_step + first;
      if (count >= 8) {
        KILN_MEMCPY(pieces[i], from, 8);
        KILN_MEMCPY(pieces[i] + count - 8, from + count - 8, 8);
      } else if (count >= 4) {
        KILN_MEMCPY(pieces[i], from, 4);
        KILN_MEMCPY(pieces[i] + count - 4, from + count - 4, 4);
      } else {
        pieces[i][0] = from[0];
        pieces[i][count / 2] = from[count / 2];
        pieces[i][count - 1] = from[count - 1];
      }
    }
    for (size_t i = 0; i < rows; i += group) {
      int8_t* left = panels + (first - lane) * depth + (start + i) * width + lane * group;
      int8_t* right = width > 8 ? left + 8 * group : count > 8 ? left + 8 * depth : spare;
      kiln_i8_gemm_interleave(group, &pieces[0][0] + 16 * i, 16, b.flip, left, right);
    }
  }
}

// Called with a constant `group`.
KILN_INLINE void kiln_i8_gemm_pack_groups(size_t group, size_t width, size_t n, size_t k,
                                          kiln_i8_gemm_source b, int8_t* panels) {
  const size_t depth = kiln_i8_gemm_padded_depth(k);
  const size_t whole_k = k - k % 8;
  const size_t padded_n = kiln_round_up(n, width);
  // Zeroing a last panel whole is faster than zeroing its spare columns.
  for (size_t i = 0; n != padded_n && i < width * depth; i += 64) {
    // Static, or GCC 12 takes it for a smaller array that shares its stack slot, and warns.
    static const uint8_t zeros[64] = {0};
    KILN_MEMCPY(panels + (padded_n - width) * depth + i, zeros, 64);
  }
  if (b.column_step == 1) {
    kiln_i8_gemm_pack_rows(group, width, n - n % 16, whole_k, b, depth, panels);
    if (n % 16 != 0)
      kiln_i8_gemm_pack_ragged(group, width, n - n % 16, n, whole_k, b, depth, panels);
  } else {
    kiln_i8_gemm_pack_columns(group, width, n, whole_k, b, depth, panels);
  }
  for (size_t j = 0; j < n && whole_k < k; ++j) {
    kiln_i8_gemm_pack_rest(group, width, whole_k, j, k, b, depth, panels);
  }
}

void kiln_i8_gemm_pack_b(const kiln_i8_gemm_tiling* tiling, size_t n, size_t k,
                         const kiln_i8_gemm_source* b, int8_t* panels) {
  if (tiling->group == 1) {
    kiln_i8_gemm_pack_groups(1, tiling->n, n, k, *b, panels);
  } else if (tiling->group == 2) {
    kiln_i8_gemm_pack_groups(2, tiling->n, n, k, *b, panels);
  } else if (tiling->group == 4) {
    kiln_i8_gemm_pack_groups(4, tiling->n, n, k, *b, panels);
  } else {
    kiln_i8_gemm_pack_groups(8, tiling->n, n, k, *b, panels);
  }
}

void kiln_i8_gemm_copy_b(const kiln_i8_gemm_source* b, size_t count, size_t padded, int8_t* to) {
  const uint8_t *from = b->data, flip = b->flip;
  size_t i = 0;
  for (uint8_t piece[32]; count - i >= sizeof(piece); i += sizeof(piece)) {
    for (size_t j = 0; j < sizeof(piece); ++j) piece[j] = from[i + j] ^ flip;
    KILN_MEMCPY(to + i, piece, sizeof(piece));
  }
  for (; i < count; ++i) to[i] = (int8_t)(from[i] ^ flip);
  for (; i < padded; ++i) to[i] = 0;
}

// The sums are the product of a row of ones with B, which the kernel computes faster than plain C.
void kiln_i8_gemm_sum_columns(const kiln_kernel* kernel, size_t n, size_t k, const int8_t* panels,
                              int32_t* sums) {
  const kiln_i8_gemm_tiling tiling = kiln_i8_gemm_table_of(kernel)->tiling();
  const size_t depth = kiln_i8_gemm_padded_depth(k);
  int16_t ones[KILN_I8_GEMM_ONES];
  const int16_t one = tiling.a_format == KILN_I8_GEMM_A_S16 ? 1 : 0x0101;
  for (size_t i = 0; i < KILN_I8_GEMM_ONES; ++i) ones[i] = one;

  kiln_i8_gemm_block block;
  block.m = 1;
  block.n = block.ldc = kiln_round_up(n, tiling.n);
  block.a = ones;
  block.lda = 0;
  block.b_column_step = depth;
  block.ldb = 0;
  block.offsets = block.c = sums;
  block.flags = 0;
  block.terms = 0;
  block.scratch = NULL;
  block.new_a = 1;
  for (size_t j = 0; j < block.n; ++j) sums[j] = 0;
  for (size_t i = 0; i < depth; i += KILN_I8_GEMM_ONES) {
    block.k = kiln_min(KILN_I8_GEMM_ONES, depth - i);
    block.b = panels + i * tiling.n;
    kiln_i8_gemm_table_of(kernel)->run(&block);
  }
}
