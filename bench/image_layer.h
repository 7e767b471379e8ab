// One packed f32 layer on square images, as a call to time.
#ifndef KILN_BENCH_IMAGE_LAYER_H_
#define KILN_BENCH_IMAGE_LAYER_H_

#include <memory>

#include "bench/peers/buffers.h"
#include "bench/peers/score.h"

namespace kiln::bench {

// It keeps the side, but for the stride.
struct ImageLayer {
  size_t side, inputs, outputs, groups, kernel, stride = 1;
  bool is_transposed = false;

  size_t Weights() const { return outputs * inputs / groups * kernel * kernel; }
  size_t OutSide() const { return is_transposed ? side * stride : (side - 1) / stride + 1; }
  size_t InSize() const { return side * side * inputs; }
  size_t OutSize() const { return OutSide() * OutSide() * outputs; }
  size_t Multiplies() const {
    return Weights() * (is_transposed ? side * side : OutSide() * OutSide());
  }

  std::function<void()> Call(const float* x, float* y, size_t batch = 1) const {
    const size_t pad = (kernel + 1 - (is_transposed ? stride : 1)) / 2;
    const size_t more = is_transposed ? stride + 2 * pad - kernel : 0;
    const kiln_conv2d_shape shape = {
        inputs,       outputs, groups, {kernel, kernel}, {stride, stride}, {}, {pad, pad, pad, pad},
        {more, more}, {}};
    const std::vector<float> weights = Random(1).Vector<float>(Weights(), -1, 1);
    size_t size = 0;
    Require((is_transposed ? kiln_f32_conv_transpose2d_packed_size : kiln_f32_conv2d_packed_size)(
        &shape, nullptr, &size));
    const auto packed = std::make_shared<std::vector<char>>(size);
    Require((is_transposed ? kiln_f32_conv_transpose2d_pack : kiln_f32_conv2d_pack)(
        &shape, weights.data(), nullptr, packed->data(), size, nullptr));
    return [=, side = side, run = is_transposed ? kiln_f32_conv_transpose2d : kiln_f32_conv2d] {
      Require(run(batch, side, side, x, packed->data(), y, nullptr));
    };
  }
};

}  // namespace kiln::bench

#endif  // KILN_BENCH_IMAGE_LAYER_H_
