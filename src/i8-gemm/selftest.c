#include <string.h>

#include "../../include/kiln.h"

// Odd sizes reach the edge patches, and the full range of values exposes saturating sums.
static const char* kiln_i8_gemm_check_kernel(const kiln_kernel* kernel) {
  enum { kM = 19, kN = 53, kK = 23, kZeroPoint = 3 };
  static uint8_t a[kM * kK];
  static int8_t b[kK * kN];
  static int32_t c[kM * kN], expected[kM * kN];
  static int32_t packed[1 << 13], workspace[1 << 15];
  for (int i = 0; i < kM * kK; i++) a[i] = (uint8_t)(255 - i * i % 256);
  for (int i = 0; i < kK * kN; i++) b[i] = (int8_t)(i * 37 % 256 - 128);
  for (int i = 0; i < kM * kN; i++) {
    expected[i] = 0;
    for (int p = 0; p < kK; p++) {
      expected[i] += (a[i / kN * kK + p] - kZeroPoint) * b[p * kN + i % kN];
    }
  }

  kiln_i8_gemm_options options;
  memset(&options, 0, sizeof(options));
  options.a_zero_point = kZeroPoint;
  options.kernel = kernel;
  options.workspace = workspace;
  options.workspace_size = sizeof(workspace);
  kiln_status status = kiln_s8_gemm_pack(kN, kK, b, kN, packed, sizeof(packed), &options);
  for (int is_packed = 0; is_packed < 2 && status == KILN_OK; is_packed++) {
    memset(c, 0x7F, sizeof(c));
    status = is_packed ? kiln_u8s8_gemm_packed(kM, kN, kK, a, kK, packed, c, kN, &options)
                       : kiln_u8s8_gemm(kM, kN, kK, a, kK, b, kN, c, kN, &options);
    if (status == KILN_OK && memcmp(c, expected, sizeof(c)) != 0) return kernel->name;
  }
  return status == KILN_OK ? NULL : kiln_status_string(status);
}

const char* kiln_i8_gemm_selftest(void) {
  const char* failure = NULL;
  for (size_t i = 0; i < kiln_kernel_count() && failure == NULL; i++) {
    const kiln_kernel* kernel = kiln_kernel_at(i);
    if (strcmp(kernel->op, "i8-gemm") == 0 && (kernel->features & ~kiln_cpu_detect()) == 0) {
      failure = kiln_i8_gemm_check_kernel(kernel);
    }
  }
  return failure;
}
