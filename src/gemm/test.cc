// What the matrix products refuse, their memory, and their tensor form.
#include <cmath>

#include "test/harness/matrix.h"
#include "test/harness/products.h"

namespace kiln {
namespace {

// A product of ones, large enough to need a workspace. Tests spoil one argument at a time.
template <typename T>
class Gemm : public testing::Test {
 protected:
  static constexpr size_t kM = 20, kN = 150, kK = 120;
  static constexpr typename T::Output kUntouched = 77;

  kiln_status Multiply(size_t lda = kK, size_t ldb = kN, size_t ldc = kN) {
    return T::kMultiply(kM, kN, kK, a_.data(), lda, b_.data(), ldb, c_.data(), ldc, &options_);
  }

  kiln_status MultiplyPacked(const void* packed, size_t n = kN, size_t k = kK) {
    return T::kMultiplyPacked(kM, n, k, a_.data(), kK, packed, c_.data(), kN, &options_);
  }

  std::vector<char> Pack() {
    size_t size = 0;
    EXPECT_EQ(T::kPackedSize(kN, kK, &options_, &size), KILN_OK);
    std::vector<char> packed(size);
    EXPECT_EQ(T::kPack(kN, kK, b_.data(), kN, packed.data(), size, &options_), KILN_OK);
    return packed;
  }

  bool AllOfCIs(typename T::Output value) const {
    return static_cast<size_t>(std::count(c_.begin(), c_.end(), value)) == c_.size();
  }

