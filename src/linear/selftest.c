#include <string.h>

#include "../../include/kiln.h"

// x is on its grid already, so the product is that of the decoded weights. 25 rows and 51 columns
// reach a kernel's panel, its short patches and its edge.
static const char* kiln_linear_check_kernel(kiln_storage type, const kiln_kernel* kernel) {
  enum { kM = 25, kN = 51, kK = 256 };
  static uint8_t weights[kN * kK * 4];
  static float x[kM * kK], y[kM * kN], row[kK], scales[kN], packed[1 << 15], workspace[1 << 15];
  // No byte is large enough to be the exponent of a huge scale, but any bit may be set.
  for (uint32_t i = 0; i < sizeof(weights); i++) {
    const uint8_t byte = (uint8_t)(i * 2654435761u >> 13);
    weights[i] = (uint8_t)(i % 2 == 0 ? byte % 0xD0 : (byte & 0x8B) | 0x30);
  }
  for (int i = 0; i < kM * kK; i++) x[i] = i % 32 == 0 ? 127 : (float)(i * 37 % 255 - 127);
  for (int j = 0; j < kN; j++) scales[j] = 1;

  kiln_linear_options options;
  memset(&options, 0, sizeof(options));
  options.kernel = kernel;
  options.workspace = workspace;
  options.workspace_size = sizeof(workspace);
  size_t row_bytes = 0;
  kiln_storage_row_bytes(type, kK, &row_bytes);
  kiln_status status =
      kiln_linear_pack(type, kN, kK, weights, 0, type == KILN_STORAGE_S8 ? scales : NULL, packed,
                       sizeof(packed), &options);
  if (status == KILN_OK)
    status = kiln_f32_linear_packed(kM, kN, kK, x, kK, packed, y, kN, &options);
  for (size_t j = 0; j < kN && status == KILN_OK; j++) {
    for (size_t p = 0; p < kK; p++) row[p] = (float)(int8_t)weights[j * kK + p];
    if (type != KILN_STORAGE_S8)
      status = kiln_storage_to_f32(type, kK, weights + j * row_bytes, row);
    for (size_t i = 0; i < kM; i++) {
      double error = y[i * kN + j], magnitudes = 0;
      for (size_t p = 0; p < kK; p++) {
        const double term = (double)x[i * kK + p] * (double)row[p];
        error -= term;
        magnitudes += term < 0 ? -term : term;
      }
      if (!((error < 0 ? -error : error) <= magnitudes / 50000)) return kernel->name;
    }
  }
  return status == KILN_OK ? NULL : kiln_status_string(status);
}

const char* kiln_linear_selftest(void) {
  const char* failure = NULL;
  kiln_linear_options options;
  memset(&options, 0, sizeof(options));
  for (kiln_storage type = 0; type <= KILN_STORAGE_S8; type++) {
    size_t size;
    if (kiln_storage_row_bytes(type, 0, &size) != KILN_OK) continue;
    for (size_t i = 0; i < kiln_kernel_count() && failure == NULL; i++) {
      options.kernel = kiln_kernel_at(i);
      if (kiln_linear_packed_size(type, 0, 0, &options, &size) != KILN_OK) continue;
      failure = kiln_linear_check_kernel(type, options.kernel);
    }
  }
  return failure;
}
