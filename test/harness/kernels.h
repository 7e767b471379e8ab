// Views of the registry.
#ifndef KILN_TEST_HARNESS_KERNELS_H_
#define KILN_TEST_HARNESS_KERNELS_H_

#include <string>
#include <string_view>
#include <vector>

#include "include/kiln.h"

namespace kiln {

inline bool CanRun(const kiln_kernel& kernel) {
  return (kernel.features & ~kiln_cpu_detect()) == 0;
}

// The kernels of `op` that this CPU can run, the most preferred first.
inline std::vector<const kiln_kernel*> RunnableKernels(std::string_view op) {
  std::vector<const kiln_kernel*> kernels;
  for (size_t index = 0; index < kiln_kernel_count(); index++) {
    const kiln_kernel* kernel = kiln_kernel_at(index);
    if (kernel->op == op && CanRun(*kernel)) kernels.push_back(kernel);
  }
  return kernels;
}

// "avx2_x16", from "kiln_f32_vexp_ukernel__avx2_x16".
inline std::string VariantOf(const kiln_kernel& kernel) {
  const std::string name = kernel.name;
  return name.substr(name.find("__") + 2);
}

}  // namespace kiln

#endif  // KILN_TEST_HARNESS_KERNELS_H_
