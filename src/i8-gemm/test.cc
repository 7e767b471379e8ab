// Results of the 8-bit products, kernel by kernel. src/gemm/test.cc tests what they refuse.
#include "src/i8-gemm/reference.h"
#include "test/harness/matrix.h"

namespace kiln {
namespace {

enum class Types : uint8_t { kS8, kU8S8, kU8 };
enum class Zeros : uint8_t { kNone, kOne, kEach };

struct Form {
  Types types = Types::kS8;
  Zeros a_zeros = Zeros::kNone;
  Zeros b_zeros = Zeros::kNone;
  uint32_t flags = 0;
  bool bias = false;
  bool packed = false;
  size_t threads = 1;
};

Form RandomForm(Random& random) {
  Form form;
  form.types = static_cast<Types>(random.Below(3));
  form.a_zeros = static_cast<Zeros>(random.Below(3));
  form.b_zeros = static_cast<Zeros>(random.Below(3));
  for (const uint32_t flag : {KILN_GEMM_TRANSPOSE_A, KILN_GEMM_TRANSPOSE_B, KILN_GEMM_ACCUMULATE}) {
    if (random.Below(3) == 0) form.flags |= flag;
  }
  form.bias = random.Below(2) == 0;
  form.packed = random.Below(3) == 0;
  return form;
}

const int8_t* Signed(const uint8_t* bytes) { return reinterpret_cast<const int8_t*>(bytes); }

kiln_status Multiply(Types types, Shape s, const uint8_t* a, size_t lda, const uint8_t* b,
                     size_t ldb, int32_t* c, size_t ldc, const kiln_i8_gemm_options* options) {
  if (types == Types::kU8) return kiln_u8_gemm(s.m, s.n, s.k, a, lda, b, ldb, c, ldc, options);
  if (types == Types::kU8S8)
    return kiln_u8s8_gemm(s.m, s.n, s.k, a, lda, Signed(b), ldb, c, ldc, options);
  return kiln_s8_gemm(s.m, s.n, s.k, Signed(a), lda, Signed(b), ldb, c, ldc, options);
}

kiln_status MultiplyPacked(Types types, Shape s, const uint8_t* a, size_t lda, const void* packed,
                           int32_t* c, size_t ldc, const kiln_i8_gemm_options* options) {
  if (types == Types::kU8)
    return kiln_u8_gemm_packed(s.m, s.n, s.k, a, lda, packed, c, ldc, options);
  if (types == Types::kU8S8)
    return kiln_u8s8_gemm_packed(s.m, s.n, s.k, a, lda, packed, c, ldc, options);
  return kiln_s8_gemm_packed(s.m, s.n, s.k, Signed(a), lda, packed, c, ldc, options);
}

int ValueOf(uint8_t byte, bool is_unsigned) {
  return is_unsigned || byte < 128 ? byte : byte - 256;
}

class I8Gemm : public KernelTest {
 protected:
  kiln_i8_gemm_options Options() const {
    kiln_i8_gemm_options options = {};
    options.kernel = GetParam();
    return options;
  }

