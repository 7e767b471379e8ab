#include <string.h>

#include "../../../include/kiln.h"

// Few rows and B transposed reach the dot kernel. Small integers make every order exact.
const char* kiln_f32_gemm_dot_selftest(void) {
  enum { kM = 3, kN = 37, kK = 83 };
  static float a[kM * kK], b[kN * kK], c[kM * kN], workspace[1 << 13];
  for (int i = 0; i < kM * kK; i++) a[i] = (float)(i * 7 % 19 - 9);
  for (int i = 0; i < kN * kK; i++) b[i] = (float)(i * 5 % 17 - 8);
  kiln_f32_gemm_options options;
  memset(&options, 0, sizeof(options));
  options.workspace = workspace;
  options.workspace_size = sizeof(workspace);
  for (int any_order = 0; any_order < 2; any_order++) {
    options.flags = KILN_GEMM_TRANSPOSE_B | (any_order ? KILN_GEMM_ANY_ORDER : 0);
    memset(c, 0xFF, sizeof(c));
    const kiln_status status = kiln_f32_gemm(kM, kN, kK, a, kK, b, kK, c, kN, &options);
    // A reproducible copy refuses the flag.
    if (any_order && status == KILN_ERROR_INVALID_ARGUMENT) break;
    if (status != KILN_OK) return kiln_status_string(status);
    for (int i = 0; i < kM * kN; i++) {
      float expected = 0;
      for (int p = 0; p < kK; p++) expected += a[i / kN * kK + p] * b[i % kN * kK + p];
      if (c[i] != expected) return "a product with B transposed is wrong";
    }
  }
  return NULL;
}