  std::vector<typename T::Input> a_ = std::vector<typename T::Input>(kM * kK, 1);
  std::vector<typename T::Input> b_ = std::vector<typename T::Input>(kK * kN, 1);
  std::vector<typename T::Output> c_ = std::vector<typename T::Output>(kM * kN, kUntouched);
  typename T::Options options_ = {};
};

using BothTypes = testing::Types<F32Products, S8Products>;
TYPED_TEST_SUITE(Gemm, BothTypes);

#define EXPECT_REFUSED(call, status)               \
  do {                                             \
    EXPECT_EQ(call, status);                       \
    EXPECT_TRUE(this->AllOfCIs(this->kUntouched)); \
  } while (false)

TYPED_TEST(Gemm, RefusesSmallStrides) {
  const size_t m = this->kM, n = this->kN, k = this->kK;
  EXPECT_REFUSED(this->Multiply(k - 1, n, n), KILN_ERROR_STRIDE_TOO_SMALL);
  EXPECT_REFUSED(this->Multiply(k, n - 1, n), KILN_ERROR_STRIDE_TOO_SMALL);
  EXPECT_REFUSED(this->Multiply(k, n, n - 1), KILN_ERROR_STRIDE_TOO_SMALL);
  this->options_.flags = KILN_GEMM_TRANSPOSE_A | KILN_GEMM_TRANSPOSE_B;
  EXPECT_REFUSED(this->Multiply(m - 1, k, n), KILN_ERROR_STRIDE_TOO_SMALL);
  EXPECT_REFUSED(this->Multiply(m, k - 1, n), KILN_ERROR_STRIDE_TOO_SMALL);
  EXPECT_EQ(this->Multiply(m, k, n), KILN_OK);
}

TYPED_TEST(Gemm, RefusesNullPointers) {
  using T = TypeParam;
  const auto* a = this->a_.data();
  auto* c = this->c_.data();
  EXPECT_REFUSED(T::kMultiply(1, 1, 1, nullptr, 1, a, 1, c, 1, nullptr), KILN_ERROR_NULL_POINTER);
  EXPECT_REFUSED(T::kMultiply(1, 1, 1, a, 1, nullptr, 1, c, 1, nullptr), KILN_ERROR_NULL_POINTER);
  EXPECT_REFUSED(T::kMultiply(1, 1, 1, a, 1, a, 1, nullptr, 1, nullptr), KILN_ERROR_NULL_POINTER);
  EXPECT_REFUSED(this->MultiplyPacked(nullptr), KILN_ERROR_NULL_POINTER);
  EXPECT_EQ(T::kPack(1, 1, a, 1, nullptr, 9999, nullptr), KILN_ERROR_NULL_POINTER);
  EXPECT_EQ(T::kPackedSize(1, 1, nullptr, nullptr), KILN_ERROR_NULL_POINTER);
  EXPECT_EQ(T::kWorkspaceSize(1, 1, 1, nullptr, nullptr), KILN_ERROR_NULL_POINTER);
  const kiln_parallel no_function = {nullptr, nullptr, 2, {}};
  this->options_.parallel = &no_function;
  EXPECT_REFUSED(this->Multiply(), KILN_ERROR_NULL_POINTER);
}

TYPED_TEST(Gemm, RefusesSizesThatOverflow) {
  using T = TypeParam;
  const size_t n = this->kN, k = this->kK;
  for (const size_t huge : {SIZE_MAX, SIZE_MAX / 2, SIZE_MAX / 16}) {
    EXPECT_REFUSED(this->Multiply(huge, n, n), KILN_ERROR_SIZE_OVERFLOW);
    EXPECT_REFUSED(this->Multiply(k, huge, n), KILN_ERROR_SIZE_OVERFLOW);
    EXPECT_REFUSED(this->Multiply(k, n, huge), KILN_ERROR_SIZE_OVERFLOW);
  }
  // 65536 on a 32-bit target. Its square wraps to zero.
  const size_t root = size_t{1} << (4 * sizeof(size_t));
  size_t size = 5;
  EXPECT_EQ(T::kPackedSize(root, root, nullptr, &size), KILN_ERROR_SIZE_OVERFLOW);
  EXPECT_EQ(T::kPackedSize(SIZE_MAX, 1, nullptr, &size), KILN_ERROR_SIZE_OVERFLOW);
  EXPECT_EQ(T::kPackedSize(1, SIZE_MAX, nullptr, &size), KILN_ERROR_SIZE_OVERFLOW);
  EXPECT_EQ(T::kWorkspaceSize(root, root, 1, nullptr, &size), KILN_ERROR_SIZE_OVERFLOW);
  EXPECT_EQ(size, 5U);
}

TYPED_TEST(Gemm, RefusesUnknownFlagsAndKernels) {
  this->options_.flags = 1U << 31;
  EXPECT_REFUSED(this->Multiply(), KILN_ERROR_UNKNOWN_FLAG);
  this->options_.flags = 0;
  for (size_t& reserved : this->options_.reserved) {
    reserved = 1;
    EXPECT_REFUSED(this->Multiply(), KILN_ERROR_UNKNOWN_FLAG);
    reserved = 0;
  }
  for (size_t index = 0; index < kiln_kernel_count(); index++) {
    const kiln_kernel* kernel = this->options_.kernel = kiln_kernel_at(index);
    const bool usable = kernel->op == std::string(TypeParam::kOp) && CanRun(*kernel);
    if (usable && kernel->arithmetic == KILN_CLASS_PLAIN) continue;
    this->options_.flags = usable ? KILN_REPRODUCIBLE : 0;
    EXPECT_EQ(this->Multiply(), KILN_ERROR_UNUSABLE_KERNEL) << kernel->name;
  }
  EXPECT_TRUE(this->AllOfCIs(this->kUntouched));
}

TYPED_TEST(Gemm, TakesTheWorkspaceThatItAsksFor) {
  size_t size = 0;
  ASSERT_EQ(TypeParam::kWorkspaceSize(this->kM, this->kN, this->kK, nullptr, &size), KILN_OK);
  ASSERT_GT(size, 0U);
  std::vector<char> workspace(size + 1);
  this->options_.workspace = &workspace[1];
  this->options_.workspace_size = size - 1;
  EXPECT_REFUSED(this->Multiply(), KILN_ERROR_BUFFER_TOO_SMALL);
  this->options_.workspace_size = size;
  EXPECT_EQ(this->Multiply(), KILN_OK);
  EXPECT_TRUE(this->AllOfCIs(this->kK));
}

TYPED_TEST(Gemm, WorkspaceIsNoneWhenSmallAndBoundedWhenLarge) {
  using T = TypeParam;
  const Threads threads(8);
  for (const kiln_kernel* kernel : RunnableKernels(T::kOp)) {
    for (const uint32_t flags : {0U, KILN_GEMM_TRANSPOSE_A | KILN_GEMM_TRANSPOSE_B}) {
      typename T::Options options = {};
      options.kernel = kernel;
      options.flags = flags;
      size_t size = 1;
      ASSERT_EQ(T::kWorkspaceSize(16, 16, 16, &options, &size), KILN_OK);
      EXPECT_EQ(size, 0U);
      ASSERT_EQ(T::kPackedWorkspaceSize(1, 2048, 512, &options, &size), KILN_OK);
      EXPECT_EQ(size, 0U);
      ASSERT_EQ(T::kWorkspaceSize(4096, 4096, 4096, &options, &size), KILN_OK);
      EXPECT_LT(size, 8'000'000U);
      options.parallel = threads.parallel();
      ASSERT_EQ(T::kWorkspaceSize(16384, 16384, 16384, &options, &size), KILN_OK);
      EXPECT_LT(size, 8 * 8'000'000U);
    }
  }
}

// A product with random options, whose sizes the tests vary.
template <typename T>
struct SizedProduct {
  explicit SizedProduct(Random& random)
      : threads(1 + random.Below(random.Below(2) == 0 ? 2 : 9)), packed(random.Below(3) == 0) {
    static const auto kernels = RunnableKernels(T::kOp);
    options.kernel = kernels[random.Below(kernels.size())];
    options.parallel = threads.parallel();
    for (const uint32_t flag :
         {KILN_GEMM_TRANSPOSE_A, KILN_GEMM_TRANSPOSE_B, KILN_GEMM_ACCUMULATE}) {
      if (random.Below(3) == 0) options.flags |= flag;
    }
  }

