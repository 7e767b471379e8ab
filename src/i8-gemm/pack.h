// Packs 8-bit matrices into the layouts that kernel.h describes.
#ifndef KILN_I8_GEMM_PACK_H_
#define KILN_I8_GEMM_PACK_H_

#include "../runtime/checks.h"
#include "kernel.h"

// Element [i, j] is data[i * row_step + j * column_step] ^ flip. One of those strides is 1.
typedef struct kiln_i8_gemm_source {
  const uint8_t* data;
  size_t row_step, column_step;
  uint8_t flip;  // 0x80 to move between signed and unsigned, else 0.
} kiln_i8_gemm_source;

KILN_INLINE size_t kiln_i8_gemm_padded_depth(size_t k) {
  return kiln_round_up(k, KILN_I8_GEMM_DEPTH_UNIT);
}

KILN_INLINE size_t kiln_i8_gemm_packed_a_bytes(kiln_i8_gemm_a_format format, size_t m, size_t k) {
  const size_t rows = format == KILN_I8_GEMM_A_S8_PAIRS ? m + m % 2 : m;
  return rows * kiln_i8_gemm_padded_depth(k) * (format == KILN_I8_GEMM_A_S16 ? 2 : 1);
}

// Packs A[m,k]. If `sums` is not null, it gets the sum of each packed row.
KILN_INTERNAL void kiln_i8_gemm_pack_a(kiln_i8_gemm_a_format format, size_t m, size_t k,
                                       const kiln_i8_gemm_source* a, void* packed, int32_t* sums);

// Packs B[k,n] into panels that lie one after another, each of the padded depth.
KILN_INTERNAL void kiln_i8_gemm_pack_b(const kiln_i8_gemm_tiling* tiling, size_t n, size_t k,
                                       const kiln_i8_gemm_source* b, int8_t* panels);

// The sum of each column of those panels, padding columns included.
KILN_INTERNAL void kiln_i8_gemm_sum_columns(const kiln_kernel* kernel, size_t n, size_t k,
                                            const int8_t* panels, int32_t* sums);

// Copies `count` elements of a dense B, and then zeros until there are `padded`.
KILN_INTERNAL void kiln_i8_gemm_copy_b(const kiln_i8_gemm_source* b, size_t count, size_t padded,
                                       int8_t* to);

#endif  // KILN_I8_GEMM_PACK_H_
