// Plain double computations on NHWC images, for the tests of 2-D convolution and pooling.
#ifndef KILN_TEST_HARNESS_IMAGES_H_
#define KILN_TEST_HARNESS_IMAGES_H_

#include <algorithm>
#include <sstream>
#include <string>
#include <vector>

#include "test/harness/matrix.h"

namespace kiln {

struct Images {
  size_t batch, height, width;

  size_t pixels() const { return batch * height * width; }
};

// Fills the window of a kiln_conv2d_shape or a kiln_pool2d_shape. Returns images that it fits.
template <typename Shape>
Images RandomWindow(Shape& shape, size_t most_taps, size_t most_outputs, Random& random) {
  size_t sides[2];
  for (size_t i = 0; i < 2; i++) {
    shape.kernel[i] = 1 + random.Below(most_taps);
    shape.stride[i] = random.Below(4);
    shape.dilation[i] = random.Below(4) == 0 ? random.Below(4) : 0;
    const size_t extent = (shape.kernel[i] - 1) * std::max<size_t>(shape.dilation[i], 1) + 1;
    const size_t most_padding = random.Below(3) == 0 ? 1 : extent + 2;
    shape.padding[i] = random.Below(most_padding);
    shape.padding[i + 2] = random.Below(most_padding);
    const size_t padded =
        extent + random.Below(most_outputs * std::max<size_t>(shape.stride[i], 1));
    sides[i] = padded - std::min(padded, shape.padding[i] + shape.padding[i + 2]);
  }
  return {1 + random.Below(3), sides[0], sides[1]};
}

template <typename Shape>
std::string Describe(const Shape& shape, const Images& images) {
  std::ostringstream text;
  text << images.batch << " of " << images.height << "x" << images.width;
  for (size_t i = 0; i < 2; i++) {
    text << "; kernel " << shape.kernel[i] << " stride " << shape.stride[i] << " dilation "
         << shape.dilation[i] << " padding " << shape.padding[i] << "+" << shape.padding[i + 2];
  }
  return text.str();
}

// Calls `visit(tap, input pixel)` for an output pixel's taps inside the image. Returns how many are
// inside the padded image.
template <typename Shape, typename Visit>
size_t EachTap(const Shape& shape, const Images& in, const Images& out, size_t pixel, Visit visit) {
  const size_t place[2] = {pixel / out.width % out.height, pixel % out.width};
  const auto padded = [&](size_t axis, size_t tap) {
    return place[axis] * std::max<size_t>(shape.stride[axis], 1) +
           tap * std::max<size_t>(shape.dilation[axis], 1);
  };
  size_t count = 0;
  for (size_t tap = 0; tap < shape.kernel[0] * shape.kernel[1]; tap++) {
    const size_t down = padded(0, tap / shape.kernel[1]), across = padded(1, tap % shape.kernel[1]);
    count += down < shape.padding[0] + in.height + shape.padding[2] &&
             across < shape.padding[1] + in.width + shape.padding[3];
    const size_t row = down - shape.padding[0], column = across - shape.padding[1];
    if (row >= in.height || column >= in.width) continue;
    visit(tap, (pixel / (out.height * out.width) * in.height + row) * in.width + column);
  }
  return count;
}

}  // namespace kiln

#endif  // KILN_TEST_HARNESS_IMAGES_H_
