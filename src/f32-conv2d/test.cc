// 2-D convolution against a double computation, kernel by kernel, and what it refuses.
#include <cmath>

#include "test/harness/images.h"

namespace kiln {
namespace {

using Floats = std::vector<float>;

constexpr float kUntouched = 77;

// A layer with its operands.
struct Case {
  Case(const kiln_conv2d_shape& shape, Images images, Random& random)
      : shape(shape), in(images), out(images) {
    EXPECT_EQ(kiln_conv2d_output_size(&shape, in.height, in.width, &out.height, &out.width),
              KILN_OK);
    weights = random.Vector<float>(shape.out_channels * Inputs() * Taps(), -1, 1);
    bias = random.Vector<float>(shape.out_channels, -1, 1);
    x = random.Vector<float>(in.pixels() * shape.in_channels, -1, 1);
    old_y = random.Vector<float>(out.pixels() * shape.out_channels, -1, 1);
  }

  size_t Groups() const { return std::max<size_t>(shape.groups, 1); }
  size_t Inputs() const { return shape.in_channels / Groups(); }
  size_t Taps() const { return shape.kernel[0] * shape.kernel[1]; }

  Floats Pack(const kiln_conv_options& options) const {
    size_t size = 0;
    EXPECT_EQ(kiln_f32_conv2d_packed_size(&shape, &options, &size), KILN_OK);
    float* packed = AtGuard(0, Floats(size / sizeof(float)));
    EXPECT_EQ(
        kiln_f32_conv2d_pack(&shape, AtGuard(1, weights), AtGuard(2, bias), packed, size, &options),
        KILN_OK);
    return {packed, packed + size / sizeof(float)};
  }

  // With every buffer at a guard page.
  Floats Run(kiln_conv_options options, bool at_end = true) const {
    const Floats packed = Pack(options);
    EXPECT_EQ(kiln_f32_conv2d_workspace_size(&shape, in.batch, in.height, in.width, &options,
                                             &options.workspace_size),
              KILN_OK);
    if (at_end) options.workspace = AtGuard(1, std::vector<char>(options.workspace_size, -1));
    float* y = AtGuard(2, old_y, at_end);
    EXPECT_EQ(kiln_f32_conv2d(in.batch, in.height, in.width, AtGuard(3, x, at_end),
                              AtGuard(0, packed, at_end), y, &options),
              KILN_OK);
    return {y, y + old_y.size()};
  }

  void ExpectRight(const kiln_conv_options& options, const Floats& y) const {
    const size_t outputs = shape.out_channels, terms = Inputs() * Taps();
    for (size_t at = 0; at < y.size(); at++) {
      const size_t channel = at % outputs, first = channel / (outputs / Groups()) * Inputs();
      const float* own = &weights[channel * terms];
      double sum = (options.flags & KILN_GEMM_ACCUMULATE) != 0 ? old_y[at] : 0;
      sum += bias.empty() ? 0 : bias[channel];
      double size = 2, weight = 0;
      EachTap(shape, in, out, at / outputs, [&](size_t tap, size_t pixel) {
        for (size_t i = 0; i < Inputs(); i++) {
          const double term =
              double{own[i * Taps() + tap]} * x[pixel * shape.in_channels + first + i];
          sum += term;
          size += std::abs(term);
        }
      });
      double bound = static_cast<double>(terms + 3) * 0x1p-24 * size;
      if ((options.flags & KILN_FAST) != 0) {
        for (size_t i = 0; i < terms; i++) weight += std::abs(own[i]);
        bound = std::max(bound, static_cast<double>(Inputs() + 10) * 0x1p-20 * weight);
      }
      if (options.activation == KILN_ACT_RELU) sum = std::max(sum, 0.0);
      if (options.activation == KILN_ACT_CLAMP)
        sum = std::clamp<double>(sum, options.min, options.max);
      if (options.activation == KILN_ACT_TANH) sum = std::tanh(sum);
      ASSERT_NEAR(y[at], sum, bound + 1e-6)
          << "at " << at << ", " << shape.in_channels << " to " << outputs << " in " << Groups()
          << ", flags " << options.flags << ", " << Describe(shape, in);
    }
  }

