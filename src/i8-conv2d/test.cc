// 8-bit convolution against an integer reference, kernel by kernel, and what it refuses.
#include "test/harness/images.h"
#include "test/harness/quantized.h"

namespace kiln {
namespace {

enum Signs : uint8_t { kQs8, kQu8, kU8s8 };

// A layer with its operands. The weights are in PyTorch's order.
struct Case {
  Case(Signs signs, const kiln_conv2d_shape& shape, Images images, Random& random)
      : signs(signs), shape(shape), in(images), out(images) {
    EXPECT_EQ(kiln_conv2d_output_size(&shape, in.height, in.width, &out.height, &out.width),
              KILN_OK);
    weights = RandomBytes(shape.out_channels * Inputs() * Taps(), signs != kQu8, random);
    x = RandomBytes(in.pixels() * shape.in_channels, IsSigned(), random);
    bias = random.Vector<int32_t>(shape.out_channels * (random.Below(4) != 0), -30000, 30000);
    // Most outputs stay within the range.
    const double typical = 1 / (300 * std::sqrt(static_cast<double>(Inputs() * Taps())));
    scales =
        random.Vector<float>(random.Below(3) != 0 ? shape.out_channels : 1, typical / 2, typical);
    given.x_scale = given.y_scale = static_cast<float>(random.Uniform(0.02, 0.1));
    given.x_zero_point = RandomByte(IsSigned(), random);
    given.y_zero_point = Lowest(IsSigned()) + 64 + static_cast<int>(random.Below(128));
    given.weight_zero_point = signs == kQu8 ? 128 : 0;
    if (random.Below(2) == 0) given.weight_zero_point = RandomByte(signs != kQu8, random);
    given.rounding = static_cast<kiln_rounding>(random.Below(5) % 3);
  }

  bool IsSigned() const { return signs == kQs8; }
  size_t Groups() const { return std::max<size_t>(shape.groups, 1); }
  size_t Inputs() const { return shape.in_channels / Groups(); }
  size_t Taps() const { return shape.kernel[0] * shape.kernel[1]; }

  Bytes Ordered(uint32_t flags) const {
    Bytes ordered(weights.size());
    for (size_t at = 0; at < weights.size(); at++) {
      const size_t tap = at % Taps(), input = at / Taps() % Inputs(),
                   output = at / Taps() / Inputs();
      ordered[(flags & KILN_CONV_OHWI) != 0 ? (output * Taps() + tap) * Inputs() + input
              : (flags & KILN_CONV_HWIO) != 0
                  ? (tap * Inputs() + input) * shape.out_channels + output
                  : at] = weights[at];
    }
    return ordered;
  }

  kiln_status PackInto(void* packed, size_t size, const kiln_conv_options& options) const {
    kiln_requantization own = given;
    own.weight_scales = AtGuard(3, scales);
    own.weight_scale_count = scales.size();
    const uint8_t* data = AtGuard(1, Ordered(options.flags));
    if (signs == kQu8) {
      return kiln_qu8_conv2d_pack(&shape, data, AtGuard(2, bias), &own, packed, size, &options);
    }
    return (IsSigned() ? kiln_qs8_conv2d_pack : kiln_u8s8_conv2d_pack)(
        &shape, reinterpret_cast<const int8_t*>(data), AtGuard(2, bias), &own, packed, size,
        &options);
  }

  std::vector<int32_t> Pack(const kiln_conv_options& options) const {
    const decltype(&kiln_qs8_conv2d_packed_size) sizes[] = {
        kiln_qs8_conv2d_packed_size, kiln_qu8_conv2d_packed_size, kiln_u8s8_conv2d_packed_size};
    size_t size = 0;
    EXPECT_EQ(sizes[signs](&shape, &options, &size), KILN_OK);
    int32_t* packed = AtGuard(0, std::vector<int32_t>((size + 3) / 4, -1));
    EXPECT_EQ(PackInto(packed, size, options), KILN_OK);
    return {packed, packed + (size + 3) / 4};
  }

