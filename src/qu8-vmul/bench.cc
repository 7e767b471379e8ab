// The public call, which also picks the rounding.
#include <vector>

#include "bench/suite.h"
#include "include/kiln.h"
#include "test/harness/random.h"

namespace kiln::bench {
namespace {

template <kiln_rounding kRounding>
void Dispatched(benchmark::State& state, size_t n) {
  kiln_qu8_vmul_params params;
  kiln_qu8_vmul_params_init(&params, 120, 120, 120, 0.0071f, 1, 254, kRounding);
  std::vector<uint8_t> bytes = Random(1).Vector<uint8_t>(3 * n, 0, 256);
  while (state.KeepRunning()) kiln_qu8_vmul(n, &bytes[n], &bytes[2 * n], bytes.data(), &params);
}

const bool registered = AtStart([] {
  RegisterAtEverySize("qu8-vmul-fp32/dispatched", 3, Dispatched<KILN_ROUND_FP32>);
  RegisterAtEverySize("qu8-vmul-rndnu/dispatched", 3, Dispatched<KILN_ROUND_RNDNU>);
});

}  // namespace
}  // namespace kiln::bench
