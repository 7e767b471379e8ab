// 8-bit pooling against an integer reference, kernel by kernel, and what it refuses.
#include "test/harness/images.h"
#include "test/harness/quantized.h"

namespace kiln {
namespace {

enum Kind : uint8_t { kMax, kAverage, kGlobal };

struct Case {
  kiln_status Call(const uint8_t* from, uint8_t* to) const {
    const auto [batch, height, width] = in;
    const auto* x8 = reinterpret_cast<const int8_t*>(from);
    auto* y8 = reinterpret_cast<int8_t*>(to);
    const size_t channels = shape.channels;
    if (kind == kMax) {
      return is_signed ? kiln_qs8_max_pool2d(&shape, batch, height, width, x8, y8, &options)
                       : kiln_qu8_max_pool2d(&shape, batch, height, width, from, to, &options);
    }
    if (kind == kAverage) {
      return is_signed
                 ? kiln_qs8_average_pool2d(&shape, batch, height, width, x8, y8, &given, &options)
                 : kiln_qu8_average_pool2d(&shape, batch, height, width, from, to, &given,
                                           &options);
    }
    return is_signed ? kiln_qs8_global_average_pool2d(batch, height, width, channels, x8, y8,
                                                      &given, &options)
                     : kiln_qu8_global_average_pool2d(batch, height, width, channels, from, to,
                                                      &given, &options);
  }

  Images Out() const {
    Images out = in;
    EXPECT_EQ(
        kiln_pool2d_output_size(&shape, in.height, in.width, &options, &out.height, &out.width),
        KILN_OK);
    return out;
  }

  Bytes Run(bool at_end = true) const {
    const size_t count = Out().pixels() * shape.channels;
    uint8_t* y = AtGuard(2, Bytes(count, 77), at_end);
    EXPECT_EQ(Call(AtGuard(3, x, at_end), y), KILN_OK);
    return {y, y + count};
  }

  // Of values that sum to `sum`, less their zero point.
  int64_t Mean(int64_t sum, int64_t count) const {
    if (given.rounding != KILN_ROUND_TFLITE) {
      const float scale = given.x_scale / (given.y_scale * static_cast<float>(count));
      return Round(sum, scale, 0, given.rounding) + given.y_zero_point;
    }
    if (kind == kAverage) {
      return std::llround(static_cast<double>(sum + count * given.x_zero_point) /
                          static_cast<double>(count));
    }
    int exponent = 0;
    const double fraction = std::frexp(double{given.x_scale} / given.y_scale, &exponent);
    const int shift = std::ilogb(static_cast<double>(count));
    const int64_t factor = (std::llround(std::ldexp(fraction, 31)) << shift) / count;
    return RoundTwice(sum, factor, exponent - shift) + given.y_zero_point;
  }

  void ExpectRight(const Bytes& y) const {
    const Images out = Out();
    for (size_t at = 0; at < y.size(); at++) {
      int64_t sum = 0, taps = 0, largest = Lowest(is_signed);
      const size_t padded = EachTap(shape, in, out, at / shape.channels, [&](size_t, size_t pixel) {
        const int value = ValueOf(x[pixel * shape.channels + at % shape.channels], is_signed);
        sum += value - given.x_zero_point;
        largest = std::max<int64_t>(largest, value);
        taps++;
      });
      if ((options.flags & KILN_POOL_COUNT_PADDING) != 0) taps = static_cast<int64_t>(padded);
      const int64_t wanted = kind == kMax ? largest : Mean(sum, std::max<int64_t>(taps, 1));
      ASSERT_EQ(ValueOf(y[at], is_signed),
                std::clamp<int64_t>(wanted, Lowest(is_signed), Lowest(is_signed) + 255))
          << "at " << at << " of " << shape.channels << " channels, kind " << +kind << ", rounding "
          << given.rounding << ", " << Describe(shape, in);
    }
  }

  Kind kind = kMax;
  bool is_signed = true;
  kiln_pool2d_shape shape = {};
  Images in = {};
  Bytes x;
  kiln_requantization given = {1, 1, nullptr, 0, 0, 0, 0, KILN_ROUND_FP32, {}};
  kiln_pool_options options = {};
};

Case Whole(Kind kind, Images in, size_t channels) {
  Case whole;
  whole.kind = kind;
  whole.in = in;
  whole.shape = {channels, {in.height, in.width}, {}, {}, {}, {}};
  return whole;
}

class I8Pool2d : public KernelTest {
 protected:
  Case RandomCase(size_t round) {
    const Images images = {1 + random_.Below(2), 1 + random_.Below(8), 1 + random_.Below(8)};
    Case drawn =
        Whole(static_cast<Kind>(round % 3), images, 1 + random_.Below(round % 2 == 0 ? 70 : 9));
    drawn.options.kernel = GetParam();
    if (drawn.kind != kGlobal) {
      drawn.in = RandomWindow(drawn.shape, 3, 9, random_);
      drawn.options.flags = static_cast<uint32_t>(random_.Below(4)) * KILN_POOL_CEIL;
    }
    drawn.is_signed = random_.Below(2) == 0;
    drawn.x = RandomBytes(drawn.in.pixels() * drawn.shape.channels, drawn.is_signed, random_);
    kiln_requantization& given = drawn.given;
    given.rounding = static_cast<kiln_rounding>(round / 3 % 3);
    given.x_zero_point = given.y_zero_point = RandomByte(drawn.is_signed, random_);
    if (random_.Below(2) == 0 && (drawn.kind == kGlobal || given.rounding != KILN_ROUND_TFLITE)) {
      given.y_scale = static_cast<float>(random_.Uniform(0.3, 2));
      given.y_zero_point = RandomByte(drawn.is_signed, random_);
    }
    return drawn;
  }