  kiln_status Call(Images images, const uint8_t* from, const void* packed, uint8_t* to,
                   const kiln_conv_options& options) const {
    const auto [batch, height, width] = images;
    if (IsSigned()) {
      return kiln_qs8_conv2d(batch, height, width, reinterpret_cast<const int8_t*>(from), packed,
                             reinterpret_cast<int8_t*>(to), &options);
    }
    return (signs == kQu8 ? kiln_qu8_conv2d : kiln_u8s8_conv2d)(batch, height, width, from, packed,
                                                                to, &options);
  }

  // With every buffer at a guard page.
  Bytes Run(kiln_conv_options options, bool at_end = true) const {
    const std::vector<int32_t> packed = Pack(options);
    const decltype(&kiln_qs8_conv2d_workspace_size) sizes[] = {kiln_qs8_conv2d_workspace_size,
                                                               kiln_qu8_conv2d_workspace_size,
                                                               kiln_u8s8_conv2d_workspace_size};
    EXPECT_EQ(
        sizes[signs](&shape, in.batch, in.height, in.width, &options, &options.workspace_size),
        KILN_OK);
    if (at_end) options.workspace = AtGuard(1, std::vector<char>(options.workspace_size, -1));
    const size_t count = out.pixels() * shape.out_channels;
    uint8_t* y = AtGuard(2, Bytes(count, 77), at_end);
    EXPECT_EQ(Call(in, AtGuard(3, x, at_end), AtGuard(0, packed, at_end), y, options), KILN_OK);
    return {y, y + count};
  }

  int Limit(float limit) const {
    const float steps = std::clamp(std::round(limit / given.y_scale), -300.0f, 300.0f);
    return std::clamp(given.y_zero_point + static_cast<int>(steps), Lowest(IsSigned()),
                      Lowest(IsSigned()) + 255);
  }

  void ExpectRight(const kiln_conv_options& options, const Bytes& y) const {
    const bool clamps = options.activation == KILN_ACT_CLAMP;
    const int low = Limit(clamps || options.activation == KILN_ACT_RELU ? options.min : -INFINITY);
    const int high = Limit(clamps ? options.max : INFINITY);
    const size_t outputs = shape.out_channels;
    for (size_t at = 0; at < y.size(); at++) {
      const size_t channel = at % outputs, first = channel / (outputs / Groups()) * Inputs();
      int64_t sum = bias.empty() ? 0 : bias[channel];
      EachTap(shape, in, out, at / outputs, [&](size_t tap, size_t pixel) {
        for (size_t i = 0; i < Inputs(); i++) {
          const int weight =
              ValueOf(weights[(channel * Inputs() + i) * Taps() + tap], signs != kQu8);
          sum +=
              int64_t{weight - given.weight_zero_point} *
              (ValueOf(x[pixel * shape.in_channels + first + i], IsSigned()) - given.x_zero_point);
        }
      });
      const float scale = scales[channel % scales.size()];
      const int64_t steps = Round(sum, given.x_scale * scale / given.y_scale,
                                  double{given.x_scale} * scale / given.y_scale, given.rounding);
      ASSERT_EQ(ValueOf(y[at], IsSigned()),
                std::clamp<int64_t>(steps + given.y_zero_point, low, high))
          << "at " << at << ", " << shape.in_channels << " to " << outputs << " in " << Groups()
          << ", signs " << +signs << ", rounding " << given.rounding << ", sum " << sum
          << ", scale " << scale << ", " << Describe(shape, in);
    }
  }

