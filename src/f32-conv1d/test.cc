// Streaming convolutions against one plain chain of sums, kernel by kernel, and what they refuse.
#include <cmath>
#include <limits>
#include <tuple>

#if defined(__aarch64__) && defined(__linux__)
#include <sys/prctl.h>
#define KILN_TEST_SETS_SVE_LENGTH
#endif

#include "gen/families.h"
#include "test/harness/matrix.h"

namespace kiln {
namespace {

constexpr float kNan = std::numeric_limits<float>::quiet_NaN();

using Floats = std::vector<float>;
using Bytes = std::vector<char>;

kiln_conv1d_shape ShapeOf(size_t in, size_t out, size_t groups, size_t kernel, size_t dilation) {
  return {in, out, groups, kernel, dilation, {}};
}

std::string Describe(const kiln_conv1d_shape& shape) {
  return (testing::Message() << shape.in_channels << " to " << shape.out_channels << ", groups "
                             << shape.groups << ", kernel " << shape.kernel << ", dilation "
                             << shape.dilation)
      .GetString();
}

bool SameBits(const Floats& a, const Floats& b) {
  return a.size() == b.size() && std::memcmp(a.data(), b.data(), a.size() * sizeof(float)) == 0;
}

// A layer, and a whole signal of [channel, length] with the y that it starts from.
struct Problem {
  Problem(const kiln_conv1d_shape& given, size_t samples, bool has_bias, Random& random)
      : shape(given),
        length(samples),
        weights(random.Vector<float>(
            shape.out_channels * shape.in_channels / shape.groups * shape.kernel, -1, 1)),
        bias(random.Vector<float>(has_bias ? shape.out_channels : 0, -1, 1)),
        x(random.Vector<float>(shape.in_channels * length, -1, 1)),
        old_y(random.Vector<float>(shape.out_channels * length, -1, 1)) {}

  // Whether `actual` is within the standard bound; and but for class approx, has the chain's bits.
  bool Matches(size_t output, size_t time, bool accumulates, kiln_class arithmetic,
               float actual) const {
    const size_t inputs = shape.in_channels / shape.groups;
    const size_t first = output / (shape.out_channels / shape.groups) * inputs;
    const float old = accumulates ? old_y[output * length + time] : 0;
    const float own_bias = bias.empty() ? 0 : bias[output];
    float chain = old + own_bias;
    double exact = static_cast<double>(old) + own_bias;
    double magnitude = std::abs(old) + std::abs(own_bias);
    for (size_t tap = 0; tap < shape.kernel; tap++) {
      const size_t delay = (shape.kernel - 1 - tap) * shape.dilation;
      for (size_t input = 0; input < inputs && delay <= time; input++) {
        const float w = weights[(output * inputs + input) * shape.kernel + tap];
        const float sample = x[(first + input) * length + time - delay];
        chain = arithmetic == KILN_CLASS_FMA ? std::fma(w, sample, chain) : chain + w * sample;
        exact += static_cast<double>(w) * sample;
        magnitude += std::abs(static_cast<double>(w) * sample);
      }
    }
    const double rounding = static_cast<double>(inputs * shape.kernel + 2) * 0x1p-24;
    if (!(std::abs(actual - exact) <= rounding / (1 - rounding) * magnitude)) return false;
    return arithmetic == KILN_CLASS_APPROX || actual == chain;
  }

  kiln_conv1d_shape shape;
  size_t length;
  Floats weights, bias, x, old_y;
};

class F32Conv1d : public KernelTest {
 protected:
  kiln_conv_options Options(uint32_t flags = 0) const {
    kiln_conv_options options = {};
    options.kernel = GetParam();
    options.flags = flags;
    return options;
  }

