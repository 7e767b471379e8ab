// The LSTM cell as a user would compose it from Kiln's vector ops.
#ifndef KILN_BENCH_COMPOSED_CELL_H_
#define KILN_BENCH_COMPOSED_CELL_H_

#include "include/kiln.h"

namespace kiln::bench {

// In the order g, i, f, o, one pass covers all three sigmoids. `scratch` holds 4 * d.
inline void ComposedCell(size_t d, const float* gates, const float* c_prev, float* c, float* h,
                         float* scratch) {
  float* g = scratch;
  float* i = scratch + d;
  kiln_f32_vtanh(d, gates, g);
  kiln_f32_vsigmoid(3 * d, gates + d, i);
  kiln_f32_vmul(d, i, g, g);
  kiln_f32_vmul(d, scratch + 2 * d, c_prev, c);
  kiln_f32_vadd(d, c, g, c);
  kiln_f32_vtanh(d, c, h);
  kiln_f32_vmul(d, scratch + 3 * d, h, h);
}

}  // namespace kiln::bench

#endif  // KILN_BENCH_COMPOSED_CELL_H_
