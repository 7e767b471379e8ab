// One node of ggml on one thread, planned ahead.
#ifndef KILN_BENCH_PEERS_GGML_GRAPH_H_
#define KILN_BENCH_PEERS_GGML_GRAPH_H_

#include <ggml-cpp.h>
#include <ggml-cpu.h>
#include <ggml.h>

#include <vector>

#include "bench/peers/score.h"

namespace kiln::bench {

// For a few tensors, whose data lies elsewhere, and a graph.
inline ggml_context* NewGgmlContext() {
  return ggml_init({16 * ggml_tensor_overhead() + ggml_graph_overhead(), nullptr, true});
}

inline void StartGgml() {
  ggml_log_set([](ggml_log_level, const char*, void*) {}, nullptr);
  ggml_cpu_init();
  Require(!IsCapped() || ggml_cpu_has_avx512() == 0, "--isa needs a ggml without AVX-512");
}

class GgmlGraph {
 public:
  GgmlGraph(ggml_context* context, ggml_tensor* output) : graph_(ggml_new_graph(context)) {
    ggml_build_forward_expand(graph_, output);
    static ggml_threadpool_params one_thread = ggml_threadpool_params_default(1);
    static ggml_threadpool* const pool = ggml_threadpool_new(&one_thread);
    plan_ = ggml_graph_plan(graph_, 1, pool);
    work_.resize(plan_.work_size + 64);
    plan_.work_data = work_.data() + (0 - reinterpret_cast<uintptr_t>(work_.data())) % 64;
  }
  GgmlGraph(const GgmlGraph&) = delete;
  GgmlGraph& operator=(const GgmlGraph&) = delete;

  void Run() { Require(ggml_graph_compute(graph_, &plan_) == GGML_STATUS_SUCCESS, "ggml"); }

 private:
  ggml_cgraph* graph_;
  ggml_cplan plan_;
  std::vector<uint8_t> work_;
};

}  // namespace kiln::bench

#endif  // KILN_BENCH_PEERS_GGML_GRAPH_H_
