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

#include "bench/peers/ggml_graph.h"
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
      : weights_context_(NewGgmlContext()), context_(NewGgmlContext()) {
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
    graph_ = std::make_unique<GgmlGraph>(context_.get(), output_);
  }

  bool IsSupported() const { return graph_ != nullptr; }
  void Run() { graph_->Run(); }
  const float* y() const { return static_cast<const float*>(output_->data); }

 private:
  ggml_context_ptr weights_context_, context_;
  ggml_backend_buffer_ptr weights_buffer_, buffer_;
  ggml_tensor* output_;
  std::unique_ptr<GgmlGraph> graph_;
};

}  // namespace kiln::bench

#endif  // KILN_BENCH_PEERS_GGML_PRODUCT_H_