  kiln_conv2d_shape shape;
  Images in, out;
  Floats weights, bias, x, old_y;
};

kiln_conv2d_shape Square(size_t inputs, size_t outputs, size_t kernel, size_t groups = 1) {
  const size_t pad = kernel / 2;
  return {inputs, outputs, groups, {kernel, kernel}, {}, {}, {pad, pad, pad, pad}, {}, {}};
}

class Conv2d : public KernelTest {
 protected:
  // Dense, grouped, depthwise and Winograd's in turn.
  Case RandomCase(size_t round, size_t most_channels, size_t most_outputs) {
    kiln_conv2d_shape shape = {};
    const size_t kind = round % 4;
    shape.groups = kind == 1   ? 2 + random_.Below(3)
                   : kind == 2 ? 1 + random_.Below(4 * most_channels)
                               : 0;
    for (size_t* channels : {&shape.in_channels, &shape.out_channels}) {
      *channels = kind == 3 ? 16 + random_.Below(most_channels)
                            : std::max<size_t>(shape.groups, 1) *
                                  (kind == 2 ? 1 : 1 + random_.Below(most_channels));
    }
    Images images = RandomWindow(shape, kind == 3 || round % 5 == 0 ? 1 : 4, most_outputs, random_);
    for (size_t i = 0; i < 2 && kind == 3; i++) {
      shape.kernel[i] = 3;
      shape.stride[i] = shape.dilation[i] = 1;
      (i == 0 ? images.height : images.width) = 3 + random_.Below(most_outputs);
    }
    Case drawn(shape, images, random_);
    if (random_.Below(4) == 0) drawn.bias.clear();
    return drawn;
  }

  // Products at every height and width of patch, and depthwise lines with each kind of end.
  std::vector<Case> PatchCases() {
    std::vector<Case> cases;
    const auto add_product = [&](size_t pixels, size_t outputs) {
      cases.emplace_back(kiln_conv2d_shape{5, outputs, 1, {2, 1}, {}, {}, {}, {}, {}},
                         Images{1, 2, pixels}, random_);
    };
    for (size_t pixels = 1; pixels <= 9; pixels++) {
      for (const size_t outputs : {pixels == 1 ? 261 : 99, 64, 37, 18})
        add_product(pixels, outputs);
    }
    for (const size_t outputs : {8, 16, 17, 31, 32}) add_product(17, outputs);
    // Few outputs, at whole and partial squares; then groups that share a vector, or fill some.
    for (const size_t outputs : {1, 2, 4}) {
      cases.emplace_back(kiln_conv2d_shape{15 + outputs, outputs, 1, {2, 1}, {}, {}, {}, {}, {}},
                         Images{1, 2, 15 + 5 * outputs}, random_);
    }
    for (const auto& [inputs, outputs] :
         {std::pair<size_t, size_t>{1, 2}, {1, 3}, {4, 4}, {2, 16}}) {
      const size_t groups = outputs == 16 ? 3 : 20 / inputs + 1;
      cases.emplace_back(
          kiln_conv2d_shape{groups * inputs, groups * outputs, groups, {1, 2}, {}, {}, {}, {}, {}},
          Images{1, 1, 6}, random_);
    }
    const size_t lines[][6] = {{67, 3, 1, 0, 0, 23}, {67, 3, 1, 1, 1, 5}, {259, 3, 2, 0, 1, 8},
                               {67, 3, 2, 1, 1, 10}, {35, 5, 1, 2, 2, 5}, {35, 5, 2, 1, 2, 10}};
    for (const auto& [n, taps, stride, left, right, width] : lines) {
      cases.emplace_back(
          kiln_conv2d_shape{n, n, n, {2, taps}, {1, stride}, {}, {0, left, 0, right}, {}, {}},
          Images{1, 2, width}, random_);
    }
    return cases;
  }

