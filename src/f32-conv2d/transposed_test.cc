// A transposed convolution has the bits of an ordinary one on an image with zeros between its
// pixels.
#include "test/harness/images.h"

namespace kiln {
namespace {

using Floats = std::vector<float>;

struct Transposed {
  Floats Run(const kiln_conv_options& options, bool at_end = true) const {
    size_t size = 0;
    EXPECT_EQ(kiln_f32_conv_transpose2d_packed_size(&shape, &options, &size), KILN_OK);
    float* packed = AtGuard(0, Floats(size / sizeof(float)));
    EXPECT_EQ(kiln_f32_conv_transpose2d_pack(&shape, AtGuard(1, weights), AtGuard(2, bias), packed,
                                             size, &options),
              KILN_OK);
    float* y = AtGuard(2, old_y, at_end);
    EXPECT_EQ(kiln_f32_conv_transpose2d(in.batch, in.height, in.width, AtGuard(3, x, at_end),
                                        packed, y, &options),
              KILN_OK);
    return {y, y + old_y.size()};
  }

  Floats WithZeros(const kiln_conv_options& options) const {
    const size_t channels = shape.in_channels, inputs = channels / shape.groups,
                 outputs = shape.out_channels / shape.groups;
    const size_t taps = shape.kernel[0] * shape.kernel[1];
    const size_t reach[2] = {(shape.kernel[0] - 1) * shape.dilation[0],
                             (shape.kernel[1] - 1) * shape.dilation[1]};
    const size_t height = out.height + reach[0], width = out.width + reach[1];
    Floats spread(in.batch * height * width * channels), flipped(weights.size()), y = old_y;
    for (size_t pixel = 0; pixel < in.pixels(); pixel++) {
      const size_t row =
          pixel / in.width % in.height * shape.stride[0] + reach[0] - shape.padding[0];
      const size_t column = pixel % in.width * shape.stride[1] + reach[1] - shape.padding[1];
      if (row >= height || column >= width) continue;
      std::copy_n(
          &x[pixel * channels], channels,
          &spread[((pixel / in.width / in.height * height + row) * width + column) * channels]);
    }
    for (size_t at = 0; at < weights.size(); at++) {
      const size_t input = at / taps / outputs,
                   output = input / inputs * outputs + at / taps % outputs;
      flipped[(output * inputs + input % inputs + 1) * taps - 1 - at % taps] = weights[at];
    }
    const kiln_conv2d_shape plain = {channels,
                                     shape.out_channels,
                                     shape.groups,
                                     {shape.kernel[0], shape.kernel[1]},
                                     {},
                                     {shape.dilation[0], shape.dilation[1]},
                                     {},
                                     {},
                                     {}};
    size_t size = 0;
    EXPECT_EQ(kiln_f32_conv2d_packed_size(&plain, &options, &size), KILN_OK);
    Floats packed(size / sizeof(float));
    EXPECT_EQ(
        kiln_f32_conv2d_pack(&plain, flipped.data(), bias.data(), packed.data(), size, &options),
        KILN_OK);
    EXPECT_EQ(
        kiln_f32_conv2d(in.batch, height, width, spread.data(), packed.data(), y.data(), &options),
        KILN_OK);
    return y;
  }

  // False if the padding leaves no output.
  bool Fill(Random& random) {
    out.batch = in.batch;
    if (kiln_conv_transpose2d_output_size(&shape, in.height, in.width, &out.height, &out.width) !=
        KILN_OK)
      return false;
    weights = random.Vector<float>(
        shape.in_channels * shape.out_channels / shape.groups * shape.kernel[0] * shape.kernel[1],
        -1, 1);
    bias = random.Vector<float>(shape.out_channels, -1, 1);
    x = random.Vector<float>(in.pixels() * shape.in_channels, -1, 1);
    old_y = random.Vector<float>(out.pixels() * shape.out_channels, -1, 1);
    return true;
  }