  size_t WorkspaceSize(const Shape& shape) const {
    size_t size = 0;
    const auto query = packed ? T::kPackedWorkspaceSize : T::kWorkspaceSize;
    EXPECT_EQ(query(shape.m, shape.n, shape.k, &options, &size), KILN_OK);
    return size;
  }

  // Multiplies ones, in a workspace that ends at a guard page.
  void ExpectRunsIn(size_t workspace_size, const Shape& shape) const {
    const auto [m, n, k] = shape;
    const Arena arena(workspace_size + 1);
    typename T::Options given = options;
    given.workspace = arena.Place<char>(workspace_size, true);
    given.workspace_size = workspace_size;
    const std::vector<typename T::Input> ones(std::max(m, n) * k, 1);
    std::vector<typename T::Output> c(m * n);
    const size_t lda = (options.flags & KILN_GEMM_TRANSPOSE_A) != 0 ? m : k;
    const size_t ldb = (options.flags & KILN_GEMM_TRANSPOSE_B) != 0 ? k : n;
    if (packed) {
      size_t size = 0;
      ASSERT_EQ(T::kPackedSize(n, k, &given, &size), KILN_OK);
      std::vector<char> b(size);
      ASSERT_EQ(T::kPack(n, k, ones.data(), ldb, b.data(), size, &given), KILN_OK);
      ASSERT_EQ(T::kMultiplyPacked(m, n, k, ones.data(), lda, b.data(), c.data(), n, &given),
                KILN_OK);
    } else {
      ASSERT_EQ(T::kMultiply(m, n, k, ones.data(), lda, ones.data(), ldb, c.data(), n, &given),
                KILN_OK);
    }
    EXPECT_TRUE(c == decltype(c)(m * n, static_cast<typename T::Output>(k)));
  }

