// XNNPACK's operators, set up ahead of the timing. Debian's library exports no microkernels.
#ifndef KILN_BENCH_PEERS_XNN_H_
#define KILN_BENCH_PEERS_XNN_H_

#include <xnnpack.h>

#include <cmath>
#include <functional>
#include <memory>

#include "bench/peers/score.h"

namespace kiln::bench {

// XNNPACK reads past the ends of its inputs, so they need XNN_EXTRA_BYTES of padding.
template <typename Create, typename Setup>
std::function<void()> XnnOperator(Create create, Setup setup) {
  xnn_operator_t raw = nullptr;
  Require(xnn_initialize(nullptr) == xnn_status_success && create(&raw) == xnn_status_success &&
              setup(raw) == xnn_status_success,
          "setting up an XNNPACK operator");
  return [op = std::shared_ptr<xnn_operator>(raw, xnn_delete_operator)] {
    xnn_run_operator(op.get(), nullptr);
  };
}

// One row of n channels: as n rows of one, the operator would cut the work into small blocks.
inline std::function<void()> XnnSigmoid(size_t n, const float* x, float* y) {
  return XnnOperator([=](auto* op) { return xnn_create_sigmoid_nc_f32(n, n + 1, n + 1, 0, op); },
                     [=](auto op) { return xnn_setup_sigmoid_nc_f32(op, 1, x, y, nullptr); });
}

}  // namespace kiln::bench

#endif  // KILN_BENCH_PEERS_XNN_H_
