// The header of packed weights, which lets a product refuse weights that were not packed for it.

#ifndef KILN_RUNTIME_PACKED_H_
#define KILN_RUNTIME_PACKED_H_

#include "checks.h"

// The first word of each kind of buffer. The values are distinct, and unlikely in other data.
#define KILN_GEMM_PACKED_F32 0x4b1f32c7u
#define KILN_GEMM_PACKED_S8 0x4b1508c7u
#define KILN_GEMM_PACKED_U8 0x4b1808c7u
#define KILN_LINEAR_PACKED 0x4b140000u  // Plus the storage type.
#define KILN_F32_CONV1D_PACKED 0x4b1c01d7u
#define KILN_F32_CONV1D_HISTORY 0x4b1c01e9u
#define KILN_CONV2D_PACKED 0x4b1c02d7u
#define KILN_CONV_TRANSPOSE2D_PACKED 0x4b1c72d7u
#define KILN_I8_CONV2D_PACKED 0x4b1c8200u  // Plus the signs.
#define KILN_RNN_STREAM 0x4b1c57e7u
#define KILN_KV_TAG 0x4b1ca4c7u

// Options that packing accepts, but that only a later call applies. If that call lacked one, its
// caller would have meant packing to keep it.
enum {
  KILN_GIVEN_BIAS = 1,
  KILN_GIVEN_ROW_BIAS = 2,
  KILN_GIVEN_A_ZERO_POINT = 4,
  KILN_GIVEN_B_ZERO_POINT = 8,
  KILN_GIVEN_CAUSAL = 16,
  KILN_GIVEN_SCALE = 32,
  KILN_GIVEN_WINDOW = 64,
  KILN_GIVEN_SOFTCAP = 128,
  KILN_GIVEN_SINKS = 0x100,
  KILN_GIVEN_SLOPES = 0x400,
  // The bits of the products' flags, which then need no shift.
  KILN_GIVEN_PLAIN_B = 0x200,
  KILN_GIVEN_ACTIVATION = 0x800
};

KILN_INLINE uint32_t kiln_given_if(int is_given, uint32_t option) { return is_given ? option : 0; }

KILN_INLINE kiln_status kiln_check_given(uint32_t when_packing, uint32_t now) {
  return (when_packing & ~now) != 0 ? KILN_ERROR_OPTIONS_MISMATCH : KILN_OK;
}

typedef struct kiln_packed_header {
  uint32_t type;
  uint32_t given;    // KILN_GIVEN_*.
  uintptr_t kernel;  // The address of the kernel that reads this layout.
  size_t n, k;
  size_t detail;  // A number of the op's layout, which saves each call from working it out.
  size_t offset;  // From the header to the payload, which was aligned when it was packed.
  size_t bytes;   // That the buffer was asked to have.
} kiln_packed_header;

// Bytes for the header and a payload, at any alignment.
KILN_INLINE kiln_status kiln_packed_bytes(size_t payload_bytes, size_t* size) {
  const size_t overhead = sizeof(kiln_packed_header) + KILN_ALIGNMENT;
  return kiln_report_size(kiln_min(payload_bytes, KILN_MAX_BYTES) + overhead, size);
}

// Checks the caller's buffer, writes the header, and finds the payload's place. `extra` is a second
// source beside the weights, such as a bias.
KILN_INLINE kiln_status kiln_begin_packing(kiln_packed_header header, size_t payload_bytes,
                                           kiln_region weights, kiln_region extra, void* packed,
                                           size_t packed_size, void** payload) {
  size_t needed;
  KILN_TRY(kiln_packed_bytes(payload_bytes, &needed));
  KILN_TRY(kiln_check_memory(packed));
  if (packed_size < needed) return KILN_ERROR_BUFFER_TOO_SMALL;
  const kiln_region buffers[3] = {kiln_bytes_region(packed, needed), weights, extra};
  KILN_TRY(kiln_find_overlap(buffers, 1, 3));
  header.offset = sizeof header + kiln_padding((char*)packed + sizeof header);
  header.bytes = needed;
  KILN_MEMCPY(packed, &header, sizeof header);
  *payload = (char*)packed + header.offset;
  return KILN_OK;
}

// Finds the payload, and the memory that all of it takes, if the header agrees with `expected`.
KILN_INLINE kiln_status kiln_open_packed(kiln_packed_header expected, const void* packed,
                                         const void** payload, kiln_region* region) {
  kiln_packed_header header;
  KILN_TRY(kiln_check_memory(packed));
  KILN_MEMCPY(&header, packed, sizeof header);
  if (header.type != expected.type || header.kernel != expected.kernel) {
    return KILN_ERROR_WRONG_PACKING;
  }
  if (header.n != expected.n || header.k != expected.k) return KILN_ERROR_SHAPE_MISMATCH;
  *payload = (const char*)packed + header.offset;
  *region = kiln_bytes_region(packed, header.bytes);
  return kiln_check_given(header.given, expected.given);
}

// Of weights that have been opened.
KILN_INLINE size_t kiln_packed_detail(const void* packed) {
  size_t detail;
  KILN_MEMCPY(&detail, (const char*)packed + offsetof(kiln_packed_header, detail), sizeof detail);
  return detail;
}

#endif  // KILN_RUNTIME_PACKED_H_
