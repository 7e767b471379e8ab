// oneDNN's primitives, set up ahead of the timing.
#ifndef KILN_BENCH_PEERS_ONEDNN_H_
#define KILN_BENCH_PEERS_ONEDNN_H_

#include <functional>
#include <oneapi/dnnl/dnnl.hpp>
#include <unordered_map>
#include <vector>

#include "bench/peers/score.h"

// oneDNN takes its thread count from libgomp, whose header Clang does not find.
extern "C" void omp_set_num_threads(int count);

namespace kiln::bench {

using DnnlOperands = std::unordered_map<int, dnnl::memory>;

// One thread, and no ISA beyond that of --isa. Kiln has no AMX kernels, so that is always left out.
inline void StartDnnl() {
  omp_set_num_threads(1);
  dnnl_cpu_isa_t isa = dnnl_cpu_isa_avx512_core_bf16;
  if ((kiln_cpu_detect() & KILN_CPU_AVX512) == 0) {
    isa = (kiln_cpu_detect() & KILN_CPU_AVXVNNI) != 0 ? dnnl_cpu_isa_avx2_vnni : dnnl_cpu_isa_avx2;
  }
  Require(dnnl_set_max_cpu_isa(isa) == dnnl_success, "capping oneDNN's ISA");
}

inline const dnnl::engine& DnnlEngine() {
  static const dnnl::engine engine(dnnl::engine::kind::cpu, 0);
  return engine;
}

template <typename T>
dnnl::memory DnnlRow(T* data, size_t n) {
  using Type = dnnl::memory::data_type;
  const Type byte = std::is_signed_v<T> ? Type::s8 : Type::u8;
  const dnnl::memory::desc layout({1, static_cast<int64_t>(n)}, sizeof(T) == 1 ? byte : Type::f32,
                                  dnnl::memory::format_tag::ab);
  return {layout, DnnlEngine(), data};
}

// A copy of the weights in the layout that a primitive has asked for.
inline dnnl::memory DnnlPack(dnnl::memory plain, const dnnl::memory::desc& layout) {
  dnnl::memory packed(layout, DnnlEngine());
  dnnl::stream stream(DnnlEngine());
  dnnl::reorder(plain, packed).execute(stream, plain, packed);
  stream.wait();
  return packed;
}

// Through the C call, since the C++ one allocates its argument list every time.
inline std::function<void()> DnnlRun(const dnnl::primitive_desc_base& job,
                                     const DnnlOperands& operands) {
  std::vector<dnnl_exec_arg_t> arguments;
  arguments.reserve(operands.size());
  for (const auto& [role, memory] : operands) arguments.push_back({role, memory.get()});
  return [primitive = dnnl::primitive(job.get()), operands, arguments,
          stream = dnnl::stream(DnnlEngine())] {
    dnnl_primitive_execute(primitive.get(), stream.get(), static_cast<int>(arguments.size()),
                           arguments.data());
  };
}

}  // namespace kiln::bench

#endif  // KILN_BENCH_PEERS_ONEDNN_H_