  // Runs the signal in blocks of `next_block()` samples, with every buffer at a guard page.
  template <typename NextBlock>
  Floats Stream(const Problem& problem, const kiln_conv_options& options, NextBlock next_block) {
    const kiln_conv1d_shape& shape = problem.shape;
    const bool at_end = random_.Below(4) != 0;
    size_t size = 0;
    EXPECT_EQ(kiln_f32_conv1d_packed_size(&shape, &options, &size), KILN_OK);
    void* packed = std::memset(SharedArena(0).Place<char>(size, at_end), 0xFF, size);
    EXPECT_EQ(kiln_f32_conv1d_pack(&shape, AtGuard(2, problem.weights), AtGuard(3, problem.bias),
                                   packed, size, &options),
              KILN_OK);
    EXPECT_EQ(kiln_f32_conv1d_history_size(&shape, &options, &size), KILN_OK);
    void* history = std::memset(SharedArena(1).Place<char>(size, at_end), 0xFF, size);
    EXPECT_EQ(kiln_f32_conv1d_history_reset(&shape, history, size, &options), KILN_OK);
    if (shape.kernel == 1 && random_.Below(2) == 0) history = nullptr;

    const bool accumulates = (options.flags & KILN_GEMM_ACCUMULATE) != 0;
    Floats result(problem.old_y.size());
    for (size_t done = 0, count = 0; done < problem.length && !HasFailure(); done += count) {
      count = std::min<size_t>(next_block(), problem.length - done);
      const auto gap = [&] { return random_.Below(2) * random_.Below(6); };
      const Matrix<float> x(SharedArena(3), shape.in_channels, count, false, gap(), at_end);
      const Matrix<float> y(SharedArena(2), shape.out_channels, count, false, gap(), at_end);
      std::fill_n(x.data, x.size, kNan);
      std::fill_n(y.data, y.size, kNan);
      for (size_t row = 0; row < shape.in_channels; row++) {
        std::copy_n(&problem.x[row * problem.length + done], count, x.At(row, 0));
      }
      for (size_t row = 0; accumulates && row < shape.out_channels; row++) {
        std::copy_n(&problem.old_y[row * problem.length + done], count, y.At(row, 0));
      }
      EXPECT_EQ(
          kiln_f32_conv1d(count, x.data, x.stride, packed, history, y.data, y.stride, &options),
          KILN_OK);
      for (size_t row = 0; count != 0 && row < shape.out_channels; row++) {
        std::copy_n(y.At(row, 0), count, &result[row * problem.length + done]);
        for (size_t j = count; j < y.stride && row + 1 < shape.out_channels; j++) {
          EXPECT_TRUE(std::isnan(*y.At(row, j))) << "between rows, " << Describe(shape);
        }
      }
    }
    return result;
  }

  Floats Whole(const Problem& problem, const kiln_conv_options& options) {
    return Stream(problem, options, [&] { return problem.length; });
  }

  // Holds the signal in one block against the reference, and in random blocks against that.
  void Check(const kiln_conv1d_shape& shape, size_t length, size_t longest_block) {
    const Problem problem(shape, length, random_.Below(4) != 0, random_);
    const bool accumulates = random_.Below(2) == 0;
    const kiln_conv_options options = Options(accumulates ? KILN_GEMM_ACCUMULATE : 0);
    const Floats whole = Whole(problem, options);
    // The reference is slow, so a large layer is checked at outputs spread over all of it.
    const size_t step =
        1 + problem.weights.size() * length / ByEffort<size_t>(4'000, 200'000, 10'000'000);
    for (size_t at = random_.Below(step); at < whole.size();
         at += 1 + random_.Below(2 * step - 1)) {
      ASSERT_TRUE(
          problem.Matches(at / length, at % length, accumulates, GetParam()->arithmetic, whole[at]))
          << Describe(shape) << " at " << at / length << ", " << at % length;
    }
    const auto any_length = [&] { return random_.Below(longest_block + 1); };
    ASSERT_TRUE(SameBits(Stream(problem, options, any_length), whole)) << Describe(shape);
  }

