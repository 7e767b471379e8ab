// ggml's matrix product on one thread, planned ahead, with the weights in one kind of buffer.
#ifndef KILN_BENCH_PEERS_GGML_PRODUCT_H_
#define KILN_BENCH_PEERS_GGML_PRODUCT_H_

#include <ggml-alloc.h>
#include <ggml-backend.h>
#include <ggml-cpp.h>
#include <ggml-cpu.h>
#include <ggml.h>

#include <cstring>
#include <memory>
#include <vector>

#include "bench/peers/score.h"
#include "test/harness/stored_weights.h"

namespace kiln::bench {

inline ggml_backend_dev_t GgmlDevice() {
  return ggml_backend_reg_dev_get(ggml_backend_cpu_reg(), 0);
}

// The plain one, then those that repack weights.
inline std::vector<ggml_backend_buffer_type_t> GgmlBufferTypes() {
  std::vector<ggml_backend_buffer_type_t> types = {ggml_backend_cpu_buffer_type()};
  const auto extras =
      reinterpret_cast<ggml_backend_dev_get_extra_bufts_t>(ggml_backend_reg_get_proc_address(
          ggml_backend_cpu_reg(), "ggml_backend_dev_get_extra_bufts"));
  for (auto* each = extras(GgmlDevice()); *each != nullptr; each++) types.push_back(*each);
  return types;
}

class GgmlProduct {
 public:
  GgmlProduct(const StoredWeights& weights, size_t m, const float* x,
              ggml_backend_buffer_type_t type)
      : weights_context_(NewContext()), context_(NewContext()) {
    const auto k = static_cast<int64_t>(weights.k);
    ggml_tensor* w =
        ggml_new_tensor_2d(weights_context_.get(), static_cast<ggml_type>(weights.storage.type), k,
                           static_cast<int64_t>(weights.n));
    ggml_tensor* input =
        ggml_new_tensor_2d(context_.get(), GGML_TYPE_F32, k, static_cast<int64_t>(m));
    output_ = ggml_mul_mat(context_.get(), w, input);
    weights_buffer_.reset(ggml_backend_alloc_ctx_tensors_from_buft(weights_context_.get(), type));
    buffer_.reset(
        ggml_backend_alloc_ctx_tensors_from_buft(context_.get(), ggml_backend_cpu_buffer_type()));
    if (!ggml_backend_dev_supports_op(GgmlDevice(), output_)) return;

    ggml_backend_tensor_set(w, weights.bytes.data(), 0, weights.bytes.size());
    ggml_backend_tensor_set(input, x, 0, ggml_nbytes(input));
    graph_ = ggml_new_graph(context_.get());
    ggml_build_forward_expand(graph_, output_);
    static ggml_threadpool_params one_thread = ggml_threadpool_params_default(1);
    static ggml_threadpool* const pool = ggml_threadpool_new(&one_thread);
    plan_ = ggml_graph_plan(graph_, 1, pool);
    work_.resize(plan_.work_size + 64);
    plan_.work_data = work_.data() + (0 - reinterpret_cast<uintptr_t>(work_.data())) % 64;
  }

  bool IsSupported() const { return graph_ != nullptr; }
  void Run() { Require(ggml_graph_compute(graph_, &plan_) == GGML_STATUS_SUCCESS, "ggml"); }
  const float* y() const { return static_cast<const float*>(output_->data); }

 private:
  static ggml_context* NewContext() {
    return ggml_init({8 * ggml_tensor_overhead() + ggml_graph_overhead(), nullptr, true});
  }

  ggml_context_ptr weights_context_, context_;
  ggml_backend_buffer_ptr weights_buffer_, buffer_;
  ggml_tensor* output_;
  ggml_cgraph* graph_ = nullptr;
  ggml_cplan plan_ = {};
  std::vector<uint8_t> work_;
};

}  // namespace kiln::bench

#endif  // KILN_BENCH_PEERS_GGML_PRODUCT_H_
