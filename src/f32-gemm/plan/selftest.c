#include <string.h>

#include "../../../include/kiln.h"

// Widths below a vector, of one, of two, and ragged.
const char* kiln_f32_gemm_plan_selftest(void) {
  enum { kM = 8, kWidest = 32, kK = 7 };
  static float a[kM * kK], b[kK * kWidest], planned[kM * kWidest], plain[kM * kWidest];
  for (int i = 0; i < kM * kK; i++) a[i] = (float)(i * 7 % 19 - 9) / 7;
  for (int i = 0; i < kK * kWidest; i++) b[i] = (float)(i * 5 % 17 - 8) / 3;
  for (size_t n = 1; n <= kWidest; n++) {
    kiln_f32_gemm_plan plan;
    memset(planned, 0xFF, sizeof(planned));
    kiln_status status = kiln_f32_gemm_plan_init(kM, n, kK, kK, n, n, &plan, NULL);
    if (status == KILN_OK) status = kiln_f32_gemm_planned(&plan, a, b, planned);
    if (status == KILN_OK) status = kiln_f32_gemm(kM, n, kK, a, kK, b, n, plain, n, NULL);
    if (status != KILN_OK) return kiln_status_string(status);
    for (size_t i = 0; i < kM * n; i++) {
      if (planned[i] != plain[i]) return "a planned product differs from the plain one";
    }
  }
  return NULL;
}
