// Results of the f32 products, kernel by kernel. src/gemm/test.cc tests what they refuse.
#include <cmath>
#include <limits>
#include <optional>

#include "src/f32-gemm/reference.h"
#include "test/harness/matrix.h"

extern "C" {
#include "src/f32-gemm/panels.h"
}

namespace kiln {
namespace {

constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
constexpr float kInfinity = std::numeric_limits<float>::infinity();

uint32_t BitsOf(float value) {
  uint32_t bits = 0;
  std::memcpy(&bits, &value, sizeof(bits));
  return bits;
}

struct Form {
  uint32_t flags = 0;
  bool bias = false;
  bool packed = false;
  size_t threads = 1;
  std::optional<size_t> b_gap = std::nullopt;  // Between its rows. Otherwise it is random.
  bool row_bias = false;
};

Form RandomForm(Random& random) {
  Form form;
  for (const uint32_t flag : {KILN_GEMM_TRANSPOSE_A, KILN_GEMM_TRANSPOSE_B, KILN_GEMM_ACCUMULATE,
                              KILN_GEMM_CLAMP, KILN_GEMM_ANY_ORDER}) {
    if (random.Below(3) == 0) form.flags |= flag;
  }
  form.bias = random.Below(2) == 0;
  form.packed = random.Below(3) == 0;
  form.row_bias = random.Below(3) == 0;
  return form;
}

class F32Gemm : public KernelTest {
 protected:
  kiln_f32_gemm_options Options(uint32_t flags = 0) const {
    kiln_f32_gemm_options options = {};
    options.kernel = GetParam();
    options.flags = flags;
    return options;
  }

  size_t Lanes() const { return kiln_f32_gemm_table_of(GetParam())->tiling().lanes; }

