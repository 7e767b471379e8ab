#include "../../gen/families.h"

void kiln_qu8_vmul(size_t n, const uint8_t* a, const uint8_t* b, uint8_t* y,
                   const kiln_qu8_vmul_params* params) {
  if (n == 0) return;
  kiln_family* family = params->private_rounding == KILN_ROUND_FP32 ? &kiln_qu8_vmul_fp32_family
                                                                    : &kiln_qu8_vmul_rndnu_family;
  ((kiln_qu8_vmul_fp32_ukernel_fn)kiln_choose(family, 0)->function)(n, a, b, y, params);
}
