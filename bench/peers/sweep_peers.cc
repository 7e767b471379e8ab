#include "bench/peers/native.h"
#include "bench/peers/xnn.h"
#include "test/sweep/inputs.h"
#include "test/sweep/subjects.h"

namespace kiln::sweep {
namespace {

template <typename T>
std::vector<Subject> Libraries(void (*libmvec)(size_t, const T*, T*),
                               void (*sleef)(size_t, const T*, T*), const void* x, void* y) {
  const auto call = [=](auto function) {
    return [=] { function(kBlock, static_cast<const T*>(x), static_cast<T*>(y)); };
  };
  return {{"libmvec", call(libmvec)}, {"SLEEF", call(sleef)}};
}

}  // namespace

// Only XNNPACK has a sigmoid and a GELU. Its exp is libm's scalar one, so it is left out.
std::vector<Subject> PeersOf(std::string_view op, const void* x, void* y) {
  const native_peers& native = native_widest;
  const auto xnnpack = [=](xnn_unary_operator kind) {
    return Subject{"XNNPACK", bench::XnnUnary(kind, kBlock, static_cast<const float*>(x),
                                              static_cast<float*>(y))};
  };
  const auto libmvec = [=](auto function) {
    return Subject{"libmvec",
                   [=] { function(kBlock, static_cast<const float*>(x), static_cast<float*>(y)); }};
  };
  if (op == "f32-vlog") return {libmvec(native.log)};
  if (op == "f32-vsin") return {libmvec(native.sin)};
  if (op == "f32-vcos") return {libmvec(native.cos)};
  if (op == "f32-vexp") return Libraries(native.libmvec.exp, native.sleef.exp, x, y);
  if (op == "f64-vexp") return Libraries(native.libmvec.exp_f64, native.sleef.exp_f64, x, y);
  if (op == "f64-vtanh") return Libraries(native.libmvec.tanh_f64, native.sleef.tanh_f64, x, y);
  if (op == "f32-vsigmoid") return {xnnpack(xnn_unary_sigmoid)};
  if (op == "f32-vgelu") return {xnnpack(xnn_unary_gelu)};
  if (op != "f32-vtanh") return {};
  std::vector<Subject> peers = Libraries(native.libmvec.tanh, native.sleef.tanh, x, y);
  peers.push_back(xnnpack(xnn_unary_tanh));
  return peers;
}

}  // namespace kiln::sweep
