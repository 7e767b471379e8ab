// XNNPACK's operators, set up ahead of the timing. XNNPACK reads past the ends of its inputs, so
// they need XNN_EXTRA_BYTES of padding.
#ifndef KILN_BENCH_PEERS_XNN_H_
#define KILN_BENCH_PEERS_XNN_H_

#include <xnnpack.h>

#include <functional>
#include <memory>
#include <type_traits>

#include "bench/peers/score.h"

namespace kiln::bench {

template <typename T>
constexpr xnn_datatype kXnnType = std::is_same_v<T, float> ? xnn_datatype_fp32
                                  : std::is_signed_v<T>    ? xnn_datatype_qint8
                                                           : xnn_datatype_quint8;

constexpr xnn_quantization_params kXnnUnscaled = {0, 1};

inline void Require(xnn_status status) {
  Require(status == xnn_status_success, "setting up an XNNPACK operator");
}

// `prepare` creates, reshapes and sets up the operator.
template <typename Prepare>
std::function<void()> XnnOperator(Prepare prepare) {
  Require(xnn_initialize(nullptr));
  xnn_operator_t raw = nullptr;
  prepare(raw);
  return [op = std::shared_ptr<xnn_operator>(raw, xnn_delete_operator)] {
    xnn_run_operator(op.get(), nullptr);
  };
}

// The quantization is that of whichever side has 8 bits.
template <typename From, typename To>
std::function<void()> XnnElementwise(xnn_unary_operator kind, size_t n, const From* x, To* y,
                                     xnn_unary_params params,
                                     xnn_quantization_params quantization) {
  return XnnOperator([&](xnn_operator_t& op) {
    Require(xnn_create_unary_elementwise_nc(kind, kXnnType<From>, kXnnType<To>, &params,
                                            &quantization, &quantization, 0, &op));
    Require(xnn_reshape_unary_elementwise_nc(op, 1, n, n, n, nullptr));
    Require(xnn_setup_unary_elementwise_nc(op, x, y));
  });
}

inline std::function<void()> XnnUnary(xnn_unary_operator kind, size_t n, const float* x, float* y) {
  return XnnElementwise(kind, n, x, y, {}, kXnnUnscaled);
}

inline std::function<void()> XnnClamp(size_t n, const float* x, float low, float high, float* y) {
  return XnnElementwise(xnn_unary_clamp, n, x, y, {{low, high}}, kXnnUnscaled);
}

template <typename From, typename To>
std::function<void()> XnnConvert(size_t n, const From* x, To* y,
                                 xnn_quantization_params quantization) {
  return XnnElementwise(xnn_unary_convert, n, x, y, {}, quantization);
}

// b has n elements, or one.
template <typename T>
std::function<void()> XnnBinary(xnn_binary_operator kind, size_t n, const T* a, size_t b_size,
                                const T* b, T* y, xnn_quantization_params of_a = kXnnUnscaled,
                                xnn_quantization_params of_b = kXnnUnscaled,
                                xnn_quantization_params of_y = kXnnUnscaled) {
  return XnnOperator([&](xnn_operator_t& op) {
    Require(xnn_create_binary_elementwise_nd(kind, kXnnType<T>, &of_a, &of_b, &of_y, 0, &op));
    Require(xnn_reshape_binary_elementwise_nd(op, 1, &n, 1, &b_size, nullptr));
    Require(xnn_setup_binary_elementwise_nd(op, a, b, y));
  });
}

inline std::function<void()> XnnSoftmax(size_t n, const float* x, float* y) {
  return XnnOperator([&](xnn_operator_t& op) {
    Require(xnn_create_softmax_nc_f32(0, &op));
    Require(xnn_reshape_softmax_nc_f32(op, n, n, n, 1, nullptr));
    Require(xnn_setup_softmax_nc_f32(op, x, y));
  });
}

}  // namespace kiln::bench

#endif  // KILN_BENCH_PEERS_XNN_H_
