#include <string.h>

#include "../../include/kiln.h"

// Odd sizes reach the edge patches. Small integers make every sum exact, fused or not.
static const char* kiln_f32_gemm_check_kernel(const kiln_kernel* kernel) {
  enum { kM = 19, kN = 53, kK = 23 };
  static float a[kM * kK], b[kK * kN], c[kM * kN], expected[kM * kN];
  static float packed[1 << 13], workspace[1 << 15];
  for (int i = 0; i < kM * kK; i++) a[i] = (float)(i * 7 % 19 - 9);
  for (int i = 0; i < kK * kN; i++) b[i] = (float)(i * 5 % 17 - 8);
  for (int i = 0; i < kM * kN; i++) {
    expected[i] = 0;
    for (int p = 0; p < kK; p++) expected[i] += a[i / kN * kK + p] * b[p * kN + i % kN];
  }

  kiln_f32_gemm_options options;
  memset(&options, 0, sizeof(options));
  options.kernel = kernel;
  options.workspace = workspace;
  options.workspace_size = sizeof(workspace);
  kiln_status status = kiln_f32_gemm_pack(kN, kK, b, kN, packed, sizeof(packed), &options);
  for (int is_packed = 0; is_packed < 2 && status == KILN_OK; is_packed++) {
    memset(c, 0xFF, sizeof(c));
    status = is_packed ? kiln_f32_gemm_packed(kM, kN, kK, a, kK, packed, c, kN, &options)
                       : kiln_f32_gemm(kM, kN, kK, a, kK, b, kN, c, kN, &options);
    for (int i = 0; i < kM * kN && status == KILN_OK; i++) {
      if (c[i] != expected[i]) return kernel->name;
    }
  }
  return status == KILN_OK ? NULL : kiln_status_string(status);
}

const char* kiln_f32_gemm_selftest(void) {
  const char* failure = NULL;
  for (size_t i = 0; i < kiln_kernel_count() && failure == NULL; i++) {
    const kiln_kernel* kernel = kiln_kernel_at(i);
    if (strcmp(kernel->op, "f32-gemm") == 0 && (kernel->features & ~kiln_cpu_detect()) == 0) {
      failure = kiln_f32_gemm_check_kernel(kernel);
    }
  }
  return failure;
}
