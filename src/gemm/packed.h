// The header of packed weights, which lets a product refuse weights that were not packed for it.

#ifndef KILN_GEMM_PACKED_H_
#define KILN_GEMM_PACKED_H_

#include "checks.h"

// The first word of each kind of buffer. The values are distinct, and unlikely in other data.
#define KILN_GEMM_PACKED_F32 0x4b1f32c7u
#define KILN_GEMM_PACKED_S8 0x4b1508c7u
#define KILN_GEMM_PACKED_U8 0x4b1808c7u
#define KILN_LINEAR_PACKED 0x4b140000u  // Plus the storage type.
#define KILN_F32_CONV1D_PACKED 0x4b1c01d7u
#define KILN_F32_CONV1D_HISTORY 0x4b1c01e9u
#define KILN_CONV2D_PACKED 0x4b1c02d7u
#define KILN_KV_TAG 0x4b1ca4c7u

typedef struct kiln_gemm_packed_header {
  uint32_t type;
  uint32_t offset;   // From the header to the payload, which was aligned when it was packed.
  uintptr_t kernel;  // The address of the kernel that reads this layout.
  size_t n, k;
} kiln_gemm_packed_header;

// Bytes for the header and a payload, at any alignment.
KILN_INLINE kiln_status kiln_gemm_packed_bytes(size_t payload_bytes, size_t* size) {
  const size_t overhead = sizeof(kiln_gemm_packed_header) + KILN_GEMM_ALIGNMENT;
  if (payload_bytes > KILN_GEMM_MAX_BYTES - overhead) return KILN_ERROR_SIZE_OVERFLOW;
  *size = overhead + payload_bytes;
  return KILN_OK;
}

// Checks the caller's buffer, writes the header, and finds the payload's place.
KILN_INLINE kiln_status kiln_gemm_begin_packing(kiln_gemm_packed_header header,
                                                size_t payload_bytes, void* packed,
                                                size_t packed_size, void** payload) {
  size_t needed;
  const kiln_status status = kiln_gemm_packed_bytes(payload_bytes, &needed);
  if (status != KILN_OK) return status;
  if (packed == NULL) return KILN_ERROR_NULL_POINTER;
  if ((uintptr_t)packed % 4 != 0) return KILN_ERROR_MISALIGNED;
  if (packed_size < needed) return KILN_ERROR_BUFFER_TOO_SMALL;
  header.offset = (uint32_t)(sizeof header + kiln_gemm_padding((char*)packed + sizeof header));
  KILN_MEMCPY(packed, &header, sizeof header);
  *payload = (char*)packed + header.offset;
  return KILN_OK;
}

// Finds the payload, if the header agrees with `expected`.
KILN_INLINE kiln_status kiln_gemm_open_packed(kiln_gemm_packed_header expected, const void* packed,
                                              const void** payload) {
  kiln_gemm_packed_header header;
  if (packed == NULL) return KILN_ERROR_NULL_POINTER;
  if ((uintptr_t)packed % 4 != 0) return KILN_ERROR_MISALIGNED;
  KILN_MEMCPY(&header, packed, sizeof header);
  if (header.type != expected.type || header.kernel != expected.kernel) {
    return KILN_ERROR_WRONG_PACKING;
  }
  if (header.n != expected.n || header.k != expected.k) return KILN_ERROR_SHAPE_MISMATCH;
  *payload = (const char*)packed + header.offset;
  return KILN_OK;
}

#endif  // KILN_GEMM_PACKED_H_
