#include "panels.h"

// Rows that are packed or transposed together: enough to fill whole cache lines of the result.
#define KILN_F32_PANELS_BAND 16

// Rows this short end before the hardware prefetcher starts, so the packer prefetches them. It
// takes few at a time, since rows whose stride is a power of two evict each other.
#define KILN_F32_PANELS_SHORT_ROW 96
#define KILN_F32_PANELS_SHORT_BAND 4
#define KILN_F32_PANELS_AHEAD 8

// Fixed sizes and a local copy let compilers turn this into shuffles.
KILN_INLINE void kiln_f32_gemm_transpose_4x4(const float* from, size_t from_stride, float* to,
                                             size_t to_stride) {
  float square[16];
  float turned[16];
  KILN_MEMCPY(square, from, 16);
  KILN_MEMCPY(square + 4, from + from_stride, 16);
  KILN_MEMCPY(square + 8, from + 2 * from_stride, 16);
  KILN_MEMCPY(square + 12, from + 3 * from_stride, 16);
  KILN_ROLLED
  for (int j = 0; j < 4; ++j) {
    turned[4 * j] = square[j];
    turned[4 * j + 1] = square[4 + j];
    turned[4 * j + 2] = square[8 + j];
    turned[4 * j + 3] = square[12 + j];
  }
  KILN_MEMCPY(to, turned, 16);
  KILN_MEMCPY(to + to_stride, turned + 4, 16);
  KILN_MEMCPY(to + 2 * to_stride, turned + 8, 16);
  KILN_MEMCPY(to + 3 * to_stride, turned + 12, 16);
}

void kiln_f32_gemm_transpose(size_t rows, size_t columns, const float* from, size_t from_stride,
                             float* to, size_t to_stride) {
  const size_t whole_rows = rows - rows % 4;
  const size_t whole_columns = columns - columns % 4;
  for (size_t band = 0; band < whole_rows; band += KILN_F32_PANELS_BAND) {
    const size_t band_end = kiln_min(band + KILN_F32_PANELS_BAND, whole_rows);
    for (size_t j = 0; j < whole_columns; j += 4) {
      for (size_t i = band; i < band_end; i += 4) {
        kiln_f32_gemm_transpose_4x4(from + i * from_stride + j, from_stride, to + j * to_stride + i,
                                    to_stride);
      }
    }
  }
  for (size_t i = 0; i < rows; ++i) {
    for (size_t j = i < whole_rows ? whole_columns : 0; j < columns; ++j) {
      to[j * to_stride + i] = from[i * from_stride + j];
    }
  }
}

// Called with constant widths, so that each row is a vector move or two.
KILN_INLINE void kiln_f32_panels_copy(size_t rows, size_t width, const float* from,
                                      size_t from_stride, float* to, size_t to_stride) {
  for (size_t i = 0; i < rows; ++i) {
    KILN_MEMCPY(to + i * to_stride, from + i * from_stride, width * sizeof(float));
  }
}

static void kiln_f32_panels_copy_any(size_t rows, size_t width, const float* from,
                                     size_t from_stride, float* to, size_t to_stride) {
  size_t j = 0;
  for (; j + 8 <= width; j += 8)
    kiln_f32_panels_copy(rows, 8, from + j, from_stride, to + j, to_stride);
  for (; j + 4 <= width; j += 4)
    kiln_f32_panels_copy(rows, 4, from + j, from_stride, to + j, to_stride);
  for (; j < width; ++j) kiln_f32_panels_copy(rows, 1, from + j, from_stride, to + j, to_stride);
}

KILN_NOINLINE void kiln_f32_panels_pack(const kiln_f32_panels* layout, size_t first, size_t count,
                                        const float* b, size_t row_step, size_t column_step,
                                        float* panels) {
  if (count == 0) return;
  const size_t lanes = layout->lanes;
  const int short_rows = column_step == 1 && count <= KILN_F32_PANELS_SHORT_ROW;
  size_t band = short_rows ? KILN_F32_PANELS_SHORT_BAND : KILN_F32_PANELS_BAND;
  if (column_step != 1) band = layout->k;
  for (size_t i = 0; i < layout->k; i += band) {
    const size_t rows = kiln_min(band, layout->k - i);
    if (short_rows) {
      const size_t end = kiln_min(i + KILN_F32_PANELS_AHEAD + band, layout->k);
      for (size_t next = i + KILN_F32_PANELS_AHEAD; next < end; ++next) {
        for (size_t j = 0; j < count; j += 16) KILN_PREFETCH(b + next * row_step + j);
        KILN_PREFETCH(b + next * row_step + count - 1);
      }
    }
    for (size_t j = 0, width = 0; j < count; j += width) {
      const size_t lane = (first + j) & (lanes - 1);
      const float* from = b + i * row_step + j * column_step;
      float* to = panels + (first + j - lane) * layout->column_step + i * lanes + lane;
      width = kiln_min(lanes - lane, count - j);
      if (column_step == 1) {
        kiln_f32_panels_copy_any(rows, width, from, row_step, to, lanes);
      } else {
        kiln_f32_gemm_transpose(width, rows, from, column_step, to, lanes);
      }
    }
  }
}
