// What the driver knows about a format of weights, and the helpers that a format's spec may call.
#ifndef KILN_LINEAR_FORMAT_H_
#define KILN_LINEAR_FORMAT_H_

#include "../runtime/unaligned.h"
#include "kernel.h"

// Goes before a packer's loop over a block's parts, and makes the spec's offsets constants.
#if (KILN_GCC >= 8 || KILN_CLANG >= 14) && !defined(__OPTIMIZE_SIZE__)
#define KILN_LINEAR_UNROLL_PARTS _Pragma("GCC unroll 8")
#else
#define KILN_LINEAR_UNROLL_PARTS
#endif

// One chunk of one row of the caller's weights, and its place in a strip.
typedef struct kiln_linear_column {
  const uint8_t* row;
  size_t k;
  float scale;  // If the format has one for each row.
  int flips;    // From the kernel's table.
  void* strip;
  size_t index;
} kiln_linear_column;

typedef struct kiln_linear_format {
  size_t block_values, block_bytes;  // As the caller stores it.
  int by_row;                        // It has a scale for each row.
  kiln_family* family;
  kiln_family* product;             // For floats: the f32 product's kernels. Else null.
  size_t (*strip_bytes)(size_t k);  // For a chunk of that length.
  void (*pack)(const kiln_linear_column* column);
  void (*unpack)(const kiln_linear_column* column, float* y);  // From its place in the strip.
  void (*to_f32)(size_t k, const uint8_t* row, float* y);      // Null if it is by row.
} kiln_linear_format;

KILN_INTERNAL kiln_status kiln_linear_find_format(kiln_storage type,
                                                  const kiln_linear_format** format);

KILN_INLINE uint16_t kiln_linear_half(const uint8_t* block, size_t at) {
  uint16_t half;
  KILN_MEMCPY(&half, block + at, sizeof(half));
  return half;
}

// `width` bits from bit `shift` on, of each of four bytes. The first is the word's lowest byte.
KILN_INLINE uint32_t kiln_linear_fields(const uint8_t* block, size_t at, size_t shift, int width) {
  uint32_t word = (uint32_t)kiln_load_word(block + at);
#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
  word = word << 24 | (word & 0xFF00) << 8 | (word >> 8 & 0xFF00) | word >> 24;
#endif
  return word >> shift & (((uint32_t)1 << width) - 1) * 0x01010101u;
}

// Four bits of one byte, from bit `shift` on, each as a byte.
KILN_INLINE uint32_t kiln_linear_spread(const uint8_t* block, size_t at, size_t shift) {
  return ((uint32_t)block[at] >> shift & 15) * 0x00204081u & 0x01010101u;
}

KILN_INLINE float kiln_linear_from_bits(uint32_t bits) {
  float value;
  KILN_MEMCPY(&value, &bits, sizeof(value));
  return value;
}

KILN_INLINE float kiln_linear_from_bf16(uint32_t half) { return kiln_linear_from_bits(half << 16); }

// 2^(exponent - 128)
KILN_INLINE float kiln_linear_from_power(uint32_t exponent) {
  return kiln_linear_from_bits(exponent < 2 ? (exponent + 1) << 21 : (exponent - 1) << 23);
}

KILN_INLINE float kiln_linear_from_f16(uint32_t half) {
  const uint32_t sign = half >> 15 << 31, magnitude = half & 0x7FFF;
  // A subnormal counts steps of 2^-24.
  if (magnitude < 0x400) return (float)magnitude * kiln_linear_from_bits(sign | 103u << 23);
  const uint32_t bias = magnitude < 0x7C00 ? 127 - 15 : 255 - 31;
  return kiln_linear_from_bits(sign | ((magnitude << 13) + (bias << 23)));
}

#endif  // KILN_LINEAR_FORMAT_H_
