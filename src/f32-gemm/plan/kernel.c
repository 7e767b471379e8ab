#include "kernel.h"

void kiln_f32_gemm_plan_choose(const kiln_f32_gemm_plan_patch* patches, size_t count, size_t lanes,
                               size_t m, size_t n, kiln_f32_gemm_plan_patch* patch) {
  for (const kiln_f32_gemm_plan_patch* each = patches; each != patches + count; each++) {
    const int fits_n = each->columns == 0 ? n < lanes : n % each->columns == 0;
    // One or two rows have too few sums to be worth repeating.
    if (fits_n && (each->rows < 3 ? m == each->rows : m % each->rows == 0)) {
      *patch = *each;
      if (each->columns == 0) patch->columns = n;
      return;
    }
  }
}