  Signs signs;
  kiln_conv2d_shape shape;
  Images in, out;
  Bytes weights, x;
  std::vector<int32_t> bias;
  std::vector<float> scales;
  kiln_requantization given = {};
};

kiln_conv2d_shape Square(size_t inputs, size_t outputs, size_t kernel, size_t groups = 1,
                         size_t stride = 1) {
  const size_t pad = kernel / 2;
  return {inputs, outputs, groups, {kernel, kernel}, {stride, stride}, {}, {pad, pad, pad, pad},
          {},     {}};
}

// One pixel whose sums are its biases.
Case OfSums(const std::vector<int32_t>& sums, float scale, kiln_rounding rounding) {
  Random random(1);
  Case drawn(kQs8, Square(1, sums.size(), 1), {1, 1, 1}, random);
  drawn.weights.assign(sums.size(), 0);
  drawn.bias = sums;
  drawn.scales = {scale};
  drawn.given = {1, 1, nullptr, 0, 0, 0, 0, rounding, {}};
  return drawn;
}

Bytes Signed(const std::vector<int8_t>& values) { return {values.begin(), values.end()}; }

class I8Conv2d : public KernelTest {
 protected:
  // Dense, grouped, depthwise and with a channel multiplier in turn.
  Case RandomCase(size_t round, size_t most_channels, size_t most_outputs) {
    const size_t kind = round % 4;
    kiln_conv2d_shape shape = {};
    shape.groups = 1 + random_.Below(kind == 0 ? 1 : kind == 2 ? 3 * most_channels : 5);
    shape.in_channels = shape.groups * (kind >= 2 ? 1 : 1 + random_.Below(most_channels));
    shape.out_channels = shape.groups * (kind == 2 ? 1 : 1 + random_.Below(most_channels));
    const Images images = RandomWindow(shape, round % 5 == 0 ? 1 : 6, most_outputs, random_);
    return {static_cast<Signs>(round % 3), shape, images, random_};
  }

  kiln_conv_options Plain() const {
    kiln_conv_options options = {};
    options.kernel = GetParam();
    return options;
  }

  kiln_conv_options RandomOptions() {
    const kiln_activation activations[] = {KILN_ACT_DEFAULT, KILN_ACT_RELU, KILN_ACT_CLAMP};
    const uint32_t orders[] = {0, KILN_CONV_OHWI, KILN_CONV_HWIO};
    kiln_conv_options options = Plain();
    options.flags = orders[random_.Below(3)];
    options.activation = activations[random_.Below(3)];
    if (options.activation == KILN_ACT_CLAMP) options.min = -3, options.max = 6;
    return options;
  }