  kiln_conv_options RandomOptions(size_t round) {
    const kiln_activation activations[] = {KILN_ACT_DEFAULT, KILN_ACT_RELU, KILN_ACT_CLAMP};
    kiln_conv_options options = {};
    options.kernel = GetParam();
    options.flags =
        (round % 4 == 3 ? KILN_FAST : 0) | (random_.Below(2) == 0 ? KILN_GEMM_ACCUMULATE : 0);
    options.activation = activations[random_.Below(3)];
    if (options.activation == KILN_ACT_CLAMP) options.min = -1, options.max = 2;
    return options;
  }

  Random random_{3};
};

TEST_P(Conv2d, IsRightInsideItsBuffers) {
  OutputHash hash;
  for (size_t round = 0; round < 16 && !HasFailure(); round++) {
    const Case drawn = RandomCase(round, round % 4 == 2 ? 20 : 6, round % 4 == 3 ? 2 : 6);
    const kiln_conv_options options = RandomOptions(round);
    const Floats y = drawn.Run(options, round % 3 != 0);
    // The hashes hold an emulated kernel to a native one.
    if (TestEffort() != Effort::kQuick || round < 4) drawn.ExpectRight(options, y);
    for (const float value : y) hash.Add(value);
  }
  for (const Case& drawn : PatchCases()) {
    kiln_conv_options options = RandomOptions(0);
    if (drawn.Groups() != 1) options.flags = 0;  // Accumulating would take the general kernel.
    const Floats y = drawn.Run(options, random_.Below(3) != 0);
    if (TestEffort() != Effort::kQuick) drawn.ExpectRight(options, y);
    for (const float value : y) hash.Add(value);
  }
  ReportRun(*GetParam(), hash);
  for (size_t round = 0; round < ByEffort<size_t>(0, 100, 2000) && !HasFailure(); round++) {
    const Case drawn = RandomCase(round, 30, 9);
    kiln_conv_options options = RandomOptions(round);
    if (options.activation == KILN_ACT_DEFAULT && round % 3 == 0)
      options.activation = KILN_ACT_TANH;
    drawn.ExpectRight(options, drawn.Run(options, random_.Below(3) != 0));
  }
}

TEST_P(Conv2d, SmallGroupsAndFewOutputsAreRight) {
  for (size_t round = 0; round < ByEffort<size_t>(0, 240, 5000) && !HasFailure(); round++) {
    kiln_conv2d_shape shape = {};
    const bool is_dense = round % 3 == 0;
    shape.groups = is_dense ? 1 : 2 + random_.Below(20);
    shape.in_channels = shape.groups * (1 + random_.Below(is_dense ? 50 : round % 2 * 7 + 1));
    shape.out_channels = shape.groups * (1 + random_.Below(is_dense ? 4 : 16));
    const Images images = RandomWindow(shape, 3, is_dense ? 14 : 6, random_);
    const Case drawn(shape, images, random_);
    const kiln_conv_options options = RandomOptions(0);
    drawn.ExpectRight(options, drawn.Run(options, random_.Below(3) != 0));
  }
}

TEST_P(Conv2d, DepthwiseLinesEndRightlyAtEveryWidthAndPadding) {
  if (TestEffort() == Effort::kQuick) GTEST_SKIP() << "These are many.";
  for (size_t at = 0; at < size_t{64} * 12 && !HasFailure(); at++) {
    const size_t stride = 1 + at % 2, taps = 3 + (at & 2), left = at / 4 % 4, right = at / 16 % 4;
    const size_t width = 3 + at / 64;
    if (left + width + right < taps) continue;
    // Less than two vectors, several, or so many that stride 2 takes another kernel.
    const size_t channels = 1 + random_.Below(15) + (at % 7 == 0 ? 256 : at % 3 * 30);
    const Case drawn(
        {channels, channels, channels, {3, taps}, {1, stride}, {}, {3, left, 0, right}, {}, {}},
        {2, 2, width}, random_);
    kiln_conv_options options = RandomOptions(0);
    options.flags = 0;
    for (const bool at_end : {false, true}) drawn.ExpectRight(options, drawn.Run(options, at_end));
  }
}

// Each crosses blocks of pixels, of outputs or of k, in one of the ways that k is cut.
TEST_P(Conv2d, BitsDependOnNeitherTheThreadsNorTheBatch) {
  if (TestEffort() == Effort::kQuick) GTEST_SKIP() << "These are large.";
  const std::tuple<kiln_conv2d_shape, Images, uint32_t> layers[] = {
      {Square(3, 20, 7), {2, 21, 19}, 0},
      {Square(130, 9, 3), {3, 10, 9}, 0},
      {Square(330, 5, 3), {2, 4, 5}, 0},
      {Square(1400, 6, 3, 2), {2, 3, 3}, 0},
      {Square(700, 150, 1), {2, 3, 4}, 0},
      {Square(90, 7, 3), {2, 17, 16}, 0},
      {{300, 5, 1, {2, 4}, {}, {2, 2}, {3, 5, 1, 4}, {}, {}}, {2, 4, 6}, 0},
      {{9, 16, 1, {2, 3}, {}, {}, {0, 600, 1, 2}, {}, {}}, {2, 2, 700}, 0},
      {Square(70, 70, 3, 70), {2, 20, 19}, 0},
      {Square(35, 70, 3, 35), {2, 24, 23}, 0},
      {Square(72, 72, 3, 18), {2, 2, 190}, 0},
      {Square(330, 2, 3), {2, 12, 11}, 0},
      {Square(17, 110, 3), {2, 13, 11}, KILN_FAST},
      {Square(70, 65, 3), {3, 9, 9}, KILN_FAST}};
  for (const auto& [shape, images, flags] : layers) {
    Case whole(shape, images, random_);
    kiln_conv_options options = RandomOptions(0);
    options.flags |= flags;
    const Floats y = whole.Run(options);
    if (GetParam() == RunnableKernels("f32-conv2d")[0]) whole.ExpectRight(options, y);
    const Threads threads(3);
    options.parallel = threads.parallel();
    EXPECT_TRUE(whole.Run(options) == y) << Describe(shape, images);
    EXPECT_GT(threads.most_tasks(), 1U) << shape.in_channels;
    // The last image alone.
    whole.x.erase(whole.x.begin(),
                  whole.x.end() - static_cast<ptrdiff_t>(whole.x.size() / images.batch));
    whole.old_y.erase(whole.old_y.begin(),
                      whole.old_y.end() - static_cast<ptrdiff_t>(y.size() / images.batch));
    whole.in.batch = 1;
    const Floats alone = whole.Run(options, false);
    EXPECT_TRUE(std::equal(alone.rbegin(), alone.rend(), y.rbegin())) << Describe(shape, images);
  }
}

TEST_P(Conv2d, ANanReachesOnlyTheWindowsThatHoldIt) {
  for (const auto& [groups, flags] : {std::pair{1U, 0U}, {1, KILN_FAST}, {16, 0}, {4, 0}}) {
    Case drawn(Square(16, 16, 3, groups), {1, 1, 5}, random_);
    drawn.x[16] = NAN;
    kiln_conv_options options = {};
    options.kernel = GetParam();
    options.flags = flags;
    options.activation = KILN_ACT_RELU;
    const Floats y = drawn.Run(options);
    for (size_t at = 0; at < y.size(); at++) {
      ASSERT_EQ(std::isnan(y[at]), at < 48 && at % 16 < 16 / groups) << at;
    }
  }
}

TEST_P(Conv2d, AnInfiniteWeightInThePaddingAddsNothing) {
  for (const size_t groups : {1, 2, 4}) {
    Case drawn(Square(4, 4, 3, groups), {1, 1, 1}, random_);
    kiln_conv_options options = {};
    options.kernel = GetParam();
    const Floats y = drawn.Run(options);
    for (size_t at = 0; at < drawn.weights.size(); at++) {
      if (at % 9 != 4) drawn.weights[at] = INFINITY;
    }
    EXPECT_EQ(drawn.Run(options), y) << groups;
  }
}

INSTANTIATE_TEST_SUITE_P(Kernels, Conv2d, testing::ValuesIn(RunnableKernels("f32-conv2d")),
                         KernelTestName);

TEST(Conv2dLayers, GroupsKeepToTheirChannels) {
  Random random(1);
  Case drawn(Square(2, 2, 1, 2), {1, 1, 1}, random);
  drawn.weights = {2, 3};
  drawn.bias.clear();
  drawn.x = {1, 10};
  EXPECT_EQ(drawn.Run({}), Floats({2, 30}));
}

TEST(Conv2dLayers, OnlyPackingWithTheFastFlagChoosesWinograd) {
  Random random(1);
  const Case drawn(Square(16, 16, 3), {1, 3, 3}, random);
  kiln_conv_options fast = {};
  fast.flags = KILN_FAST;
  const Floats usual = drawn.Run({});
  EXPECT_NE(drawn.Run(fast), usual);
  Floats y(usual.size());
  ASSERT_EQ(kiln_f32_conv2d(1, 3, 3, drawn.x.data(), drawn.Pack({}).data(), y.data(), &fast),
            KILN_OK);
  EXPECT_EQ(y, usual);
}

TEST(Conv2dLayers, OnlyWinogradNeedsAWorkspace) {
  Random random(1);
  const Case drawn(Square(16, 16, 3), {1, 9, 9}, random);
  char workspace[1];
  kiln_conv_options options = {};
  options.workspace = workspace;
  for (const uint32_t flags : {uint32_t{KILN_FAST}, 0U}) {
    options.flags = flags;
    Floats y = drawn.old_y;
    EXPECT_EQ(
        kiln_f32_conv2d(1, 9, 9, drawn.x.data(), drawn.Pack(options).data(), y.data(), &options),
        flags != 0 ? KILN_ERROR_BUFFER_TOO_SMALL : KILN_OK);
    EXPECT_EQ(y == drawn.old_y, flags != 0);
  }
}

TEST(Conv2dLayers, TheWorkspaceIsBoundedAndNeverShrinks) {
  Random random(1);
  for (size_t round = 0; round < ByEffort<size_t>(30, 3000, 30000); round++) {
    size_t sizes[5];  // Inputs, outputs, kernel, batch and side.
    for (size_t& size : sizes)
      size = 1 + random.Below(size_t{1} << random.Below(&size == sizes + 2 ? 4 : 11));
    const auto bytes = [&] {
      const kiln_conv2d_shape shape = Square(sizes[0], sizes[1], sizes[2]);
      size_t size = 0;
      const size_t side = sizes[4] + sizes[2] % 2;
      EXPECT_EQ(kiln_f32_conv2d_workspace_size(&shape, sizes[3], side, side, nullptr, &size),
                KILN_OK);
      return size;
    };
    const size_t before = bytes();
    ASSERT_LT(before, 2'000'000U);
    sizes[round % 5] += 1 + random.Below(3);
    ASSERT_GE(bytes(), before);
  }
}

TEST(Conv2dLayers, ABadShapeGetsAStatusAndWritesNothing) {
  const Floats weights(100);
  Floats packed(1000, kUntouched);
  const auto pack = [&](const kiln_conv2d_shape& shape, size_t bytes = 4000) {
    return kiln_f32_conv2d_pack(&shape, weights.data(), nullptr, packed.data(), bytes, nullptr);
  };
  EXPECT_EQ(pack(Square(0, 1, 1)), KILN_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(pack(Square(1, 1, 0)), KILN_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(pack(Square(3, 2, 1, 2)), KILN_ERROR_SHAPE_MISMATCH);
  EXPECT_EQ(pack(Square(2, 3, 1, 2)), KILN_ERROR_SHAPE_MISMATCH);
  EXPECT_EQ(pack(Square(SIZE_MAX / 2, 3, 1)), KILN_ERROR_SIZE_OVERFLOW);
  EXPECT_EQ(pack(Square(1, 1, SIZE_MAX / 32)), KILN_ERROR_SIZE_OVERFLOW);
  EXPECT_EQ(pack({1, 1, 1, {3, 3}, {}, {1, SIZE_MAX / 2 + 1}, {}, {}, {}}),
            KILN_ERROR_SIZE_OVERFLOW);
  EXPECT_EQ(pack({1, 1, 1, {1, 1}, {}, {}, {0, 0, SIZE_MAX, 0}, {}, {}}), KILN_ERROR_SIZE_OVERFLOW);
  EXPECT_EQ(pack({1, 1, 1, {1, 1}, {}, {}, {}, {}, {1}}), KILN_ERROR_UNKNOWN_FLAG);
  EXPECT_EQ(pack(Square(2, 2, 3), 100), KILN_ERROR_BUFFER_TOO_SMALL);
  EXPECT_EQ(kiln_f32_conv2d_pack(nullptr, weights.data(), nullptr, packed.data(), 4000, nullptr),
            KILN_ERROR_NULL_POINTER);
  EXPECT_EQ(packed, Floats(1000, kUntouched));
}

TEST(Conv2dLayers, ABadCallGetsAStatusAndWritesNothing) {
  Random random(1);
  const Case drawn({40, 2, 1, {3, 3}, {}, {}, {}, {}, {}}, {1, 9, 9}, random);
  const Floats packed = drawn.Pack({});
  Floats y(drawn.old_y.size(), kUntouched);
  const auto run = [&](Images in, const kiln_conv_options& options = {}) {
    return kiln_f32_conv2d(in.batch, in.height, in.width, drawn.x.data(), packed.data(), y.data(),
                           &options);
  };
  EXPECT_EQ(run({1, 2, 9}), KILN_ERROR_SHAPE_MISMATCH);
  EXPECT_EQ(run({1, 9, 0}), KILN_ERROR_SHAPE_MISMATCH);
  EXPECT_EQ(run({1, SIZE_MAX, 9}), KILN_ERROR_SIZE_OVERFLOW);
  EXPECT_EQ(run({SIZE_MAX / 81, 9, 9}), KILN_ERROR_SIZE_OVERFLOW);
  EXPECT_EQ(run({0, 9, 9}), KILN_OK);
  EXPECT_EQ(run(drawn.in, {KILN_GEMM_CLAMP, 0, 0, 0, nullptr, nullptr, 0, nullptr, 0, {}}),
            KILN_ERROR_UNKNOWN_FLAG);
  EXPECT_EQ(run(drawn.in, {0, KILN_ACT_CLAMP, 1, 0, nullptr, nullptr, 0, nullptr, 0, {}}),
            KILN_ERROR_INVALID_RANGE);
  EXPECT_EQ(run(drawn.in, {0, KILN_ACT_RELU, 0, 6, nullptr, nullptr, 0, nullptr, 0, {}}),
            KILN_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(kiln_f32_conv2d(1, 9, 9, nullptr, packed.data(), y.data(), nullptr),
            KILN_ERROR_NULL_POINTER);
  EXPECT_EQ(kiln_f32_conv2d(1, 9, 9, y.data(), packed.data(), y.data(), nullptr),
            KILN_ERROR_OVERLAP);
  EXPECT_EQ(kiln_f32_conv2d(1, 9, 9, drawn.x.data(), drawn.x.data(), y.data(), nullptr),
            KILN_ERROR_WRONG_PACKING);
  EXPECT_EQ(y, Floats(y.size(), kUntouched));
}

}  // namespace
}  // namespace kiln