  Random random_{5};
};

TEST_P(F32Conv1d, EveryPatchWithTimeInTheLanes) {
  for (const size_t outputs : {1, 2, 3, 4, 7, 21}) {
    for (size_t length = 1; length < 200; length += ByEffort<size_t>(29, 1, 1)) {
      ASSERT_NO_FATAL_FAILURE(Check(ShapeOf(2, outputs, 1, 1 + length % 2, 1), length, length));
    }
  }
}

TEST_P(F32Conv1d, EveryPatchWithChannelsInTheLanes) {
  for (size_t length = 1; length <= ByEffort<size_t>(5, 17, 33); length++) {
    for (size_t outputs = length; outputs < 270; outputs += ByEffort<size_t>(67, 7, 1)) {
      ASSERT_NO_FATAL_FAILURE(Check(ShapeOf(2, outputs, 1, 2, 1), length, 2));
    }
  }
}

TEST_P(F32Conv1d, AnyShapeInAnyBlocks) {
  for (size_t round = 0; round < ByEffort<size_t>(10, 400, 4000); round++) {
    const size_t groups = 1 + random_.Below(2) * random_.Below(4);
    const size_t most = round % 5 == 4 && TestEffort() != Effort::kQuick ? 40 : 6;
    const size_t in = groups * (1 + random_.Below(most)), out = groups * (1 + random_.Below(most));
    const size_t kernel = 1 + random_.Below(5), dilation = 1 + random_.Below(round % 2 ? 4 : 100);
    const size_t length = 1 + random_.Below(ByEffort<size_t>(200, 1000, 3000));
    ASSERT_NO_FATAL_FAILURE(
        Check(ShapeOf(in, out, groups, kernel, dilation), length, size_t{4} << round % 8));
  }
}

// Spans on each side of a chunk, for several laps of each kind of ring.
TEST_P(F32Conv1d, TheRingGoesRound) {
  const auto spans = ByEffort<std::vector<size_t>>(
      {65}, {1, 15, 16, 17, 63, 64, 65, 255, 256, 257, 700}, {1, 16, 17, 64, 65, 256, 257, 3000});
  for (const size_t span : spans) {
    for (const size_t block : {3, 70, 300}) {
      if (block == 3 && TestEffort() == Effort::kQuick) continue;
      const size_t length = ByEffort<size_t>(2, 4, 4) * (span + 128);
      ASSERT_NO_FATAL_FAILURE(Check(ShapeOf(8, 1, 1, 2, span), length, block));
      ASSERT_NO_FATAL_FAILURE(Check(ShapeOf(16, 16, 16, 2, span), length, block));
      ASSERT_NO_FATAL_FAILURE(Check(ShapeOf(1, 1, 1, 3, 2 * span), 4 * length, block));
    }
  }
}

TEST_P(F32Conv1d, LongFilters) {
  ASSERT_NO_FATAL_FAILURE(Check(ShapeOf(1, 1, 1, 258, 1), ByEffort<size_t>(300, 2000, 9000), 99));
  if (TestEffort() == Effort::kQuick) return;
  ASSERT_NO_FATAL_FAILURE(Check(ShapeOf(1, 1, 1, 2048, 1), 7000, 300));
  ASSERT_NO_FATAL_FAILURE(Check(ShapeOf(2, 6, 2, 301, 3), 3000, 300));
}

TEST_P(F32Conv1d, Depthwise) {
  for (size_t channels = 2; channels < 300; channels += ByEffort<size_t>(131, 13, 1)) {
    const size_t kernel = 1 + channels % ByEffort<size_t>(3, 32, 32);
    const kiln_conv1d_shape shape = ShapeOf(channels, channels, channels, kernel, 1 + channels % 3);
    ASSERT_NO_FATAL_FAILURE(Check(shape, ByEffort<size_t>(37, 300, 300), 20));
  }
}

TEST_P(F32Conv1d, WideLayers) {
  ASSERT_NO_FATAL_FAILURE(Check(ShapeOf(96, 67, 1, 4, 2), ByEffort<size_t>(18, 150, 150), 9));
  if (TestEffort() == Effort::kQuick) return;
  ASSERT_NO_FATAL_FAILURE(Check(ShapeOf(512, 512, 1, 3, 1), 70, 8));
  ASSERT_NO_FATAL_FAILURE(Check(ShapeOf(260, 300, 2, 2, 70), 300, 40));
  ASSERT_NO_FATAL_FAILURE(Check(ShapeOf(512, 3, 1, 1, 1), 100, 40));
}

TEST_P(F32Conv1d, ActivationsAreThoseOfItsClass) {
  const uint32_t flags = GetParam()->arithmetic == KILN_CLASS_PLAIN ? KILN_REPRODUCIBLE : 0;
  for (const kiln_conv1d_shape& shape : {ShapeOf(2, 3, 1, 2, 1), ShapeOf(17, 17, 17, 2, 1)}) {
    const Problem problem(shape, ByEffort<size_t>(19, 83, 83), true, random_);
    kiln_conv_options options = Options(KILN_GEMM_ACCUMULATE);
    const Floats sums = Whole(problem, options);
    Floats expected = sums;
    const std::tuple<const char*, const char*, kiln_activation> all[] = {KILN_ALL_ACTIVATIONS};
    for (const auto& [name, op, number] : all) {
      if (number == KILN_ACT_HARD_SIGMOID || number == KILN_ACT_CLAMP ||
          number == KILN_ACT_LEAKY_RELU)
        continue;
      ASSERT_EQ(kiln_activation_from_name(name, &options.activation), KILN_OK);
      const kiln_kernel* kernel = kiln_activation_kernel(name, "f32", kiln_cpu_detect(), flags);
      reinterpret_cast<kiln_f32_vtanh_ukernel_fn>(kernel->function)(sums.size(), sums.data(),
                                                                    expected.data());
      EXPECT_TRUE(SameBits(Stream(problem, options, [] { return 16; }), expected)) << name;
    }
    kiln_conv_options leaky = options;
    leaky.activation = KILN_ACT_LEAKY_RELU;
    leaky.slope = 0.1F;
    for (size_t i = 0; i < sums.size(); i++) expected[i] = sums[i] < 0 ? sums[i] * 0.1F : sums[i];
    EXPECT_TRUE(SameBits(Whole(problem, leaky), expected));
    options.activation = KILN_ACT_CLAMP;
    options.min = -0.25F;
    options.max = 0.5F;
    for (size_t i = 0; i < sums.size(); i++) expected[i] = std::clamp(sums[i], -0.25F, 0.5F);
    EXPECT_TRUE(SameBits(Whole(problem, options), expected));
  }
}

TEST_P(F32Conv1d, ANanReachesOnlyItsTapsAndGroup) {
  for (const size_t groups : {2, 18}) {
    Problem problem(ShapeOf(18, 18, groups, 3, 4), 40, true, random_);
    problem.x[9 * 40 + 7] = kNan;
    const Floats y = Stream(problem, Options(), [] { return 17; });
    for (size_t at = 0; at < y.size(); at++) {
      const size_t channel = at / 40, time = at % 40;
      const bool in_group = groups == 2 ? channel >= 9 : channel == 9;
      ASSERT_EQ(std::isnan(y[at]), in_group && (time == 7 || time == 11 || time == 15)) << at;
    }
  }
}

TEST_P(F32Conv1d, HasItsClassesBits) {
  OutputHash hash;
  for (const kiln_conv1d_shape& shape :
       {ShapeOf(3, 7, 1, 3, 5), ShapeOf(20, 20, 20, 4, 1), ShapeOf(1, 1, 1, 40, 1)}) {
    Random random(1);
    kiln_conv_options options = Options(KILN_GEMM_ACCUMULATE);
    const Problem problem(shape, 71, true, random);
    Floats y = Whole(problem, options);
    for (size_t at = 0; at < y.size(); at++) {
      ASSERT_TRUE(problem.Matches(at / problem.length, at % problem.length, true,
                                  GetParam()->arithmetic, y[at]))
          << Describe(shape) << " at " << at;
    }
    // Other classes take the best activation, whose class may depend on the CPU.
    if (GetParam()->arithmetic == KILN_CLASS_PLAIN) {
      const Floats sums = y;
      options.activation = KILN_ACT_TANH;
      y = Whole(problem, options);
      for (size_t at = 0; at < y.size(); at++) ASSERT_NEAR(y[at], std::tanh(sums[at]), 1e-6);
    }
    for (const float value : y) hash.Add(value);
  }
  ReportRun(*GetParam(), hash);
}

TEST_P(F32Conv1d, ThreadsChangeNoBit) {
  for (const kiln_conv1d_shape& shape :
       {ShapeOf(31, 140, 1, 2, 3), ShapeOf(90, 90, 3, 3, 1), ShapeOf(130, 130, 130, 60, 1)}) {
    const Problem problem(shape, 67, true, random_);
    Threads threads(3);
    kiln_conv_options options = Options(KILN_GEMM_ACCUMULATE);
    const Floats alone = Whole(problem, options);
    options.parallel = threads.parallel();
    EXPECT_TRUE(SameBits(Whole(problem, options), alone)) << Describe(shape);
    EXPECT_GT(threads.most_tasks(), 1U) << Describe(shape);
  }
}

TEST_P(F32Conv1d, LongBlocksHaveTheBitsOfShortOnes) {
  const kiln_conv1d_shape shapes[] = {ShapeOf(17, 17, 17, 3, 5), ShapeOf(20, 20, 20, 3, 150),
                                      ShapeOf(40, 70, 1, 3, 2), ShapeOf(40, 40, 1, 1, 1),
                                      ShapeOf(6, 9, 3, 30, 7)};
  for (size_t i = 0; i < ByEffort<size_t>(1, 5, 5); i++) {
    const Problem problem(shapes[i], ByEffort<size_t>(170, 5000, 5000), true, random_);
    kiln_conv_options options = Options(KILN_GEMM_ACCUMULATE);
    options.activation = KILN_ACT_RELU;
    const Floats expected = Stream(problem, options, [] { return 50; });
    const auto uneven = [&, turn = 0]() mutable {
      return ++turn % 2 == 0 ? 7 : problem.length / 2 + 66 - random_.Below(9);
    };
    EXPECT_TRUE(SameBits(Stream(problem, options, uneven), expected)) << Describe(shapes[i]);
    const Threads threads(3);
    options.parallel = threads.parallel();
    EXPECT_TRUE(SameBits(Stream(problem, options, uneven), expected)) << Describe(shapes[i]);
    EXPECT_TRUE(threads.most_tasks() > 1 || i < 2) << Describe(shapes[i]);
  }
}

#ifdef KILN_TEST_SETS_SVE_LENGTH
// Gives this thread another SVE vector length while it lives, if the CPU has one.
class OtherVectorLength {
 public:
  OtherVectorLength() { prctl(PR_SVE_SET_VL, usual_ == 16 ? 32 : 16); }
  ~OtherVectorLength() { prctl(PR_SVE_SET_VL, usual_); }
  bool differs() const { return Current() != usual_; }