  Random random_{3};
};

TEST_P(I8Conv2d, IsExactInsideItsBuffers) {
  OutputHash hash;
  const auto check = [&](const Case& drawn, bool is_hashed) {
    const kiln_conv_options options = RandomOptions();
    const Bytes y = drawn.Run(options, random_.Below(3) != 0);
    // The hashes hold an emulated kernel to a native one.
    if (TestEffort() != Effort::kQuick) drawn.ExpectRight(options, y);
    for (size_t i = 0; is_hashed && i < y.size(); i++) hash.Add(y[i]);
  };
  for (size_t round = 0; round < 24; round++) check(RandomCase(round, 7, 4), true);
  // Every height of patch, at whole and partial panels.
  for (size_t pixels = 1; pixels <= 17; pixels++) {
    for (const size_t groups : {1, 41}) {
      Case drawn(static_cast<Signs>(pixels % 3),
                 Square(groups == 1 ? 37 : 41, 41, groups == 1 ? 1 : 3, groups), {1, 1, pixels},
                 random_);
      if (pixels % 2 == 0) drawn.given.rounding = KILN_ROUND_FP32;
      check(drawn, true);
    }
  }
  // Winograd's method, with whole and partial tiles, in every height of patch.
  for (size_t width = 9; width <= 17; width++) {
    kiln_conv2d_shape shape = Square(32, width % 2 == 0 ? 16 : 33, 3);
    shape.padding[0] = width % 3 != 0 ? 1 : 3;
    check({static_cast<Signs>(width % 3), shape, {1, 2 + width % 2, width + 4}, random_}, true);
  }
  ReportRun(*GetParam(), hash);
  for (size_t round = 0; round < ByEffort<size_t>(0, 160, 3000) && !HasFailure(); round++) {
    check(RandomCase(round, round % 7 == 0 ? 40 : 12, 11), false);
  }
}

// Each crosses blocks of pixels, or tiles of columns or of channels.
TEST_P(I8Conv2d, LargeLayersAreExactOnAnyThreads) {
  if (TestEffort() == Effort::kQuick) GTEST_SKIP() << "These are large.";
  const std::pair<kiln_conv2d_shape, Images> layers[] = {
      {Square(3, 20, 7, 1, 2), {2, 41, 39}},
      {Square(130, 9, 3), {2, 10, 9}},
      {Square(64, 70, 3), {2, 13, 11}},
      {Square(896, 17, 3), {1, 8, 7}},
      {Square(16, 40, 1), {2, 30, 31}},
      {Square(30000, 5, 1), {9, 1, 1}},
      {Square(300, 1000, 1), {1, 1, 1}},
      {Square(70, 70, 3, 70), {2, 12, 81}},
      {Square(600, 600, 3, 600, 2), {3, 13, 14}},
      {Square(100, 300, 5, 100), {1, 9, 9}},
      {Square(20, 20, 31, 20), {1, 6, 19}},
      {{9, 9, 9, {2, 5}, {}, {3, 70}, {0, 600, 1, 2}, {}, {}}, {2, 8, 700}}};
  const bool is_best = GetParam() == RunnableKernels("i8-conv2d")[0];
  for (const auto& [shape, images] : layers) {
    const Case drawn(static_cast<Signs>(random_.Below(3)), shape, images, random_);
    kiln_conv_options options = RandomOptions();
    const Bytes y = drawn.Run(options);
    if (is_best) drawn.ExpectRight(options, y);
    const Threads threads(3);
    options.parallel = threads.parallel();
    options.kernel = nullptr;
    EXPECT_TRUE(drawn.Run(options) == y) << shape.in_channels << ", " << Describe(shape, images);
    EXPECT_GT(threads.most_tasks(), 1U) << shape.in_channels;
  }
}

TEST_P(I8Conv2d, RoundsEverySumAtEveryScale) {
  for (int round = 0; round < ByEffort(45, 900, 30000) && !HasFailure(); round++) {
    // Few digits give many ties.
    const double digits = round % 2 == 0 ? random_.Uniform(1, 2) : 1 + round / 2 % 4 * 0.25;
    const auto scale =
        static_cast<float>(std::ldexp(digits, static_cast<int>(random_.Below(50)) - 37));
    std::vector<int32_t> sums = {0, 1, -1, INT32_MAX, INT32_MIN};
    while (sums.size() < 64) {
      const double near_tie =
          (std::floor(random_.Uniform(-140, 140)) + 0.5) / scale + random_.Uniform(-2, 2);
      sums.push_back(static_cast<int32_t>(std::clamp<double>(near_tie, INT32_MIN, INT32_MAX)));
    }
    Case drawn = OfSums(sums, scale, round % 3);
    if (round % 4 == 0) drawn.given.y_scale = 1.1f;
    drawn.ExpectRight(Plain(), drawn.Run(Plain()));
  }
}

TEST_P(I8Conv2d, GivesTheKnownAnswers) {
  EXPECT_EQ(OfSums({5, 10, -10}, 0.25f, KILN_ROUND_FP32).Run(Plain()), Signed({1, 2, -2}));
  EXPECT_EQ(OfSums({5, 10, -10}, 0.25f, KILN_ROUND_RNDNU).Run(Plain()), Signed({1, 3, -2}));
  EXPECT_EQ(OfSums({5, 10, -10}, 0.25f, KILN_ROUND_TFLITE).Run(Plain()), Signed({2, 3, -3}));
  for (const kiln_rounding rounding : {KILN_ROUND_FP32, KILN_ROUND_RNDNU, KILN_ROUND_TFLITE}) {
    EXPECT_EQ(OfSums({0, 1, -1}, 300, rounding).Run(Plain()), Signed({0, 127, -128}));
    Case extreme = OfSums({0, 1, -1}, 3e38f, rounding);
    extreme.given.x_scale = 3e38f;
    EXPECT_EQ(extreme.Run(Plain()), Signed({0, 127, -128}));
    extreme.scales = {extreme.given.x_scale = 1e-44f};
    EXPECT_EQ(extreme.Run(Plain()), Signed({0, 0, 0}));
  }
  // The padding is the zero point.
  Case padded = OfSums({0}, 1, KILN_ROUND_FP32);
  padded.shape = {1, 1, 1, {1, 3}, {}, {}, {0, 1, 0, 1}, {}, {}};
  padded.in = padded.out = {1, 1, 2};
  padded.weights = {1, 1, 1};
  padded.x = Signed({-8, -7});
  padded.given.x_zero_point = -10;
  EXPECT_EQ(padded.Run(Plain()), Signed({5, 5}));
  // Limits round with ties away from zero.
  kiln_conv_options options = Plain();
  options.activation = KILN_ACT_CLAMP;
  options.min = -2.5f, options.max = 2.5f;
  EXPECT_EQ(OfSums({9, -9}, 1, KILN_ROUND_FP32).Run(options), Signed({3, -3}));
}

// Pairs of such products saturate x86's multiply of bytes, and their weights do not fit a byte.
TEST_P(I8Conv2d, TheLargestProductsAreExact) {
  for (size_t round = 0; round < 24 && !HasFailure(); round++) {
    const auto signs = static_cast<Signs>(round % 3);
    // The most inputs that Winograd's method takes.
    const bool is_deep = round % 2 == 0 && TestEffort() != Effort::kQuick;
    Case drawn(signs, is_deep ? Square(896, 16, 3) : Square(16, 16, 3, round % 2 == 0 ? 1 : 16),
               {1, 4, 4}, random_);
    const int x_low = Lowest(signs == kQs8), weight_low = Lowest(signs != kQu8);
    const int x_far = round / 6 % 2 == 0 ? 255 : 0, weight_far = round < 12 ? 255 : 0;
    std::fill(drawn.x.begin(), drawn.x.end(), x_low + x_far);
    std::fill(drawn.weights.begin(), drawn.weights.end(), weight_low + weight_far);
    drawn.given.x_zero_point = x_low + 255 - x_far;
    drawn.given.weight_zero_point = weight_low + 255 - weight_far;
    drawn.scales = {2e-4f / static_cast<float>(drawn.Inputs())};
    drawn.ExpectRight(Plain(), drawn.Run(Plain()));
  }
}

INSTANTIATE_TEST_SUITE_P(Kernels, I8Conv2d, testing::ValuesIn(RunnableKernels("i8-conv2d")),
                         KernelTestName);

TEST(I8Conv2dLayers, BadQuantizationGetsAStatusAndWritesNothing) {
  std::vector<int32_t> packed(2000, 77);
  const auto pack = [&](const auto& spoil, const kiln_conv_options& options = {}) {
    Case drawn = OfSums({1, 2, 3}, 1, KILN_ROUND_FP32);
    spoil(drawn);
    return drawn.PackInto(packed.data(), 8000, options);
  };
  for (const float bad : {0.0f, -1.0f, INFINITY, NAN}) {
    EXPECT_EQ(pack([&](Case& c) { c.given.x_scale = bad; }), KILN_ERROR_INVALID_SCALE);
    EXPECT_EQ(pack([&](Case& c) { c.given.y_scale = bad; }), KILN_ERROR_INVALID_SCALE);
    EXPECT_EQ(pack([&](Case& c) { c.scales = {1, 1, bad}; }), KILN_ERROR_INVALID_SCALE);
  }
  EXPECT_EQ(pack([](Case& c) { c.scales = {1, 1}; }), KILN_ERROR_SHAPE_MISMATCH);
  EXPECT_EQ(pack([](Case& c) { c.given.x_zero_point = 128; }), KILN_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(pack([](Case& c) { c.given.y_zero_point = -129; }), KILN_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(pack([](Case& c) { c.signs = kU8s8, c.given.weight_zero_point = 128; }),
            KILN_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(pack([](Case& c) { c.signs = kQu8, c.given.weight_zero_point = -1; }),
            KILN_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(pack([](Case& c) { c.given.rounding = 3; }), KILN_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(pack([](Case& c) { c.given.reserved[3] = 1; }), KILN_ERROR_UNKNOWN_FLAG);
  EXPECT_EQ(pack([](Case& c) { c.weights[2] = 127, c.bias[2] = INT32_MAX - 127 * 127 + 1; }),
            KILN_ERROR_SUM_OVERFLOW);
  EXPECT_EQ(pack([](Case& c) { c.weights[2] = 127, c.bias[2] = INT32_MIN + 127 * 128 - 1; }),
            KILN_ERROR_SUM_OVERFLOW);
  const auto as_is = [](Case&) {};
  EXPECT_EQ(
      pack(as_is, {KILN_CONV_OHWI | KILN_CONV_HWIO, 0, 0, 0, nullptr, nullptr, 0, nullptr, 0, {}}),
      KILN_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(pack(as_is, {KILN_GEMM_ACCUMULATE, 0, 0, 0, nullptr, nullptr, 0, nullptr, 0, {}}),
            KILN_ERROR_UNKNOWN_FLAG);
  EXPECT_EQ(pack(as_is, {0, KILN_ACT_TANH, 0, 0, nullptr, nullptr, 0, nullptr, 0, {}}),
            KILN_ERROR_UNKNOWN_ACTIVATION);
  EXPECT_EQ(packed, std::vector<int32_t>(2000, 77));

  Case largest = OfSums({INT32_MAX - 127 * 127}, 0x1p-25f, KILN_ROUND_FP32);
  largest.weights = largest.x = {127};
  EXPECT_EQ(largest.Run({}), Bytes{64});
}

TEST(I8Conv2dLayers, ABadCallGetsAStatusAndWritesNothing) {
  Random random(1);
  Case drawn(kQu8, {400, 2, 1, {3, 3}, {}, {}, {}, {}, {}}, {1, 9, 9}, random);
  const kiln_conv_options relu = {0, KILN_ACT_RELU, 0, 0, nullptr, nullptr, 0, nullptr, 0, {}};
  const std::vector<int32_t> packed = drawn.Pack({}), activated = drawn.Pack(relu);
  Bytes y(drawn.x.size(), 77);
  const auto run = [&](Images in, const kiln_conv_options& options = {}) {
    return drawn.Call(in, drawn.x.data(), packed.data(), y.data(), options);
  };
  char workspace[1];
  EXPECT_EQ(run({1, 2, 9}), KILN_ERROR_SHAPE_MISMATCH);
  EXPECT_EQ(run({SIZE_MAX / 81, 9, 9}), KILN_ERROR_SIZE_OVERFLOW);
  EXPECT_EQ(run({0, 9, 9}), KILN_OK);
  EXPECT_EQ(run(drawn.in, {0, 0, 0, 0, nullptr, workspace, 1, nullptr, 0, {}}),
            KILN_ERROR_BUFFER_TOO_SMALL);
  EXPECT_EQ(run(drawn.in, {0, KILN_ACT_CLAMP, NAN, 0, nullptr, nullptr, 0, nullptr, 0, {}}),
            KILN_ERROR_INVALID_RANGE);
  EXPECT_EQ(run(drawn.in, {0, KILN_ACT_RELU, 0, 6, nullptr, nullptr, 0, nullptr, 0, {}}),
            KILN_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(drawn.Call(drawn.in, nullptr, packed.data(), y.data(), {}), KILN_ERROR_NULL_POINTER);
  EXPECT_EQ(drawn.Call(drawn.in, y.data(), packed.data(), y.data(), {}), KILN_ERROR_OVERLAP);
  EXPECT_EQ(drawn.Call(drawn.in, drawn.x.data(), activated.data(), y.data(), {}),
            KILN_ERROR_OPTIONS_MISMATCH);
  drawn.signs = kU8s8;
  EXPECT_EQ(run(drawn.in), KILN_ERROR_WRONG_PACKING);
  EXPECT_EQ(y, Bytes(y.size(), 77));
}

TEST(I8Conv2dLayers, TheWorkspaceNeverShrinks) {
  Random random(1);
  for (size_t round = 0; round < ByEffort<size_t>(30, 3000, 30000); round++) {
    size_t sizes[5];  // Inputs, outputs, kernel, batch and side.
    for (size_t& size : sizes)
      size = 1 + random.Below(size_t{1} << random.Below(&size == sizes + 2 ? 4 : 11));
    const auto bytes = [&] {
      const kiln_conv2d_shape shape = Square(sizes[0], sizes[1], sizes[2]);
      size_t size = 0;
      const size_t side = sizes[4] + sizes[2] % 2;
      EXPECT_EQ(kiln_qs8_conv2d_workspace_size(&shape, sizes[3], side, side, nullptr, &size),
                KILN_OK);
      return size;
    };
    const size_t before = bytes();
    sizes[round % 5] += 1 + random.Below(3);
    ASSERT_GE(bytes(), before);
  }
}

}  // namespace
}  // namespace kiln