  Threads threads;
  bool packed;
  typename T::Options options = {};
};

// Up to about 2^bits. Half are next to a power of two, where the drivers change their plans.
size_t RandomSize(Random& random, size_t bits) {
  const size_t power = size_t{1} << random.Below(bits + 1);
  return random.Below(2) == 0 ? power - 1 + random.Below(3) : 1 + random.Below(power);
}

TYPED_TEST(Gemm, WorkspaceNeverShrinksAsTheProductGrows) {
  for (int seed = 0; seed < ByEffort(100, 5000, 50000); seed++) {
    Random random(seed);
    SizedProduct<TypeParam> product(random);
    kiln_parallel parallel = *product.options.parallel;
    product.options.parallel = &parallel;
    Shape shape = {RandomSize(random, 11), RandomSize(random, 12), RandomSize(random, 11)};
    size_t* const dimensions[] = {&shape.m, &shape.n, &shape.k, &parallel.threads};
    for (int step = 0; step < 40; step++) {
      const size_t before = product.WorkspaceSize(shape);
      const size_t which = random.Below(4);
      *dimensions[which] += which == 3 ? 1 : RandomSize(random, 7);
      ASSERT_GE(product.WorkspaceSize(shape), before) << "seed " << seed << ", " << shape;
    }
  }
}

TYPED_TEST(Gemm, AWorkspaceServesEverySmallerProduct) {
  const size_t most_work = ByEffort(1 << 20, 1 << 25, 1 << 28);
  for (int seed = 0; seed < ByEffort(20, 1000, 4000) && !this->HasFailure(); seed++) {
    Random random(seed);
    const SizedProduct<TypeParam> product(random);
    Shape small = {};
    size_t work = 0;
    do {
      small = {RandomSize(random, 11), RandomSize(random, 12), RandomSize(random, 11)};
      work = small.m * small.n <= most_work / (small.k + 16) ? small.m * small.n * small.k : 0;
    } while (work < (seed % 4 == 0 ? 1 : most_work / 64));
    const auto grown = [&](size_t size) { return size + random.Below(2) * random.Below(size + 1); };
    const Shape large = {grown(small.m), grown(small.n), grown(small.k)};
    SCOPED_TRACE(testing::Message() << "seed " << seed << ": " << small << " within " << large);
    product.ExpectRunsIn(product.WorkspaceSize(large), small);
  }
}

// Small enough for the thread sanitizer, which would see two tasks share scratch or part of C.
TYPED_TEST(Gemm, ThreadsShareNoMemory) {
  const Shape shapes[] = {{150, 40, 130}, {3, 600, 130}, {70, 130, 130}, {20, 50, 1100}};
  for (int seed = 0; seed < ByEffort(4, 80, 400); seed++) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    Random random(seed);
    SizedProduct<TypeParam> product(random);
    const Threads threads(2 + random.Below(3));
    product.options.parallel = threads.parallel();
    const Shape shape = shapes[seed % std::size(shapes)];
    product.ExpectRunsIn(product.WorkspaceSize(shape), shape);
    EXPECT_GT(threads.most_tasks(), 1U);
  }
}

// Two tasks of 128 rows need no packing, but one task of 129 rows does.
TYPED_TEST(Gemm, AWorkspaceServesFewerRowsThatAreSplitAnotherWay) {
  Random random(0);
  SizedProduct<TypeParam> product(random);
  const Threads two(2);
  product.packed = false;
  product.options = {};
  product.options.parallel = two.parallel();
  product.ExpectRunsIn(product.WorkspaceSize({256, 64, 128}), {129, 64, 128});
}

TYPED_TEST(Gemm, RefusesWeightsPackedForSomethingElse) {
  std::vector<char> packed = this->Pack();
  EXPECT_REFUSED(this->MultiplyPacked(packed.data(), this->kN - 1), KILN_ERROR_SHAPE_MISMATCH);
  EXPECT_REFUSED(this->MultiplyPacked(packed.data(), this->kN, 8), KILN_ERROR_SHAPE_MISMATCH);
  EXPECT_REFUSED(this->MultiplyPacked(this->b_.data()), KILN_ERROR_WRONG_PACKING);
  EXPECT_REFUSED(this->MultiplyPacked(&packed[1]), KILN_ERROR_MISALIGNED);
  for (const kiln_kernel* kernel : RunnableKernels(TypeParam::kOp)) {
    if (kernel == kiln_kernel_best(TypeParam::kOp, kiln_cpu_detect(), 0)) continue;
    this->options_.kernel = kernel;
    EXPECT_REFUSED(this->MultiplyPacked(packed.data()), KILN_ERROR_WRONG_PACKING);
  }
  this->options_.kernel = nullptr;
  EXPECT_EQ(this->MultiplyPacked(packed.data()), KILN_OK);
  EXPECT_TRUE(this->AllOfCIs(this->kK));
}

TYPED_TEST(Gemm, PackingWritesNothingOnFailure) {
  const size_t n = this->kN, k = this->kK;
  const size_t size = this->Pack().size();
  std::vector<char> packed(size + 1, 'x');
  const auto pack = [&](size_t ldb, size_t at, size_t room) {
    return TypeParam::kPack(n, k, this->b_.data(), ldb, &packed[at], room, nullptr);
  };
  EXPECT_EQ(pack(n, 0, size - 1), KILN_ERROR_BUFFER_TOO_SMALL);
  EXPECT_EQ(pack(n, 1, size), KILN_ERROR_MISALIGNED);
  EXPECT_EQ(pack(n - 1, 0, size), KILN_ERROR_STRIDE_TOO_SMALL);
  EXPECT_TRUE(packed == std::vector<char>(size + 1, 'x'));
}

TYPED_TEST(Gemm, ZeroSizesAreValid) {
  using T = TypeParam;
  const auto* a = this->a_.data();
  EXPECT_EQ(T::kMultiply(0, 0, 0, nullptr, 0, nullptr, 0, nullptr, 0, nullptr), KILN_OK);
  EXPECT_EQ(T::kMultiply(0, 3, 2, nullptr, 0, a, 3, nullptr, 0, nullptr), KILN_OK);
  EXPECT_EQ(T::kMultiply(3, 0, 2, a, 2, nullptr, 0, nullptr, 0, nullptr), KILN_OK);
  size_t size = 0;
  ASSERT_EQ(T::kPackedSize(0, 2, nullptr, &size), KILN_OK);
  std::vector<char> packed(size);
  ASSERT_EQ(T::kPack(0, 2, nullptr, 0, packed.data(), size, nullptr), KILN_OK);
  EXPECT_EQ(T::kMultiplyPacked(3, 0, 2, a, 2, packed.data(), nullptr, 0, nullptr), KILN_OK);
  EXPECT_EQ(T::kMultiply(this->kM, this->kN, 0, nullptr, 0, nullptr, 0, this->c_.data(), this->kN,
                         nullptr),
            KILN_OK);
  EXPECT_TRUE(this->AllOfCIs(0));
}

TYPED_TEST(Gemm, MultipliesTensors) {
  const typename TypeParam::Input x[] = {1, 2, 3, 4, 5, 6, 7, 8};
  const typename TypeParam::Input y[] = {1, 0, 0, 1, 1, 0, 0, -1};
  const size_t cube[] = {2, 2, 2};
  kiln_tensor_gemm_shape shape = {3, cube, 1, 3, cube, 1};
  auto* out = this->c_.data();
  EXPECT_REFUSED(TypeParam::kMultiplyTensors(&shape, x, y, out, nullptr),
                 KILN_ERROR_SHAPE_MISMATCH);
  shape.y_num_col_dims = 2;
  this->options_.flags = KILN_GEMM_TRANSPOSE_B;
  EXPECT_REFUSED(TypeParam::kMultiplyTensors(&shape, x, y, out, &this->options_),
                 KILN_ERROR_INVALID_ARGUMENT);
  ASSERT_EQ(TypeParam::kMultiplyTensors(&shape, x, y, out, nullptr), KILN_OK);
  EXPECT_EQ(std::vector(out, out + 5), decltype(this->c_)({4, -2, 12, -2, this->kUntouched}));
}

using F32Options = Gemm<F32Products>;

TEST_F(F32Options, RefusesAnEmptyClampRange) {
  options_.min = 1;
  options_.flags = KILN_GEMM_CLAMP;
  EXPECT_REFUSED(Multiply(), KILN_ERROR_INVALID_RANGE);
  options_.max = NAN;
  EXPECT_REFUSED(Multiply(), KILN_ERROR_INVALID_RANGE);
}

using I8Options = Gemm<S8Products>;

TEST_F(I8Options, RefusesBadZeroPointsAndTheClamp) {
  options_.a_zero_point = 128;
  EXPECT_REFUSED(Multiply(), KILN_ERROR_INVALID_ARGUMENT);
  options_.a_zero_point = 1;
  options_.a_zero_points = a_.data();
  EXPECT_REFUSED(Multiply(), KILN_ERROR_INVALID_ARGUMENT);
  options_ = {};
  options_.b_zero_point = -129;
  EXPECT_REFUSED(Multiply(), KILN_ERROR_INVALID_ARGUMENT);
  options_ = {};
  options_.flags = KILN_GEMM_CLAMP;
  EXPECT_REFUSED(Multiply(), KILN_ERROR_UNKNOWN_FLAG);
}

TEST_F(I8Options, RefusesWeightsOfAnotherType) {
  const std::vector<char> packed = Pack();
  const std::vector<uint8_t> bytes(kK);
  const std::vector<float> reals(kK);
  std::vector<float> row(kN);
  EXPECT_REFUSED(
      kiln_u8_gemm_packed(1, kN, kK, bytes.data(), kK, packed.data(), c_.data(), kN, nullptr),
      KILN_ERROR_WRONG_PACKING);
  EXPECT_EQ(
      kiln_f32_gemm_packed(1, kN, kK, reals.data(), kK, packed.data(), row.data(), kN, nullptr),
      KILN_ERROR_WRONG_PACKING);
}

TEST_F(I8Options, RefusesADepthThatCouldOverflow) {
  const std::vector<int8_t> s(131072);
  const std::vector<uint8_t> u(131072);
  int32_t* c = c_.data();
  const auto s8 = [&](size_t k) {
    return kiln_s8_gemm(1, 1, k, s.data(), k, s.data(), 1, c, 1, &options_);
  };
  const auto u8 = [&](size_t k) {
    return kiln_u8_gemm(1, 1, k, u.data(), k, u.data(), 1, c, 1, &options_);
  };
  EXPECT_REFUSED(s8(131072), KILN_ERROR_SUM_OVERFLOW);
  EXPECT_REFUSED(u8(33026), KILN_ERROR_SUM_OVERFLOW);
  EXPECT_REFUSED(kiln_u8s8_gemm(1, 1, 65794, u.data(), 65794, s.data(), 1, c, 1, nullptr),
                 KILN_ERROR_SUM_OVERFLOW);
  // Zero points move the limit, either way.
  const int8_t off_centre = 127;
  options_.b_zero_points = &off_centre;
  EXPECT_REFUSED(s8(65794), KILN_ERROR_SUM_OVERFLOW);
  options_ = {};
  options_.a_zero_point = options_.b_zero_point = 128;
  ASSERT_EQ(u8(33026), KILN_OK);
  EXPECT_EQ(c[0], 33026 * 128 * 128);
}

TEST(TensorGemm, UnsignedFormsKeepTheirTypes) {
  const size_t dims[] = {1, 1};
  const kiln_tensor_gemm_shape shape = {2, dims, 1, 2, dims, 1};
  const uint8_t large = 200;
  const int8_t negative = -3;
  int32_t out = 0;
  ASSERT_EQ(kiln_u8s8_tensor_gemm(&shape, &large, &negative, &out, nullptr), KILN_OK);
  EXPECT_EQ(out, -600);
  ASSERT_EQ(kiln_u8_tensor_gemm(&shape, &large, &large, &out, nullptr), KILN_OK);
  EXPECT_EQ(out, 40000);
}

TEST(TensorGemm, InfersTheOutputShape) {
  const size_t x[] = {3, 4, 2, 9};
  const size_t y[] = {3, 6, 1, 2, 5};
  const kiln_tensor_gemm_shape shape = {4, x, 2, 5, y, 2};
  std::vector<size_t> dims(5);
  size_t rank = 0;
  EXPECT_EQ(kiln_tensor_gemm_output_shape(&shape, 4, dims.data(), &rank),
            KILN_ERROR_BUFFER_TOO_SMALL);
  EXPECT_EQ(dims, std::vector<size_t>(5));
  ASSERT_EQ(kiln_tensor_gemm_output_shape(&shape, 5, dims.data(), &rank), KILN_OK);
  EXPECT_EQ(rank, 5U);
  EXPECT_EQ(dims, std::vector<size_t>({3, 4, 1, 2, 5}));
  size_t m = 0, n = 0, k = 0;
  ASSERT_EQ(kiln_tensor_gemm_flatten(&shape, &m, &n, &k), KILN_OK);
  EXPECT_EQ(std::vector({m, n, k}), std::vector<size_t>({12, 10, 18}));
}

TEST(TensorGemm, RefusesBadShapes) {
  const size_t ones[] = {1, 1, 1};
  const size_t huge[] = {SIZE_MAX / 2 + 1, 2, 1};
  const size_t empty[] = {SIZE_MAX, SIZE_MAX, 0, 1};
  const auto flatten = [](const kiln_tensor_gemm_shape& shape) {
    size_t m = 0, n = 0, k = 0;
    return kiln_tensor_gemm_flatten(&shape, &m, &n, &k);
  };
  EXPECT_EQ(flatten({3, ones, 0, 3, ones, 1}), KILN_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(flatten({3, ones, 1, 3, ones, 3}), KILN_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(flatten({3, nullptr, 1, 3, ones, 1}), KILN_ERROR_NULL_POINTER);
  EXPECT_EQ(flatten({3, huge, 2, 3, ones, 1}), KILN_ERROR_SIZE_OVERFLOW);
  EXPECT_EQ(flatten({4, empty, 3, 3, ones, 1}), KILN_OK);
}

}  // namespace
}  // namespace kiln