 private:
  static int Current() { return prctl(PR_SVE_GET_VL) & PR_SVE_VL_LEN_MASK; }
  int usual_ = Current();
};

TEST_P(F32Conv1d, AnotherVectorLengthIsRefusedOrServed) {
  if (!GetParam()->scalable || !OtherVectorLength().differs()) GTEST_SKIP() << "One length only.";
  const Problem problem(ShapeOf(48, 64, 1, 3, 1), 64, true, random_);
  kiln_conv_options options = Options();
  const Floats expected = Stream(problem, options, [] { return 64; });
  size_t tasks = 0;
  const auto on_other_lengths = [](void* context, kiln_task task, void* argument, size_t count) {
    *static_cast<size_t*>(context) = count;
    task(argument, 0);
    const OtherVectorLength other;
    for (size_t i = 1; i < count; i++) task(argument, i);
  };
  const kiln_parallel parallel = {on_other_lengths, &tasks, 2, {}};
  options.parallel = &parallel;
  EXPECT_TRUE(SameBits(Stream(problem, options, [] { return 64; }), expected));
  EXPECT_EQ(tasks, 2U);

  const kiln_conv1d_shape shape = ShapeOf(4, 4, 1, 1, 1);
  Bytes packed(4096);
  ASSERT_EQ(kiln_f32_conv1d_pack(&shape, problem.weights.data(), nullptr, packed.data(),
                                 packed.size(), &options),
            KILN_OK);
  const OtherVectorLength other;
  float* y = AtGuard(0, Floats(4 * size_t{16}));
  EXPECT_EQ(kiln_f32_conv1d(16, problem.x.data(), 16, packed.data(), nullptr, y, 16, &options),
            KILN_ERROR_WRONG_PACKING);
}
#endif

INSTANTIATE_TEST_SUITE_P(, F32Conv1d, testing::ValuesIn(RunnableKernels("f32-conv1d")),
                         KernelTestName);

// A packed layer and its history, in ordinary memory.
struct Layer {
  Layer(const kiln_conv1d_shape& shape, const Floats& weights,
        const kiln_conv_options* options = nullptr) {
    size_t size = 0;
    EXPECT_EQ(kiln_f32_conv1d_packed_size(&shape, options, &size), KILN_OK);
    packed.resize(size);
    EXPECT_EQ(kiln_f32_conv1d_pack(&shape, weights.data(), nullptr, packed.data(), size, options),
              KILN_OK);
    EXPECT_EQ(kiln_f32_conv1d_history_size(&shape, options, &size), KILN_OK);
    history.resize(size);
    EXPECT_EQ(kiln_f32_conv1d_history_reset(&shape, history.data(), size, options), KILN_OK);
  }