  // Runs one product with every buffer at a guard page, and holds it against the reference.
  void Check(Shape shape, const Form& form) {
    const auto [m, n, k] = shape;
    const bool at_end = random_.Below(4) != 0;
    const auto gap = [&] { return random_.Below(2) * random_.Below(6); };
    const Matrix<float> a(a_arena_, m, k, form.flags & KILN_GEMM_TRANSPOSE_A, gap(), at_end);
    const Matrix<float> b(b_arena_, k, n, form.flags & KILN_GEMM_TRANSPOSE_B,
                          form.b_gap.value_or(gap()), at_end);
    const Matrix<float> c(c_arena_, m, n, false, gap(), at_end);
    const Matrix<float> bias(bias_arena_, 1, n, false, 0, at_end);
    const auto next = [&] { return static_cast<float>(random_.Uniform(-1, 1)); };
    a.Fill(next);
    b.Fill(next);
    bias.Fill(next);
    const Matrix<float> row_bias(row_bias_arena_, 1, form.row_bias ? m : 0, false, 0, at_end);
    row_bias.Fill(next);
    const bool accumulate = (form.flags & KILN_GEMM_ACCUMULATE) != 0;
    c.Fill([&] { return accumulate ? next() : kNan; });
    const std::vector<float> before(c.data, c.data + c.size);

    const Threads threads(form.threads);
    kiln_f32_gemm_options options = Options(form.flags);
    if ((options.flags & KILN_GEMM_CLAMP) != 0) {
      options.min = -0.75F;
      options.max = 1.5F;
    }
    options.bias = form.bias ? bias.data : nullptr;
    options.row_bias = row_bias.data;
    options.parallel = form.threads > 1 ? threads.parallel() : nullptr;
    const auto query =
        form.packed ? kiln_f32_gemm_packed_workspace_size : kiln_f32_gemm_workspace_size;
    ASSERT_EQ(query(m, n, k, &options, &options.workspace_size), KILN_OK);
    options.workspace = workspace_arena_.Place<char>(options.workspace_size, at_end);
    if (form.packed) {
      size_t size = 0;
      ASSERT_EQ(kiln_f32_gemm_packed_size(n, k, &options, &size), KILN_OK);
      void* packed = packed_arena_.Place<char>(size, at_end);
      ASSERT_EQ(kiln_f32_gemm_pack(n, k, b.data, b.stride, packed, size, &options), KILN_OK);
      ASSERT_EQ(kiln_f32_gemm_packed(m, n, k, a.data, a.stride, packed, c.data, c.stride, &options),
                KILN_OK);
    } else {
      ASSERT_EQ(
          kiln_f32_gemm(m, n, k, a.data, a.stride, b.data, b.stride, c.data, c.stride, &options),
          KILN_OK);
    }

    // The reference is slow, so a large product is checked at outputs spread over every patch.
    const size_t step = 1 + m * n * k / ByEffort<size_t>(20'000, 1'000'000, 100'000'000);
    for (size_t at = 0; at < c.size; at++) {
      const size_t i = at / c.stride;
      const size_t j = at % c.stride;
      if (j >= n) {
        ASSERT_EQ(BitsOf(c.data[at]), BitsOf(before[at])) << "between rows, " << shape;
      } else if (random_.Below(step) == 0 || at + 1 == c.size) {
        const float start = (accumulate ? before[at] : 0) + (form.row_bias ? row_bias.data[i] : 0);
        const f32_gemm_expected expected =
            f32_gemm_reference(start, form.bias ? bias.data[j] : 0, k, a.At(i, 0), a.column_step,
                               b.At(0, j), b.row_step);
        ASSERT_TRUE(Matches(c.data[at], expected, k, options))
            << shape << " flags=" << form.flags << " packed=" << form.packed << " at " << i << ", "
            << j << ": " << c.data[at] << " for " << expected.exact;
      } else {
        ASSERT_FALSE(std::isnan(c.data[at])) << "never written, " << shape;
      }
    }
  }

  // Within the standard bound for a sum of k + 2 terms; and but for class approx, the very bits.
  bool Matches(float actual, const f32_gemm_expected& expected, size_t k,
               const kiln_f32_gemm_options& options) const {
    const auto clamp = [&](double x) {
      const bool clamps = (options.flags & KILN_GEMM_CLAMP) != 0;
      return clamps ? std::clamp<double>(x, options.min, options.max) : x;
    };
    const double rounding = static_cast<double>(k + 2) * 0x1p-24;
    const double bound = rounding / (1 - rounding) * expected.magnitude;
    if (!(std::abs(actual - clamp(expected.exact)) <= bound)) return false;
    if (GetParam()->arithmetic == KILN_CLASS_APPROX) return true;
    if ((options.flags & KILN_GEMM_ANY_ORDER) != 0) return true;
    const float chain = GetParam()->arithmetic == KILN_CLASS_FMA ? expected.fused : expected.plain;
    return BitsOf(actual) == BitsOf(static_cast<float>(clamp(chain)));
  }

  Random random_{7};

 private:
  static size_t Capacity() { return ByEffort<size_t>(1, 6, 20) << 20; }

  // Shared by all tests, since WebAssembly never gives memory back. B is the newest, and so is
  // guarded there too.
  static const Arena& ArenaAt(size_t index) {
    static const Arena arenas[] = {Arena(4 * Capacity()), Arena(Capacity()), Arena(Capacity()),
                                   Arena(1 << 16),        Arena(Capacity()), Arena(Capacity()),
                                   Arena(Capacity())};
    return arenas[index];
  }

  const Arena& workspace_arena_ = ArenaAt(0);
  const Arena& packed_arena_ = ArenaAt(1);
  const Arena& bias_arena_ = ArenaAt(2);
  const Arena& row_bias_arena_ = ArenaAt(3);
  const Arena& c_arena_ = ArenaAt(4);
  const Arena& a_arena_ = ArenaAt(5);
  const Arena& b_arena_ = ArenaAt(6);
};

TEST_P(F32Gemm, SmallShapesAtGuardPages) {
  for (const Shape shape : SmallShapes(std::min<size_t>(16 * Lanes() + 1, 257))) {
    ASSERT_NO_FATAL_FAILURE(Check(shape, RandomForm(random_)));
  }
}

TEST_P(F32Gemm, ShapesAcrossBlocks) {
  constexpr uint32_t kChained = KILN_GEMM_ACCUMULATE | KILN_GEMM_CLAMP;
  const Form forms[] = {{KILN_GEMM_CLAMP, true, false, 1},
                        {kChained | KILN_GEMM_TRANSPOSE_A, true, true, 3},
                        {KILN_GEMM_TRANSPOSE_A | KILN_GEMM_TRANSPOSE_B, false, false, 1},
                        {KILN_GEMM_TRANSPOSE_B, true, true, 1},
                        {kChained, true, false, 8}};
  for (const Shape shape : BlockedShapes()) {
    for (size_t form = 0; form < ByEffort<size_t>(2, 5, 5); form++) {
      ASSERT_NO_FATAL_FAILURE(Check(shape, forms[form]));
    }
  }
}

// Each block of C takes it once, whether k is in blocks, or in parts in any order.
TEST_P(F32Gemm, RowBiasAcrossBlocks) {
  const Form forms[] = {{KILN_GEMM_ANY_ORDER | KILN_GEMM_ACCUMULATE, true, false, 3},
                        {KILN_GEMM_CLAMP, false, true, 3},
                        {KILN_GEMM_TRANSPOSE_A | KILN_GEMM_ANY_ORDER, false, false, 1},
                        {KILN_GEMM_TRANSPOSE_B | KILN_GEMM_ACCUMULATE, true, false, 8}};
  for (const Shape shape :
       ByEffort<std::vector<Shape>>({{17, 33, 1030}}, BlockedShapes(), BlockedShapes())) {
    for (size_t i = 0; i < ByEffort<size_t>(2, 4, 4); i++) {
      Form form = forms[i];
      form.row_bias = true;
      ASSERT_NO_FATAL_FAILURE(Check(shape, form));
    }
  }
}

TEST_P(F32Gemm, RowBiasIsNotWrittenOnFailure) {
  constexpr size_t kSide = 200;
  const std::vector<float> ones(kSide * kSide, 1);
  std::vector<float> c = ones;
  char workspace[1];
  kiln_f32_gemm_options options = Options(KILN_GEMM_ACCUMULATE | KILN_GEMM_TRANSPOSE_B);
  options.row_bias = ones.data();
  options.workspace = workspace;
  options.workspace_size = sizeof(workspace);
  EXPECT_EQ(kiln_f32_gemm(kSide, kSide, kSide, ones.data(), kSide, ones.data(), kSide, c.data(),
                          kSide, &options),
            KILN_ERROR_BUFFER_TOO_SMALL);
  EXPECT_TRUE(c == ones);
}

TEST_P(F32Gemm, FewRowsOrColumns) {
  for (const Shape shape : NarrowShapes(random_)) {
    Form form = RandomForm(random_);
    if (shape.m < shape.n && random_.Below(4) != 0) form.flags |= KILN_GEMM_TRANSPOSE_B;
    form.threads = 1 + random_.Below(3);
    ASSERT_NO_FATAL_FAILURE(Check(shape, form));
  }
}

// Rows of B that are whole pages apart are summed out of step with each other.
TEST_P(F32Gemm, FewRowsByRowsWholePagesApart) {
  for (const Shape shape : {Shape{1, 43, 1024}, {2, 35, 1024}, {1, 17, 1021}, {1, 16, 1023}}) {
    Form form = {KILN_GEMM_TRANSPOSE_B | KILN_GEMM_ACCUMULATE, true};
    form.b_gap = 1024 - shape.k;
    ASSERT_NO_FATAL_FAILURE(Check(shape, form));
  }
}

// On 8 lanes, these go through a padded C.
TEST_P(F32Gemm, LastPanelIsNotFull) {
  for (size_t n = 9; n < 16; n += ByEffort<size_t>(6, 1, 1)) {
    for (size_t round = 0; round < ByEffort<size_t>(1, 6, 30); round++) {
      Form form = RandomForm(random_);
      form.packed = round % 2 == 0;
      ASSERT_NO_FATAL_FAILURE(Check({129 + random_.Below(24), n, 130}, form));
    }
  }
}

// The last vector of a ragged row overlaps the one before, and must not count those lanes again.
TEST_P(F32Gemm, AnyOrderKeepsAnInfinityAnywhereInARow) {
  const size_t k = 5 * Lanes() - 1;
  const kiln_f32_gemm_options options = Options(KILN_GEMM_TRANSPOSE_B | KILN_GEMM_ANY_ORDER);
  const std::vector<float> ones(k, 1);
  for (size_t at = 0; at < k; at++) {
    std::vector<float> row = ones;
    row[at] = kInfinity;
    float c[2] = {};
    ASSERT_EQ(kiln_f32_gemm(1, 1, k, row.data(), k, ones.data(), k, &c[0], 1, &options), KILN_OK);
    ASSERT_EQ(kiln_f32_gemm(1, 1, k, ones.data(), k, row.data(), k, &c[1], 1, &options), KILN_OK);
    ASSERT_TRUE(c[0] == kInfinity && c[1] == kInfinity) << at;
  }
}

// The last block of k is shorter than a vector.
TEST_P(F32Gemm, AnyOrderEndsWithAShortBlock) {
  const Form form = {KILN_GEMM_TRANSPOSE_B | KILN_GEMM_ANY_ORDER, true};
  Check({2, 5, 256 * Lanes() + 1}, form);
}

// Each shape takes another path: dot products in place and gathered, streaming, and packing.
TEST_P(F32Gemm, AnyOrderKeepsLongSumsAccurate) {
  const size_t k = size_t{1} << ByEffort(16, 20, 20);
  const std::vector<float> ones(17 * k, 1.0F);
  const std::vector<float> tenths(17 * k, 0.1F);
  for (const auto& [m, n] : {std::pair<size_t, size_t>{1, 1}, {1, 3}, {16, 2}, {17, 17}}) {
    for (const uint32_t transposed : {0U, KILN_GEMM_TRANSPOSE_B}) {
      if (m * n > ByEffort<size_t>(3, 32, 1000) && (m < 17 || TestEffort() == Effort::kQuick))
        continue;
      const kiln_f32_gemm_options options = Options(KILN_GEMM_ANY_ORDER | transposed);
      std::vector<float> c(m * n, kNan);
      ASSERT_EQ(kiln_f32_gemm(m, n, k, ones.data(), k, tenths.data(), transposed != 0 ? k : n,
                              c.data(), n, &options),
                KILN_OK);
      const double exact = static_cast<double>(k) * 0.1F;
      for (const float sum : c) ASSERT_NEAR(sum, exact, 1e-5 * exact) << Shape{m, n, k};
    }
  }
}

TEST_P(F32Gemm, AnyOrderDoesNotDependOnThreads) {
  const size_t many = ByEffort<size_t>(160, 300, 300);
  for (const Shape shape : {Shape{2, many, 1100}, {many, 3, 1100}, {18, many, 1100}}) {
    const auto [m, n, k] = shape;
    const std::vector<float> a = random_.Vector<float>(m * k, -1, 1);
    const std::vector<float> b = random_.Vector<float>(k * n, -1, 1);
    for (const uint32_t transposed : {0U, KILN_GEMM_TRANSPOSE_B}) {
      std::vector<float> c[2];
      for (const size_t count : {1, 4}) {
        const Threads threads(count);
        kiln_f32_gemm_options options = Options(KILN_GEMM_ANY_ORDER | transposed);
        options.parallel = threads.parallel();
        c[count / 4].resize(m * n);
        ASSERT_EQ(kiln_f32_gemm(m, n, k, a.data(), k, b.data(), transposed != 0 ? k : n,
                                c[count / 4].data(), n, &options),
                  KILN_OK);
        EXPECT_EQ(threads.most_tasks() > 1, count > 1) << shape;
      }
      EXPECT_TRUE(c[0] == c[1]) << shape;
    }
  }
}

// This holds in class approx too, which the reference cannot pin down.
TEST_P(F32Gemm, BitsDoNotDependOnThreadsPackingOrBatch) {
  const auto [m, n, k] = ByEffort<Shape>({11, 171, 170}, {45, 333, 1100}, {45, 333, 1100});
  const std::vector<float> a = random_.Vector<float>(m * k, -1, 1);
  const std::vector<float> b = random_.Vector<float>(k * n, -1, 1);
  kiln_f32_gemm_options options = Options();
  std::vector<float> expected(m * n);
  ASSERT_EQ(kiln_f32_gemm(m, n, k, a.data(), k, b.data(), n, expected.data(), n, &options),
            KILN_OK);

  std::vector<float> c(m * n, kNan);
  for (size_t i = 0; i < m; i++) {
    ASSERT_EQ(kiln_f32_gemm(1, n, k, &a[i * k], k, b.data(), n, &c[i * n], n, &options), KILN_OK);
  }
  EXPECT_TRUE(c == expected) << "row by row";

  size_t size = 0;
  ASSERT_EQ(kiln_f32_gemm_packed_size(n, k, &options, &size), KILN_OK);
  std::vector<float> packed(size / sizeof(float) + 1);
  ASSERT_EQ(kiln_f32_gemm_pack(n, k, b.data(), n, packed.data(), size, &options), KILN_OK);
  std::memmove(&packed[1], packed.data(), size);  // Moved weights stay valid.
  for (const size_t count : {1, 2, 3, 8, 64}) {
    if (TestEffort() == Effort::kQuick && count != 8) continue;
    const Threads threads(count);
    options.parallel = threads.parallel();
    c.assign(m * n, kNan);
    ASSERT_EQ(kiln_f32_gemm_packed(m, n, k, a.data(), k, &packed[1], c.data(), n, &options),
              KILN_OK);
    EXPECT_TRUE(c == expected) << "packed, " << count << " threads";
    EXPECT_EQ(threads.most_tasks() > 1, count > 1);
    EXPECT_LE(threads.most_tasks(), 4 * count);
  }
}

TEST_P(F32Gemm, NanPassesTheClampInEveryLane) {
  const size_t n = 4 * Lanes() + 1;
  const float a[5] = {1, 1, 1, 1, 1};
  kiln_f32_gemm_options options = Options(KILN_GEMM_CLAMP);
  options.max = 6;
  for (size_t lane = 0; lane < n; lane++) {
    std::vector<float> b(n, lane % 2 == 0 ? kInfinity : -kInfinity);
    b[lane] = kNan;
    std::vector<float> c(5 * n);
    ASSERT_EQ(kiln_f32_gemm(5, n, 1, a, 1, b.data(), n, c.data(), n, &options), KILN_OK);
    for (size_t at = 0; at < c.size(); at++) {
      ASSERT_TRUE(at % n == lane ? std::isnan(c[at]) : c[at] == (lane % 2 == 0 ? 6 : 0)) << at;
    }
  }
}

TEST_P(F32Gemm, ZerosHaveOneSignOnEveryIsa) {
  const float minus_zero = -0.0F;
  const float one = 1;
  const auto run = [&](const kiln_f32_gemm_options& options) {
    float c = minus_zero;
    EXPECT_EQ(kiln_f32_gemm(1, 1, 1, &one, 1, &minus_zero, 1, &c, 1, &options), KILN_OK);
    return BitsOf(c);
  };
  EXPECT_EQ(run(Options(KILN_GEMM_ACCUMULATE)), BitsOf(minus_zero));
  EXPECT_EQ(run(Options(KILN_GEMM_ACCUMULATE | KILN_GEMM_CLAMP)), 0U);
  kiln_f32_gemm_options biased = Options();
  biased.bias = &minus_zero;
  EXPECT_EQ(run(biased), 0U);  // The chain starts from +0.
}

// The layers pack gate by gate, in another order, and run ranges of columns.
TEST_P(F32Gemm, PanelsFilledInPiecesGiveTheSameBits) {
  const auto [m, n, k] = ByEffort<Shape>({2, 150, 330}, {16, 515, 300}, {16, 515, 300});
  const std::vector<float> a = random_.Vector<float>(m * k, -1, 1);
  const std::vector<float> b = random_.Vector<float>(n * k, -1, 1);
  const std::vector<float> bias = random_.Vector<float>(n, -1, 1);
  for (const bool transposed : {false, true}) {
    kiln_f32_gemm_options options = Options(transposed ? KILN_GEMM_TRANSPOSE_B : 0);
    options.bias = bias.data();
    std::vector<float> expected(m * n);
    ASSERT_EQ(kiln_f32_gemm(m, n, k, a.data(), k, b.data(), transposed ? k : n, expected.data(), n,
                            &options),
              KILN_OK);

    const kiln_f32_panels layout = kiln_f32_panels_layout(GetParam(), n, k);
    std::vector<float> panels(kiln_f32_panels_bytes(&layout) / sizeof(float), kNan);
    const size_t row_step = transposed ? 1 : n;
    const size_t column_step = transposed ? k : 1;
    for (const auto& [first, count] : {std::pair<size_t, size_t>{37, n - 37}, {0, 3}, {3, 34}}) {
      kiln_f32_panels_pack(&layout, first, count, &b[first * column_step], row_step, column_step,
                           panels.data());
    }
    std::vector<float> c(m * n, kNan);
    kiln_f32_panels_multiply_columns(&layout, panels.data(), 0, n, m, a.data(), k, bias.data(), 0,
                                     c.data(), n);
    EXPECT_TRUE(c == expected);
  }
}

TEST_P(F32Gemm, ReportsItsBits) {
  const auto [m, n, k] = Shape{15, 77, 19};
  const std::vector<float> a = random_.Vector<float>(m * k, -1, 1);
  const std::vector<float> b = random_.Vector<float>(k * n, -1, 1);
  std::vector<float> c(m * n);
  const kiln_f32_gemm_options options = Options();
  ASSERT_EQ(kiln_f32_gemm(m, n, k, a.data(), k, b.data(), n, c.data(), n, &options), KILN_OK);
  OutputHash hash;
  for (size_t at = 0; at < c.size(); at++) {
    const auto expected = f32_gemm_reference(0, 0, k, &a[at / n * k], 1, &b[at % n], n);
    ASSERT_TRUE(Matches(c[at], expected, k, options)) << "at " << at;
    hash.Add(c[at]);
  }
  ReportRun(*GetParam(), hash);
}

// Below the length that is summed in parts, only a dot kernel sums in another order.
TEST_P(F32Gemm, ReachesItsDotKernel) {
  const auto [m, n, k] = Shape{2, 37, 1000};
  const std::vector<float> a = random_.Vector<float>(m * k, -1, 1);
  const std::vector<float> b = random_.Vector<float>(n * k, -1, 1);
  std::vector<float> c[2];
  for (const bool any_order : {false, true}) {
    const kiln_f32_gemm_options options =
        Options(KILN_GEMM_TRANSPOSE_B | (any_order ? KILN_GEMM_ANY_ORDER : 0));
    c[any_order].resize(m * n);
    ASSERT_EQ(kiln_f32_gemm(m, n, k, a.data(), k, b.data(), k, c[any_order].data(), n, &options),
              KILN_OK);
    for (size_t at = 0; at < m * n; at += ByEffort<size_t>(9, 1, 1)) {
      const auto expected = f32_gemm_reference(0, 0, k, &a[at / n * k], 1, &b[at % n * k], 1);
      ASSERT_TRUE(Matches(c[any_order][at], expected, k, options)) << "at " << at;
    }
  }
  ASSERT_FALSE(c[0] == c[1]);
  OutputHash hash;
  for (const float value : c[0]) hash.Add(value);
  ReportDotKernel("f32-gemm-dot", *GetParam(), hash);
}

INSTANTIATE_TEST_SUITE_P(, F32Gemm, testing::ValuesIn(RunnableKernels("f32-gemm")), KernelTestName);

TEST(F32GemmDispatch, ReproducibleGivesThePlainChain) {
  const size_t n = 50;
  const std::vector<float> a = Random(1).Vector<float>(n, -1, 1);
  const std::vector<float> b = Random(2).Vector<float>(n * n, -1, 1);
  std::vector<float> c(n);
  kiln_f32_gemm_options options = {};
  options.flags = KILN_REPRODUCIBLE;
  ASSERT_EQ(kiln_f32_gemm(1, n, n, a.data(), n, b.data(), n, c.data(), n, &options), KILN_OK);
  for (size_t j = 0; j < n; j++) {
    EXPECT_EQ(c[j], f32_gemm_reference(0, 0, n, a.data(), 1, &b[j], n).plain);
  }
}

TEST(F32GemmDispatch, AnyOrderIsNotReproducible) {
  float c = 7;
  kiln_f32_gemm_options options = {};
  options.flags = KILN_REPRODUCIBLE | KILN_GEMM_ANY_ORDER;
  EXPECT_EQ(kiln_f32_gemm(1, 1, 1, &c, 1, &c, 1, &c, 1, &options), KILN_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(c, 7);
}

// Sums stay below 2^24, so every order of additions is exact.
TEST(F32GemmDispatch, LargeIntegerProductEqualsTheTripleLoop) {
  const size_t size = ByEffort<size_t>(96, 1024, 1024);
  const std::vector<int8_t> a = Random(1).Vector<int8_t>(size * size, -127.9, 127.9);
  const std::vector<int8_t> b = Random(2).Vector<int8_t>(size * size, -127.9, 127.9);
  const std::vector<int32_t> naive = NaiveSquareProduct(size, a, b);
  const std::vector<float> x(a.begin(), a.end());
  const std::vector<float> w(b.begin(), b.end());
  for (const size_t count : {1, 8}) {
    const Threads threads(count);
    kiln_f32_gemm_options options = {};
    options.parallel = threads.parallel();
    std::vector<float> c(size * size, kNan);
    ASSERT_EQ(kiln_f32_gemm(size, size, size, x.data(), size, w.data(), size, c.data(), size,
                            count == 1 ? nullptr : &options),
              KILN_OK);
    EXPECT_TRUE(c == std::vector<float>(naive.begin(), naive.end())) << count << " threads";
  }
}

}  // namespace
}  // namespace kiln
