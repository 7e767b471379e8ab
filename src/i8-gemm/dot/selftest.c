#include <string.h>

#include "../../../include/kiln.h"

// Few rows and B transposed reach the dot kernel.
const char* kiln_i8_gemm_dot_selftest(void) {
  enum { kM = 3, kN = 37, kK = 83 };
  static int8_t a[kM * kK], b[kN * kK];
  static int32_t c[kM * kN], workspace[1 << 13];
  for (int i = 0; i < kM * kK; i++) a[i] = (int8_t)(i * 37 % 256 - 128);
  for (int i = 0; i < kN * kK; i++) b[i] = (int8_t)(i * 101 % 256 - 128);
  kiln_i8_gemm_options options;
  memset(&options, 0, sizeof(options));
  options.flags = KILN_GEMM_TRANSPOSE_B;
  options.workspace = workspace;
  options.workspace_size = sizeof(workspace);
  const kiln_status status = kiln_s8_gemm(kM, kN, kK, a, kK, b, kK, c, kN, &options);
  if (status != KILN_OK) return kiln_status_string(status);
  for (int i = 0; i < kM * kN; i++) {
    int32_t expected = 0;
    for (int p = 0; p < kK; p++) expected += a[i / kN * kK + p] * b[i % kN * kK + p];
    if (c[i] != expected) return "a product with B transposed is wrong";
  }
  return NULL;
}