  Random random_{5};
};

TEST_P(I8Pool2d, IsExactInsideItsBuffers) {
  OutputHash hash;
  for (size_t round = 0; round < ByEffort<size_t>(27, 450, 9000) && !HasFailure(); round++) {
    const Case drawn = RandomCase(round);
    const Bytes y = drawn.Run(random_.Below(3) != 0);
    if (TestEffort() != Effort::kQuick) drawn.ExpectRight(y);
    for (size_t i = 0; round < 27 && i < y.size(); i++) hash.Add(y[i]);
  }
  ReportRun(*GetParam(), hash);
}

TEST_P(I8Pool2d, TiesFollowTheRounding) {
  Case ties = Whole(kAverage, {1, 1, 2}, 3);
  ties.options.kernel = GetParam();
  ties.x = {0, 255, 254, 1, 0, 255};  // Means of 0.5, -0.5 and -1.5.
  EXPECT_EQ(ties.Run(), (Bytes{0, 0, 254}));
  ties.given.rounding = KILN_ROUND_RNDNU;
  EXPECT_EQ(ties.Run(), (Bytes{1, 0, 255}));
  ties.given.rounding = KILN_ROUND_TFLITE;
  EXPECT_EQ(ties.Run(), (Bytes{1, 255, 254}));
}

INSTANTIATE_TEST_SUITE_P(Kernels, I8Pool2d, testing::ValuesIn(RunnableKernels("i8-pool2d")),
                         KernelTestName);

TEST(I8Pool2dLayers, LargeImagesAreExactOnAnyThreads) {
  if (TestEffort() == Effort::kQuick) GTEST_SKIP() << "These are large.";
  Random random(1);
  const Threads threads(3);
  for (const Kind kind : {kMax, kAverage, kGlobal}) {
    Case drawn = Whole(kind, {2, 50, 50}, 70);
    if (kind != kGlobal) drawn.shape.kernel[0] = drawn.shape.kernel[1] = 3;
    drawn.x = RandomBytes(drawn.in.pixels() * 70, true, random);
    drawn.options.parallel = threads.parallel();
    drawn.ExpectRight(drawn.Run());
  }
  EXPECT_GT(threads.most_tasks(), 1U);
  // The largest window, a step below a tie and at it.
  Case vast = Whole(kAverage, {1, 2, (1 << 20) - 1}, 1);
  vast.is_signed = false;
  vast.given.rounding = KILN_ROUND_TFLITE;
  vast.x.assign(vast.in.width - 1, 255);
  vast.x.resize(vast.in.pixels(), 254);
  EXPECT_EQ(vast.Run(), Bytes{254});
  vast.x.back() = 255;
  EXPECT_EQ(vast.Run(), Bytes{255});
}

TEST(I8Pool2dLayers, ABadCallGetsAStatusAndWritesNothing) {
  Bytes x(8), y(8, 77);
  const auto run = [&](Kind kind, const auto& spoil) {
    Case drawn = Whole(kind, {1, 2, 2}, 2);
    spoil(drawn);
    return drawn.Call(x.data(), y.data());
  };
  for (const Kind kind : {kAverage, kGlobal}) {
    EXPECT_EQ(run(kind, [](Case& c) { c.given.y_scale = NAN; }), KILN_ERROR_INVALID_SCALE);
    EXPECT_EQ(run(kind, [](Case& c) { c.given.x_zero_point = 128; }), KILN_ERROR_INVALID_ARGUMENT);
    EXPECT_EQ(run(kind, [](Case& c) { c.given.weight_scale_count = 1; }),
              KILN_ERROR_INVALID_ARGUMENT);
  }
  EXPECT_EQ(
      run(kAverage, [](Case& c) { c.given.rounding = KILN_ROUND_TFLITE, c.given.y_scale = 2; }),
      KILN_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(run(kAverage, [](Case& c) { c = Whole(kAverage, {1, 1025, 2048}, 1); }),
            KILN_ERROR_SUM_OVERFLOW);
  EXPECT_EQ(run(kGlobal, [](Case& c) { c.in = {1, 4097, 2048}; }), KILN_ERROR_SUM_OVERFLOW);
  EXPECT_EQ(run(kMax, [](Case& c) { c.in.width = 1; }), KILN_ERROR_SHAPE_MISMATCH);
  EXPECT_EQ(run(kMax, [](Case& c) { c.options.flags = KILN_FAST; }), KILN_ERROR_UNKNOWN_FLAG);
  EXPECT_EQ(Whole(kMax, {1, 2, 2}, 2).Call(y.data(), y.data()), KILN_ERROR_OVERLAP);
  EXPECT_EQ(y, Bytes(8, 77));
}

}  // namespace
}  // namespace kiln