  // Runs one product with every buffer at a guard page, and holds it against the reference.
  void Check(Shape shape, const Form& form) {
    const auto [m, n, k] = shape;
    const bool at_end = random_.Below(4) != 0;
    const auto gap = [&] { return random_.Below(2) * random_.Below(6); };
    const Matrix<uint8_t> a(ArenaAt(kA), m, k, form.flags & KILN_GEMM_TRANSPOSE_A, gap(), at_end);
    const Matrix<uint8_t> b(ArenaAt(kB), k, n, form.flags & KILN_GEMM_TRANSPOSE_B, gap(), at_end);
    const Matrix<int32_t> c(ArenaAt(kC), m, n, false, gap(), at_end);
    const Matrix<int32_t> bias(ArenaAt(kBias), 1, n, false, 0, at_end);
    const Matrix<uint8_t> a_zeros(ArenaAt(kAZeros), 1, m, false, 0, at_end);
    const Matrix<uint8_t> b_zeros(ArenaAt(kBZeros), 1, n, false, 0, at_end);
    for (const Matrix<uint8_t>* bytes : {&a, &b, &a_zeros, &b_zeros})
      bytes->Fill([&] { return NextByte(); });
    for (const Matrix<int32_t>* words : {&c, &bias}) {
      words->Fill([&] { return static_cast<int32_t>(random_.Bits()); });
    }
    const std::vector<int32_t> before(c.data, c.data + c.size);

    const bool a_unsigned = form.types != Types::kS8;
    const bool b_unsigned = form.types == Types::kU8;
    const Threads threads(form.threads);
    kiln_i8_gemm_options options = Options();
    options.flags = form.flags;
    options.bias = form.bias ? bias.data : nullptr;
    options.parallel = threads.parallel();
    if (form.a_zeros == Zeros::kOne) options.a_zero_point = ValueOf(NextByte(), a_unsigned);
    if (form.b_zeros == Zeros::kOne) options.b_zero_point = ValueOf(NextByte(), b_unsigned);
    if (form.a_zeros == Zeros::kEach) options.a_zero_points = a_zeros.data;
    if (form.b_zeros == Zeros::kEach) options.b_zero_points = b_zeros.data;
    const auto query =
        form.packed ? kiln_i8_gemm_packed_workspace_size : kiln_i8_gemm_workspace_size;
    ASSERT_EQ(query(m, n, k, &options, &options.workspace_size), KILN_OK);
    options.workspace = ArenaAt(kWorkspace).Place<char>(options.workspace_size, at_end);
    if (form.packed) {
      size_t size = 0;
      ASSERT_EQ(kiln_i8_gemm_packed_size(n, k, &options, &size), KILN_OK);
      void* packed = ArenaAt(kPacked).Place<char>(size, at_end);
      ASSERT_EQ(b_unsigned
                    ? kiln_u8_gemm_pack(n, k, b.data, b.stride, packed, size, &options)
                    : kiln_s8_gemm_pack(n, k, Signed(b.data), b.stride, packed, size, &options),
                KILN_OK);
      ASSERT_EQ(
          MultiplyPacked(form.types, shape, a.data, a.stride, packed, c.data, c.stride, &options),
          KILN_OK);
    } else {
      ASSERT_EQ(Multiply(form.types, shape, a.data, a.stride, b.data, b.stride, c.data, c.stride,
                         &options),
                KILN_OK);
    }

    // The reference is slow, so a large product is checked at outputs spread over every patch.
    const size_t step = 1 + m * n * k / ByEffort<size_t>(50'000, 4'000'000, 400'000'000);
    for (size_t at = 0; at < c.size; at++) {
      const size_t i = at / c.stride;
      const size_t j = at % c.stride;
      if (j >= n) {
        ASSERT_EQ(c.data[at], before[at]) << "between rows, " << shape;
      } else if (random_.Below(step) == 0 || at + 1 == c.size) {
        i8_gemm_line row = {a.At(i, 0), a.column_step, a_unsigned, options.a_zero_point};
        i8_gemm_line column = {b.At(0, j), b.row_step, b_unsigned, options.b_zero_point};
        if (form.a_zeros == Zeros::kEach) row.zero_point = ValueOf(a_zeros.data[i], a_unsigned);
        if (form.b_zeros == Zeros::kEach) column.zero_point = ValueOf(b_zeros.data[j], b_unsigned);
        int64_t expected = i8_gemm_reference(k, row, column) + (form.bias ? bias.data[j] : 0);
        if ((form.flags & KILN_GEMM_ACCUMULATE) != 0) expected += before[at];
        ASSERT_EQ(c.data[at], static_cast<int32_t>(expected))
            << shape << " flags=" << form.flags << " packed=" << form.packed << " at " << i << ", "
            << j;
      }
    }
  }

  // Every output of a product of two constant matrices, in the tall patches and the short.
  void ExpectConstant(Types types, size_t k, int a, int b, int32_t expected) {
    const Shape shape = {k > 1000 ? ByEffort<size_t>(1, 17, 17) : 17, 2, k};
    const std::vector<uint8_t> x(shape.m * k, static_cast<uint8_t>(a));
    const std::vector<uint8_t> w(k * shape.n, static_cast<uint8_t>(b));
    std::vector<int32_t> c(shape.m * shape.n);
    const kiln_i8_gemm_options options = Options();
    ASSERT_EQ(Multiply(types, shape, x.data(), k, w.data(), shape.n, c.data(), shape.n, &options),
              KILN_OK);
    EXPECT_EQ(c, std::vector<int32_t>(c.size(), expected)) << "k=" << k << ", " << a << " * " << b;
  }

  // Of a product whose every output is held against the reference.
  OutputHash CheckedHash(Shape shape, uint32_t flags) {
    const auto [m, n, k] = shape;
    const std::vector<uint8_t> a = random_.Vector<uint8_t>(m * k, 0, 255.9);
    const std::vector<uint8_t> b = random_.Vector<uint8_t>(k * n, 0, 255.9);
    std::vector<int32_t> c(m * n);
    kiln_i8_gemm_options options = Options();
    options.flags = flags;
    const bool transposed = (flags & KILN_GEMM_TRANSPOSE_B) != 0;
    EXPECT_EQ(Multiply(Types::kS8, shape, a.data(), k, b.data(), transposed ? k : n, c.data(), n,
                       &options),
              KILN_OK);
    OutputHash hash;
    for (size_t at = 0; at < c.size() && !HasFailure(); at++) {
      const i8_gemm_line row = {&a[at / n * k], 1, false, 0};
      const i8_gemm_line column = {&b[at % n * (transposed ? k : 1)], transposed ? 1 : n, false, 0};
      EXPECT_EQ(c[at], i8_gemm_reference(k, row, column)) << "at " << at;
      hash.Add(c[at]);
    }
    return hash;
  }

  Random random_{7};

 private:
  enum Buffer : uint8_t { kWorkspace, kPacked, kBias, kAZeros, kBZeros, kC, kA, kB };

  // Half are at the ends of the signed and unsigned ranges, where saturation would show.
  uint8_t NextByte() {
    const uint64_t bits = random_.Bits();
    const uint8_t ends[] = {0x00, 0x7F, 0x80, 0xFF};
    return (bits & 0x100) != 0 ? ends[bits % 4] : static_cast<uint8_t>(bits);
  }

  // Shared by all tests, since WebAssembly never gives memory back. B is the newest, and so is
  // guarded there too.
  static const Arena& ArenaAt(Buffer buffer) {
    const size_t large = ByEffort<size_t>(1, 4, 10) << 20;
    const size_t small = 1 << 16;
    static const Arena arenas[] = {Arena(8 * large), Arena(large), Arena(small), Arena(small),
                                   Arena(small),     Arena(large), Arena(large), Arena(large)};
    return arenas[buffer];
  }
};

TEST_P(I8Gemm, SmallShapesAtGuardPages) {
  for (const Shape shape : SmallShapes(2 * GetParam()->tile + 17)) {
    ASSERT_NO_FATAL_FAILURE(Check(shape, RandomForm(random_)));
  }
}

TEST_P(I8Gemm, FewRowsOrColumns) {
  for (const Shape shape : NarrowShapes(random_)) {
    Form form = RandomForm(random_);
    if (shape.m < shape.n && random_.Below(4) != 0) form.flags |= KILN_GEMM_TRANSPOSE_B;
    form.threads = 1 + random_.Below(3);
    ASSERT_NO_FATAL_FAILURE(Check(shape, form));
  }
}

TEST_P(I8Gemm, ShapesAcrossBlocks) {
  constexpr uint32_t kTransposed = KILN_GEMM_TRANSPOSE_A | KILN_GEMM_TRANSPOSE_B;
  const Form forms[] = {
      {Types::kU8, Zeros::kEach, Zeros::kEach, 0, true, false, 1},
      {Types::kU8S8, Zeros::kOne, Zeros::kOne, KILN_GEMM_ACCUMULATE, true, true, 3},
      {Types::kS8, Zeros::kNone, Zeros::kNone, 0, false, false, 1},
      {Types::kS8, Zeros::kEach, Zeros::kNone, kTransposed, false, true, 1},
      {Types::kU8, Zeros::kOne, Zeros::kEach, kTransposed | KILN_GEMM_ACCUMULATE, true, false, 8}};
  for (const Shape shape : BlockedShapes()) {
    for (size_t form = 0; form < ByEffort<size_t>(2, 5, 5); form++) {
      ASSERT_NO_FATAL_FAILURE(Check(shape, forms[form]));
    }
  }
}

// Few rows, whole panels and a depth that needs no padding let a kernel read B in place.
TEST_P(I8Gemm, ShapesThatNeedNoPacking) {
  for (size_t trial = 0; trial < ByEffort<size_t>(24, 300, 3000); trial++) {
    Form form = RandomForm(random_);
    form.types = trial % 2 == 0 ? Types::kS8 : Types::kU8S8;
    form.flags &= ~KILN_GEMM_TRANSPOSE_B;
    form.packed = false;
    const size_t n = GetParam()->tile * (1 + random_.Below(3));
    ASSERT_NO_FATAL_FAILURE(Check({1 + random_.Below(2), n, 8 + 8 * random_.Below(10)}, form));
  }
}

TEST_P(I8Gemm, NeverSaturates) {
  ExpectConstant(Types::kS8, 2, -128, -128, 32768);
  ExpectConstant(Types::kS8, 256, 127, 127, 4129024);
  ExpectConstant(Types::kS8, 256, 127, -128, -4161536);
  ExpectConstant(Types::kU8S8, 2, 255, -128, -65280);
  ExpectConstant(Types::kU8, 4, 255, 255, 260100);
}

TEST_P(I8Gemm, IsExactAtTheLargestDepth) {
  ExpectConstant(Types::kU8, 33025, 255, 255, 2147450625);
  if (TestEffort() == Effort::kQuick) return;
  ExpectConstant(Types::kS8, 131071, -128, -128, 2147467264);
  ExpectConstant(Types::kU8S8, 65793, 255, -128, -2147483520);
}

TEST_P(I8Gemm, ReportsItsBits) { ReportRun(*GetParam(), CheckedHash({19, 77, 45}, 0)); }

TEST_P(I8Gemm, ReportsItsDotKernel) {
  ReportDotKernel("i8-gemm-dot", *GetParam(), CheckedHash({3, 21, 150}, KILN_GEMM_TRANSPOSE_B));
}

INSTANTIATE_TEST_SUITE_P(, I8Gemm, testing::ValuesIn(RunnableKernels("i8-gemm")), KernelTestName);

TEST(I8GemmDispatch, AnyOrderChangesNothingButIsNotReproducible) {
  const int8_t a = 3;
  int32_t c = 0;
  kiln_i8_gemm_options options = {};
  options.flags = KILN_GEMM_ANY_ORDER | KILN_REPRODUCIBLE;
  EXPECT_EQ(kiln_s8_gemm(1, 1, 1, &a, 1, &a, 1, &c, 1, &options), KILN_ERROR_INVALID_ARGUMENT);
  options.flags = KILN_GEMM_ANY_ORDER;
  EXPECT_EQ(kiln_s8_gemm(1, 1, 1, &a, 1, &a, 1, &c, 1, &options), KILN_OK);
  EXPECT_EQ(c, 9);
}

// The example in the specification of ONNX's MatMulInteger.
TEST(I8GemmDispatch, MatMulInteger) {
  const uint8_t a[] = {11, 7, 3, 10, 6, 2, 9, 5, 1, 8, 4, 0};
  const uint8_t b[] = {1, 4, 2, 5, 3, 6};
  std::vector<int32_t> c(8);
  kiln_i8_gemm_options options = {};
  options.a_zero_point = 12;
  ASSERT_EQ(kiln_u8_gemm(4, 2, 3, a, 3, b, 2, c.data(), 2, &options), KILN_OK);
  EXPECT_EQ(c, std::vector<int32_t>({-38, -83, -44, -98, -50, -113, -56, -128}));
}

TEST(I8GemmDispatch, LargeProductEqualsTheTripleLoop) {
  const size_t size = ByEffort<size_t>(96, 1024, 1024);
  const std::vector<int8_t> a = Random(1).Vector<int8_t>(size * size, -128.9, 127.9);
  const std::vector<int8_t> b = Random(2).Vector<int8_t>(size * size, -128.9, 127.9);
  const std::vector<int32_t> naive = NaiveSquareProduct(size, a, b);
  for (const size_t count : {1, 8}) {
    const Threads threads(count);
    kiln_i8_gemm_options options = {};
    options.parallel = threads.parallel();
    std::vector<int32_t> c(size * size, -1);
    ASSERT_EQ(kiln_s8_gemm(size, size, size, a.data(), size, b.data(), size, c.data(), size,
                           count == 1 ? nullptr : &options),
              KILN_OK);
    EXPECT_TRUE(c == naive) << count << " threads";
  }
}

}  // namespace
}  // namespace kiln