  kiln_conv2d_shape shape = {};
  Images in = {}, out = {};
  // NOLINTNEXTLINE(readability-redundant-member-init): so that initializers may leave them out.
  Floats weights = {}, bias = {}, x = {}, old_y = {};
};

using ConvTranspose2d = KernelTest;

TEST_P(ConvTranspose2d, HasTheBitsOfAConvolutionWithZeros) {
  Random random(32);
  const size_t most = ByEffort<size_t>(2, 5, 5);
  for (size_t round = 0; round < ByEffort<size_t>(8, 300, 6000) && !HasFailure(); round++) {
    // Dense, with few outputs, in small groups and depthwise in turn.
    const size_t kind = round % 4;
    Transposed drawn;
    kiln_conv2d_shape& shape = drawn.shape;
    shape.groups = kind < 2 ? 1 : 2 + random.Below(kind == 2 ? 8 : 30);
    shape.in_channels = shape.groups * (1 + random.Below(kind == 3 ? 1 : kind == 2 ? 4 : 20));
    shape.out_channels = shape.groups * (1 + random.Below(kind == 3 ? 1 : kind == 0 ? 20 : 4));
    for (size_t i = 0; i < 2; i++) {
      shape.kernel[i] = 1 + random.Below(most + i);
      shape.stride[i] = 1 + random.Below(most);
      shape.dilation[i] = 1 + random.Below(2) * random.Below(4);
      shape.padding[i] = random.Below(2 * shape.kernel[i]);
      shape.padding[i + 2] = random.Below(shape.kernel[i] + 1);
      shape.output_padding[i] = random.Below(shape.stride[i] + 1);
    }
    drawn.in = {1 + random.Below(2), 1 + random.Below(most), 1 + random.Below(3 * most)};
    if (!drawn.Fill(random)) continue;
    const kiln_activation activations[] = {KILN_ACT_DEFAULT, KILN_ACT_RELU, KILN_ACT_LEAKY_RELU};
    kiln_conv_options options = {};
    options.kernel = GetParam();
    options.flags = random.Below(2) == 0 ? KILN_GEMM_ACCUMULATE : 0;
    options.activation = activations[random.Below(3)];
    options.slope = options.activation == KILN_ACT_LEAKY_RELU ? 0.25f : 0;
    EXPECT_TRUE(drawn.Run(options, random.Below(3) != 0) == drawn.WithZeros(options))
        << shape.in_channels << " to " << shape.out_channels << " in " << shape.groups << ", "
        << Describe(shape, drawn.in);
  }
}

// The lines of one phase lie between those of the others, which a whole vector would overwrite.
TEST_P(ConvTranspose2d, NarrowDepthwisePhasesKeepToTheirLines) {
  Random random(1);
  kiln_conv_options options = {};
  options.kernel = GetParam();
  for (const size_t taps : {3, 5}) {
    Transposed drawn;
    drawn.shape = {3, 3, 3, {2, taps}, {2, 1}, {1, 1}, {0, taps / 2, 0, taps / 2}, {}, {}};
    drawn.in = {1, 3, 16};
    ASSERT_TRUE(drawn.Fill(random));
    EXPECT_EQ(drawn.Run(options), drawn.WithZeros(options));
  }
}

INSTANTIATE_TEST_SUITE_P(Kernels, ConvTranspose2d, testing::ValuesIn(RunnableKernels("f32-conv2d")),
                         KernelTestName);

TEST(ConvTranspose2dLayers, OutputPaddingExtendsTheEnd) {
  const Transposed known = {{1, 1, 1, {1, 3}, {1, 2}, {}, {0, 1, 0, 1}, {0, 1}, {}},
                            {1, 1, 2},
                            {},
                            {1, 10, 100},
                            {},
                            {1, 2},
                            Floats(4)};
  EXPECT_EQ(known.Run({}), (Floats{10, 102, 20, 200}));
}

TEST(ConvTranspose2dLayers, ThreadsChangeNoBit) {
  if (TestEffort() == Effort::kQuick) GTEST_SKIP() << "These are large.";
  Random random(1);
  for (const size_t groups : {1, 20, 80}) {
    Transposed drawn = {{80, 80, groups, {4, 3}, {2, 2}, {1, 3}, {1, 1, 1, 1}, {}, {}},
                        {2, 19, 17}};
    ASSERT_TRUE(drawn.Fill(random));
    const Threads threads(3);
    kiln_conv_options options = {};
    options.activation = KILN_ACT_TANH;
    const Floats expected = drawn.WithZeros(options);
    options.parallel = threads.parallel();
    EXPECT_TRUE(drawn.Run(options) == expected) << groups;
    EXPECT_GT(threads.most_tasks(), 1U);
  }
}

TEST(ConvTranspose2dLayers, ABadCallGetsAStatusAndWritesNothing) {
  const kiln_conv2d_shape shape = {1, 1, 1, {1, 2}, {1, 2}, {}, {0, 1, 0, 2}, {0, 1}, {}};
  const Floats x(4, 1);
  Floats packed(1000), y(8, 77);
  EXPECT_EQ(kiln_f32_conv2d_pack(&shape, x.data(), nullptr, packed.data(), 4000, nullptr),
            KILN_ERROR_INVALID_ARGUMENT);
  ASSERT_EQ(kiln_f32_conv_transpose2d_pack(&shape, x.data(), nullptr, packed.data(), 4000, nullptr),
            KILN_OK);
  const auto run = [&](size_t width, const float* from) {
    return kiln_f32_conv_transpose2d(1, 1, width, from, packed.data(), y.data(), nullptr);
  };
  EXPECT_EQ(run(0, x.data()), KILN_ERROR_SHAPE_MISMATCH);
  EXPECT_EQ(run(1, x.data()), KILN_ERROR_SHAPE_MISMATCH);
  EXPECT_EQ(run(SIZE_MAX / 2 + 2, x.data()), KILN_ERROR_SIZE_OVERFLOW);
  EXPECT_EQ(run(2, &y[1]), KILN_ERROR_OVERLAP);
  EXPECT_EQ(kiln_f32_conv2d(1, 1, 2, x.data(), packed.data(), y.data(), nullptr),
            KILN_ERROR_WRONG_PACKING);
  EXPECT_EQ(y, Floats(8, 77));
}

}  // namespace
}  // namespace kiln