  // For as many outputs as inputs.
  Floats Run(size_t samples, const Floats& x) {
    Floats y(x.size());
    EXPECT_EQ(kiln_f32_conv1d(samples, x.data(), samples, packed.data(), history.data(), y.data(),
                              samples, nullptr),
              KILN_OK);
    return y;
  }

  Bytes packed, history;
};

TEST(F32Conv1dUse, KnownValues) {
  EXPECT_EQ(Layer(ShapeOf(1, 1, 0, 3, 2), {100, 10, 1}).Run(5, {1, 2, 3, 4, 5}),
            (Floats{1, 2, 13, 24, 135}));
  EXPECT_EQ(Layer(ShapeOf(1, 1, 0, 2, 0), {10, 1}).Run(3, {1, 2, 3}), (Floats{1, 12, 23}));
  EXPECT_EQ(Layer(ShapeOf(2, 2, 2, 1, 0), {2, 3}).Run(1, {1, 10}), (Floats{2, 30}));
}

TEST(F32Conv1dUse, CopiesAtAnotherAlignmentContinueTheStream) {
  Random random(2);
  const kiln_conv1d_shape shape = ShapeOf(8, 8, 1, 3, 40);
  Layer layer(shape, random.Vector<float>(8 * 8 * 3, -1, 1));
  const Floats x = random.Vector<float>(size_t{8} * 50, -1, 1);
  const Floats first = layer.Run(50, x);
  Bytes packed(4), history(4);
  packed.insert(packed.end(), layer.packed.begin(), layer.packed.end());
  history.insert(history.end(), layer.history.begin(), layer.history.end());
  for (int block = 0; block < 5; block++) {
    Floats y(x.size());
    ASSERT_EQ(kiln_f32_conv1d(50, x.data(), 50, &packed[4], &history[4], y.data(), 50, nullptr),
              KILN_OK);
    EXPECT_EQ(y, layer.Run(50, x));
    EXPECT_NE(y, first);
  }
  ASSERT_EQ(
      kiln_f32_conv1d_history_reset(&shape, layer.history.data(), layer.history.size(), nullptr),
      KILN_OK);
  EXPECT_EQ(layer.Run(50, x), first);
}

TEST(F32Conv1dUse, ACallMovesLittleOfALongHistory) {
  Random random(3);
  Layer layer(ShapeOf(1, 1, 1, 2, 4000), {1, 1});
  for (int block = 0; block < 40; block++) {
    const Bytes before = layer.history;
    layer.Run(200, random.Vector<float>(200, -1, 1));
    size_t changed = 0;
    for (size_t i = 0; i < before.size(); i++) changed += before[i] != layer.history[i];
    ASSERT_LE(changed, 500 * sizeof(float));
  }
}

// Every call that takes a shape gives this status, and writes nothing.
void ExpectRefused(const kiln_conv1d_shape* shape, const kiln_conv_options* options,
                   kiln_status status) {
  size_t size = 7;
  const Floats untouched(1024, 7);
  Floats memory = untouched;
  EXPECT_EQ(kiln_f32_conv1d_packed_size(shape, options, &size), status);
  EXPECT_EQ(kiln_f32_conv1d_history_size(shape, options, &size), status);
  EXPECT_EQ(kiln_f32_conv1d_workspace_size(shape, 1, options, &size), status);
  EXPECT_EQ(kiln_f32_conv1d_pack(shape, untouched.data(), nullptr, memory.data(), 4096, options),
            status);
  EXPECT_EQ(kiln_f32_conv1d_history_reset(shape, memory.data(), 4096, options), status);
  EXPECT_EQ(size, 7U);
  EXPECT_EQ(memory, untouched);
}

TEST(F32Conv1dChecks, Shapes) {
  constexpr size_t kRoot = size_t{1} << (4 * sizeof(size_t));  // Its square wraps to 0.
  const std::pair<kiln_conv1d_shape, kiln_status> cases[] = {
      {ShapeOf(0, 1, 1, 1, 1), KILN_ERROR_INVALID_ARGUMENT},
      {ShapeOf(1, 0, 1, 1, 1), KILN_ERROR_INVALID_ARGUMENT},
      {ShapeOf(1, 1, 1, 0, 1), KILN_ERROR_INVALID_ARGUMENT},
      {ShapeOf(3, 4, 2, 1, 1), KILN_ERROR_SHAPE_MISMATCH},
      {ShapeOf(4, 3, 2, 1, 1), KILN_ERROR_SHAPE_MISMATCH},
      {ShapeOf(2, 2, 4, 1, 1), KILN_ERROR_SHAPE_MISMATCH},
      {ShapeOf(SIZE_MAX, 1, 1, 1, 1), KILN_ERROR_SIZE_OVERFLOW},
      {ShapeOf(1, SIZE_MAX, 1, 1, 1), KILN_ERROR_SIZE_OVERFLOW},
      {ShapeOf(1, 1, 1, SIZE_MAX, 1), KILN_ERROR_SIZE_OVERFLOW},
      {ShapeOf(1, 1, 1, 2, SIZE_MAX), KILN_ERROR_SIZE_OVERFLOW},
      {ShapeOf(1, 1, 1, kRoot + 1, kRoot), KILN_ERROR_SIZE_OVERFLOW},
      {ShapeOf(kRoot, kRoot, 1, 1, 1), KILN_ERROR_SIZE_OVERFLOW},
      {ShapeOf(kRoot, 1, 1, 2, kRoot), KILN_ERROR_SIZE_OVERFLOW},
      {ShapeOf(kRoot, kRoot, kRoot, 2, kRoot), KILN_ERROR_SIZE_OVERFLOW},
      {{1, 1, 1, 1, 1, {0, 0, 0, 1}}, KILN_ERROR_UNKNOWN_FLAG}};
  for (const auto& [shape, status] : cases) {
    SCOPED_TRACE(Describe(shape));
    ExpectRefused(&shape, nullptr, status);
  }
  ExpectRefused(nullptr, nullptr, KILN_ERROR_NULL_POINTER);
}

TEST(F32Conv1dChecks, Options) {
  const kiln_conv1d_shape shape = ShapeOf(1, 1, 1, 2, 1);
  Layer layer(shape, {1, 1});
  const auto expect = [&](auto change, kiln_status status) {
    kiln_conv_options options = {};
    change(options);
    ExpectRefused(&shape, &options, status);
    float x = 1, y = 7;
    EXPECT_EQ(kiln_f32_conv1d(1, &x, 1, layer.packed.data(), layer.history.data(), &y, 1, &options),
              status);
    EXPECT_EQ(y, 7);
  };
  const kiln_parallel no_function = {nullptr, nullptr, 2, {}};
  expect([](auto& o) { o.flags = KILN_GEMM_CLAMP; }, KILN_ERROR_UNKNOWN_FLAG);
  expect([](auto& o) { o.reserved[2] = 1; }, KILN_ERROR_UNKNOWN_FLAG);
  expect([](auto& o) { o.slope = 0.1F; }, KILN_ERROR_INVALID_ARGUMENT);
  expect([](auto& o) { o.activation = KILN_ACT_LEAKY_RELU; }, KILN_ERROR_INVALID_ARGUMENT);
  expect([](auto& o) { o.activation = KILN_ACT_LEAKY_RELU, o.slope = kNan; },
         KILN_ERROR_INVALID_ARGUMENT);
  expect([](auto& o) { o.activation = KILN_ACT_HARD_SIGMOID; }, KILN_ERROR_UNKNOWN_ACTIVATION);
  expect([](auto& o) { o.max = 6; }, KILN_ERROR_INVALID_ARGUMENT);
  expect([](auto& o) { o.activation = KILN_ACT_CLAMP, o.min = 1; }, KILN_ERROR_INVALID_RANGE);
  expect([&](auto& o) { o.parallel = &no_function; }, KILN_ERROR_NULL_POINTER);
  expect([](auto& o) { o.kernel = RunnableKernels("f32-vtanh")[0]; }, KILN_ERROR_UNUSABLE_KERNEL);
}

TEST(F32Conv1dChecks, BuffersForPackingAndHistories) {
  const kiln_conv1d_shape shape = ShapeOf(1, 1, 1, 2, 1);
  const Floats weights = {1, 1};
  const Layer sizes(shape, weights);
  const Bytes untouched(4096, 7);
  Bytes memory = untouched;
  const auto pack = [&](const float* from, void* to, size_t size) {
    return kiln_f32_conv1d_pack(&shape, from, nullptr, to, size, nullptr);
  };
  const auto reset = [&](void* history, size_t size) {
    return kiln_f32_conv1d_history_reset(&shape, history, size, nullptr);
  };
  EXPECT_EQ(pack(nullptr, memory.data(), 4096), KILN_ERROR_NULL_POINTER);
  EXPECT_EQ(pack(weights.data(), nullptr, 4096), KILN_ERROR_NULL_POINTER);
  EXPECT_EQ(pack(weights.data(), &memory[2], 4000), KILN_ERROR_MISALIGNED);
  EXPECT_EQ(pack(weights.data(), memory.data(), sizes.packed.size() - 1),
            KILN_ERROR_BUFFER_TOO_SMALL);
  EXPECT_EQ(reset(nullptr, 4096), KILN_ERROR_NULL_POINTER);
  EXPECT_EQ(reset(&memory[2], 4000), KILN_ERROR_MISALIGNED);
  EXPECT_EQ(reset(memory.data(), sizes.history.size() - 1), KILN_ERROR_BUFFER_TOO_SMALL);
  EXPECT_EQ(memory, untouched);
  EXPECT_EQ(kiln_f32_conv1d_packed_size(&shape, nullptr, nullptr), KILN_ERROR_NULL_POINTER);
  EXPECT_EQ(kiln_f32_conv1d_history_size(&shape, nullptr, nullptr), KILN_ERROR_NULL_POINTER);
  EXPECT_EQ(kiln_f32_conv1d_workspace_size(&shape, 1, nullptr, nullptr), KILN_ERROR_NULL_POINTER);
  size_t size = 7;
  EXPECT_EQ(kiln_f32_conv1d_workspace_size(&shape, SIZE_MAX, nullptr, &size),
            KILN_ERROR_SIZE_OVERFLOW);
  EXPECT_EQ(kiln_f32_conv1d_workspace_size(&shape, 1 << 20, nullptr, &size), KILN_OK);
  EXPECT_EQ(size, 0U);
}

TEST(F32Conv1dChecks, ARefusedCallLeavesTheHistoryAndY) {
  const Floats weights(12, 1), x(8, 1), untouched(8, 7);
  Layer layer(ShapeOf(2, 2, 1, 3, 1), weights);
  const Bytes before = layer.history;
  const char* packed = layer.packed.data();
  char* history = layer.history.data();
  Floats y = untouched;
  const auto with_signals = [&](const float* from, size_t ldx, float* to, size_t ldy) {
    return kiln_f32_conv1d(4, from, ldx, packed, history, to, ldy, nullptr);
  };
  EXPECT_EQ(with_signals(nullptr, 4, y.data(), 4), KILN_ERROR_NULL_POINTER);
  EXPECT_EQ(with_signals(x.data(), 4, nullptr, 4), KILN_ERROR_NULL_POINTER);
  EXPECT_EQ(with_signals(x.data(), 3, y.data(), 4), KILN_ERROR_STRIDE_TOO_SMALL);
  EXPECT_EQ(with_signals(x.data(), 4, y.data(), 3), KILN_ERROR_STRIDE_TOO_SMALL);
  EXPECT_EQ(with_signals(x.data(), SIZE_MAX / 2, y.data(), 4), KILN_ERROR_SIZE_OVERFLOW);
  EXPECT_EQ(with_signals(x.data(), 4, y.data(), SIZE_MAX / 2), KILN_ERROR_SIZE_OVERFLOW);
  EXPECT_EQ(with_signals(y.data(), 4, y.data(), 4), KILN_ERROR_OVERLAP);

  const auto with_state = [&](const void* own_packed, void* own_history) {
    return kiln_f32_conv1d(4, x.data(), 4, own_packed, own_history, y.data(), 4, nullptr);
  };
  EXPECT_EQ(with_state(nullptr, history), KILN_ERROR_NULL_POINTER);
  EXPECT_EQ(with_state(packed, nullptr), KILN_ERROR_NULL_POINTER);
  EXPECT_EQ(with_state(packed + 1, history), KILN_ERROR_MISALIGNED);
  EXPECT_EQ(with_state(packed, history + 1), KILN_ERROR_MISALIGNED);
  EXPECT_EQ(with_state(history, history), KILN_ERROR_WRONG_PACKING);
  EXPECT_EQ(with_state(packed, Bytes(before.size()).data()), KILN_ERROR_WRONG_PACKING);
  for (const kiln_conv1d_shape& other :
       {ShapeOf(1, 2, 1, 3, 1), ShapeOf(2, 1, 1, 3, 1), ShapeOf(2, 2, 2, 3, 1),
        ShapeOf(2, 2, 1, 2, 1), ShapeOf(2, 2, 1, 3, 2)}) {
    EXPECT_EQ(with_state(packed, Layer(other, weights).history.data()), KILN_ERROR_SHAPE_MISMATCH);
  }
  kiln_conv_options scalar = {};
  scalar.kernel = RunnableKernels("f32-conv1d").back();
  if (scalar.kernel != RunnableKernels("f32-conv1d").front()) {
    EXPECT_EQ(with_state(Layer(ShapeOf(2, 2, 1, 3, 1), weights, &scalar).packed.data(), history),
              KILN_ERROR_WRONG_PACKING);
  }
  EXPECT_EQ(kiln_f32_conv1d(0, nullptr, 0, packed, history, nullptr, 0, nullptr), KILN_OK);
  EXPECT_EQ(y, untouched);
  EXPECT_EQ(layer.history, before);
}

}  // namespace
}  // namespace kiln
