// What the benchmarks of matrix products share.
#ifndef KILN_BENCH_MATRIX_H_
#define KILN_BENCH_MATRIX_H_

#include <array>
#include <string>
#include <vector>

#include "bench/suite.h"
#include "test/harness/kernels.h"
#include "test/harness/products.h"
#include "test/harness/random.h"

namespace kiln::bench {

// `Api` names an op's types and functions. The workspace is the caller's, so that only the product
// is timed, with its packing unless the weights are `packed` beforehand.
template <typename Api>
void TimeProduct(benchmark::State& state, const kiln_kernel* kernel, std::array<size_t, 3> shape,
                 bool packed) {
  const auto [m, n, k] = shape;
  const auto a = Random(1).Vector<typename Api::Input>(m * k, -127, 127);
  const auto b = Random(2).Vector<typename Api::Input>(k * n, -127, 127);
  std::vector<typename Api::Output> c(m * n);
  typename Api::Options options = {};
  options.kernel = kernel;

  size_t weights_size = 0;
  kiln_status status = Api::kPackedSize(n, k, &options, &weights_size);
  status |= (packed ? Api::kPackedWorkspaceSize : Api::kWorkspaceSize)(m, n, k, &options,
                                                                       &options.workspace_size);
  std::vector<char> weights(weights_size);
  std::vector<char> workspace(options.workspace_size);
  options.workspace = workspace.data();
  status |= Api::kPack(n, k, b.data(), n, weights.data(), weights_size, &options);

  while (state.KeepRunning()) {
    status |=
        packed ? Api::kMultiplyPacked(m, n, k, a.data(), k, weights.data(), c.data(), n, &options)
               : Api::kMultiply(m, n, k, a.data(), k, b.data(), n, c.data(), n, &options);
  }
  if (status != KILN_OK) state.SkipWithError("the product failed");
  ReportMultiplyAdds(state, m * n * k);
}

// Every kernel that this CPU can run, at shapes of recurrent layers and at cubes.
template <typename Api>
void RegisterProducts() {
  const std::array<size_t, 3> shapes[] = {{1, 32, 8},      {1, 512, 128},     {1, 2048, 512},
                                          {16, 512, 128},  {16, 16, 16},      {64, 64, 64},
                                          {256, 256, 256}, {1024, 1024, 1024}};
  for (const kiln_kernel* kernel : RunnableKernels(Api::kOp)) {
    for (const auto& shape : shapes) {
      for (const bool packed : {false, true}) {
        std::string name = std::string(Api::kOp) + "/" + VariantOf(*kernel);
        name.append(packed ? "/packed/" : "/plain/").append(std::to_string(shape[0]));
        name.append("x")
            .append(std::to_string(shape[1]))
            .append("x")
            .append(std::to_string(shape[2]));
        benchmark::RegisterBenchmark(name.c_str(), TimeProduct<Api>, kernel, shape, packed);
      }
    }
  }
}

}  // namespace kiln::bench

#endif  // KILN_BENCH_MATRIX_H_
