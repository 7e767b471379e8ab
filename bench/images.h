// The layers that the benchmarks of 2-D convolution time.
#ifndef KILN_BENCH_IMAGES_H_
#define KILN_BENCH_IMAGES_H_

#include "bench/suite.h"
#include "test/harness/kernels.h"
#include "test/harness/random.h"

namespace kiln::bench {

struct Layer {
  const char* label;
  size_t side, inputs, outputs, groups, kernel, stride;
  uint32_t flags;

  kiln_conv2d_shape Shape() const {
    const size_t pad = kernel / 2;
    return {inputs, outputs, groups, {kernel, kernel}, {stride, stride}, {}, {pad, pad, pad, pad},
            {},     {}};
  }

  size_t Weights() const { return outputs * inputs / groups * kernel * kernel; }
  size_t InSize() const { return side * side * inputs; }
  size_t OutSide() const { return (side - 1) / stride + 1; }
  size_t OutPixels() const { return OutSide() * OutSide(); }
};

inline const Layer kLayers[] = {{"first", 224, 3, 32, 1, 3, 2, 0},
                                {"pointwise", 14, 96, 576, 1, 1, 1, 0},
                                {"depthwise", 56, 144, 144, 144, 3, 1, 0},
                                {"dense", 28, 128, 128, 1, 3, 1, 0}};

inline void RegisterLayer(const std::string& op, const Layer& layer,
                          void (*time)(benchmark::State&, const kiln_kernel*, const Layer&)) {
  for (const kiln_kernel* kernel : RunnableKernels(op)) {
    const std::string name = op + "/" + VariantOf(*kernel) + "/" + layer.label;
    benchmark::RegisterBenchmark(name.c_str(), time, kernel, layer);
  }
}

}  // namespace kiln::bench

#endif  // KILN_BENCH_IMAGES_H_
