// Races Kiln's matrix products on the shapes of real models. score.h describes the arguments.
//
// A job is named "TYPE FORM MxNxK". The type is f32 or int8. B is "packed" ahead of the call,
// "plain" ([k, n]) or "linear" ([n, k], as nn.Linear stores it), and peers get it in the same form.
// The filters "dot", "tiny" and "threads" choose those jobs. An argument M,N,K races that shape in
// every type and form.
#include <cblas.h>
#include <libxsmm.h>
#include <unistd.h>

#include <cstring>
#include <memory>

#include "bench/peers/buffers.h"
#include "bench/peers/onednn.h"
#include "bench/peers/onnxruntime.h"
#include "bench/peers/score.h"
#include "bench/peers/xnn.h"
#include "include/kiln_pthreadpool.h"

namespace kiln::bench {
namespace {

#ifdef KILN_GEMM_ANY_ORDER
constexpr uint32_t kAnyOrder = KILN_GEMM_ANY_ORDER;
#else
constexpr uint32_t kAnyOrder = 0;
#endif

enum Form { kPacked, kLinear, kPlain };

struct Shape {
  Form form;
  size_t m, n, k;
  bool follows_relu = false;  // If so, 8-bit activations are unsigned.

  bool IsDotProducts() const { return n <= 16 || (form == kLinear && m <= 16); }

  std::string Name() const {
    const char* const forms[] = {"packed ", "linear ", "plain "};
    return forms[form] + std::to_string(m) + "x" + std::to_string(n) + "x" + std::to_string(k);
  }
};

constexpr Shape kShapes[] = {
    // SmolLM2-135M: the MLP's first product for 1 to 9 tokens, then the others, then a prompt.
    {kPacked, 1, 1536, 576},
    {kPacked, 2, 1536, 576},
    {kPacked, 3, 1536, 576},
    {kPacked, 4, 1536, 576},
    {kPacked, 5, 1536, 576},
    {kPacked, 6, 1536, 576},
    {kPacked, 7, 1536, 576},
    {kPacked, 8, 1536, 576},
    {kPacked, 9, 1536, 576},
    {kPacked, 1, 576, 1536},
    {kPacked, 1, 192, 576},
    {kPacked, 16, 576, 576},
    {kPacked, 128, 1536, 576},
    // MiniLM-L6, BERT-base and its head of 9 labels for each token, and ViT-Tiny.
    {kPacked, 32, 384, 384},
    {kPacked, 128, 384, 1536},
    {kPacked, 128, 768, 768},
    {kPacked, 128, 9, 768},
    {kPacked, 197, 576, 192},
    // ResNet-18 by im2col, and its classifier.
    {kPacked, 12544, 64, 147, true},
    {kPacked, 3136, 64, 576, true},
    {kPacked, 784, 128, 1152, true},
    {kPacked, 196, 256, 2304, true},
    {kPacked, 49, 512, 4608, true},
    {kPacked, 1, 1000, 512, true},
    // MobileNetV2's pointwise convolutions.
    {kPacked, 12544, 16, 32, true},
    {kPacked, 3136, 24, 144, true},
    {kPacked, 196, 384, 64, true},
    {kPacked, 49, 1280, 320, true},
    // The same models' weights as PyTorch stores them.
    {kLinear, 1, 1536, 576},
    {kLinear, 2, 576, 576},
    {kLinear, 4, 1536, 576},
    {kLinear, 8, 384, 384},
    {kLinear, 1, 1000, 512, true},
    {kLinear, 32, 1536, 384},
    {kLinear, 128, 768, 768},
    {kLinear, 128, 2, 768},  // BERT's head for question answering.
    // Attention with heads of 64: scores and then values, for one query and for 128.
    {kLinear, 1, 1024, 64},
    {kLinear, 128, 128, 64},
    {kPlain, 1, 64, 1024},
    {kPlain, 128, 64, 128},
    // GPT-2, which stores its weights as [k, n].
    {kPlain, 1, 2304, 768},
    {kPlain, 4, 768, 768},
    {kPlain, 64, 768, 768},
    // Weights on the left: SmolLM2 for 1, 4 and 8 tokens, and ResNet-18 with channels first.
    {kPlain, 1536, 1, 576},
    {kPlain, 1536, 4, 576},
    {kPlain, 576, 8, 576},
    {kPlain, 256, 196, 2304},
};

using Run = std::function<void()>;

// Memory on a cache line, which lives as long as the runs that hold it.
std::shared_ptr<char> Allocate(size_t size) {
  return {static_cast<char*>(std::aligned_alloc(64, size / 64 * 64 + 64)), std::free};
}

// Dense operands, and a way to run each library on them. A is float, int8_t or uint8_t.
template <typename A>
class Product {
 public:
  static constexpr bool kIsF32 = std::is_same_v<A, float>;
  using B = std::conditional_t<kIsF32, float, int8_t>;
  using C = std::conditional_t<kIsF32, float, int32_t>;
  using Options = std::conditional_t<kIsF32, kiln_f32_gemm_options, kiln_i8_gemm_options>;

  explicit Product(const Shape& shape)
      : form_(shape.form),
        m_(static_cast<int>(shape.m)),
        n_(static_cast<int>(shape.n)),
        k_(static_cast<int>(shape.k)),
        ldb_(form_ == kLinear ? k_ : n_),
        a_(shape.m * shape.k, 1, std::is_signed_v<A> ? -127.9 : 0,
           std::is_signed_v<A> ? 127.9 : 255.9),
        b_(shape.k * shape.n, 2, -127.9, 127.9),
        c_(shape.m * shape.n, 0) {}

  Entrant Kiln(uint32_t flags, size_t repeats = 1, const kiln_parallel* parallel = nullptr) const {
    const auto [pack, packed_size, packed_workspace_size, workspace_size] = KilnSetUp();
    const auto [multiply, multiply_packed] = KilnProducts();
    Options options = {};
    options.flags = flags | (form_ == kLinear ? KILN_GEMM_TRANSPOSE_B : 0);
    options.parallel = parallel;
    Require((form_ == kPacked ? packed_workspace_size : workspace_size)(m_, n_, k_, &options,
                                                                        &options.workspace_size));
    const auto workspace = Allocate(options.workspace_size);
    if (options.workspace_size != 0) options.workspace = workspace.get();
    if (form_ != kPacked) {
      const bool has_options = options.flags != 0 || options.workspace || parallel;
      return Checked("Kiln", Repeated(repeats, [=, multiply = multiply, kept = workspace] {
                       Require(multiply(m_, n_, k_, a_, k_, b_, ldb_, c_, n_,
                                        has_options ? &options : nullptr));
                     }));
    }
    size_t size = 0;
    Require(packed_size(n_, k_, &options, &size));
    const auto packed = Allocate(size);
    Require(pack(n_, k_, b_, ldb_, packed.get(), size, &options));
    return Checked("Kiln", Repeated(repeats, [=, multiply = multiply_packed, kept = workspace] {
                     Require(multiply(m_, n_, k_, a_, k_, packed.get(), c_, n_, &options));
                   }));
  }

  // OpenBLAS has no packed form and no int8. XNNPACK has no unpacked int8, and cannot be capped.
  std::vector<Entrant> Peers() const {
    std::vector<Entrant> peers = {Checked("oneDNN", DnnlMatmul())};
    if (form_ != kPacked) peers.push_back(Checked("oneDNN gemm", DnnlGemm()));
    if constexpr (kIsF32) {
      if (form_ != kPacked) {
        peers.push_back(Checked("OpenBLAS", Sgemm()));
        if (m_ == 1 || n_ == 1) peers.push_back(Checked("OpenBLAS gemv", Sgemv()));
      }
      if (!IsCapped()) peers.push_back(Checked("XNNPACK", form_ == kPacked ? Xnn() : XnnDynamic()));
    } else if (!IsCapped() && form_ == kPacked) {
      peers.push_back(Checked<float>("XNNPACK", XnnInt8()));
    }
    if (OnnxruntimeRaces() && form_ == kPacked) {
      const char* op = kIsF32 ? "MatMul" : "MatMulInteger";
      peers.push_back(Checked("onnxruntime", OnnxNode<A, C, B>(op, m_, n_, k_, a_, c_, b_)));
    }
    return peers;
  }

  // libxsmm's matrices are column-major, so it computes the transpose: B's times A's.
  Entrant Libxsmm(size_t repeats) const {
    const float alpha = 1, beta = 0;
    const int prefetch = LIBXSMM_PREFETCH_NONE;
    const libxsmm_smmfunction kernel = libxsmm_smmdispatch(n_, m_, k_, nullptr, nullptr, nullptr,
                                                           &alpha, &beta, nullptr, &prefetch);
    Require(kernel != nullptr, "making libxsmm's kernel");
    return Checked("libxsmm", Repeated(repeats, [=] { kernel(b_, a_, c_); }));
  }

 private:
  static auto KilnSetUp() {
    if constexpr (kIsF32) {
      return std::make_tuple(kiln_f32_gemm_pack, kiln_f32_gemm_packed_size,
                             kiln_f32_gemm_packed_workspace_size, kiln_f32_gemm_workspace_size);
    } else {
      return std::make_tuple(kiln_s8_gemm_pack, kiln_i8_gemm_packed_size,
                             kiln_i8_gemm_packed_workspace_size, kiln_i8_gemm_workspace_size);
    }
  }

  static auto KilnProducts() {
    if constexpr (kIsF32) {
      return std::make_pair(kiln_f32_gemm, kiln_f32_gemm_packed);
    } else if constexpr (std::is_signed_v<A>) {
      return std::make_pair(kiln_s8_gemm, kiln_s8_gemm_packed);
    } else {
      return std::make_pair(kiln_u8s8_gemm, kiln_u8s8_gemm_packed);
    }
  }

  // Compares some outputs, the first and last among them, with sums in double. Then it spoils C.
  template <typename Output = C>
  Entrant Checked(const char* name, const Run& run) const {
    return {{name, run}, [this] {
              const size_t n = n_, k = k_, count = m_ * n;
              Random random(3);
              bool right = true;
              for (size_t sample = 0; sample < 200; sample++) {
                const size_t at = sample < 2 ? sample * (count - 1) : random.Below(count);
                const size_t row = at / n, column = at % n;
                double sum = 0, size = 0;
                for (size_t i = 0; i < k; i++) {
                  const size_t in_b = form_ == kLinear ? column * k + i : i * n + column;
                  const double term = static_cast<double>(a_[row * k + i]) * b_[in_b];
                  sum += term;
                  size += std::abs(term);
                }
                Output actual;
                std::memcpy(&actual, &c_[at], sizeof(actual));
                const double wanted = static_cast<Output>(sum);
                right &= std::abs(actual - wanted) <= (kIsF32 ? 1e-5 * size : 0);
              }
              std::memset(c_, 0x7f, count * sizeof(C));
              return right;
            }};
  }

  Run Sgemm() const {
    return [this] {
      cblas_sgemm(CblasRowMajor, CblasNoTrans, form_ == kLinear ? CblasTrans : CblasNoTrans, m_, n_,
                  k_, 1, a_, k_, b_, ldb_, 0, c_, n_);
    };
  }

  Run Sgemv() const {
    return [this] {
      if (n_ == 1) {
        cblas_sgemv(CblasRowMajor, CblasNoTrans, m_, k_, 1, a_, k_, b_, 1, 0, c_, 1);
      } else if (form_ == kLinear) {
        cblas_sgemv(CblasRowMajor, CblasNoTrans, n_, k_, 1, b_, k_, a_, 1, 0, c_, 1);
      } else {
        cblas_sgemv(CblasRowMajor, CblasTrans, k_, n_, 1, b_, n_, a_, 1, 0, c_, 1);
      }
    };
  }

  Run DnnlGemm() const {
    return [this, b_is = form_ == kLinear ? 'T' : 'N'] {
      [[maybe_unused]] const int32_t zero = 0;
      if constexpr (kIsF32) {
        dnnl_sgemm('N', b_is, m_, n_, k_, 1, a_, k_, b_, ldb_, 0, c_, n_);
      } else if constexpr (std::is_signed_v<A>) {
        dnnl_gemm_s8s8s32('N', b_is, 'F', m_, n_, k_, 1, a_, k_, 0, b_, ldb_, 0, 0, c_, n_, &zero);
      } else {
        dnnl_gemm_u8s8s32('N', b_is, 'F', m_, n_, k_, 1, a_, k_, 0, b_, ldb_, 0, 0, c_, n_, &zero);
      }
    };
  }

  Run DnnlMatmul() const {
    using dnnl::memory;
    using Tag = memory::format_tag;
    using Type = memory::data_type;
    const Type b_type = kIsF32 ? Type::f32 : Type::s8;
    const memory::desc a({m_, k_}, std::is_signed_v<A> ? b_type : Type::u8, Tag::ab);
    const memory::desc b({k_, n_}, b_type, form_ == kLinear ? Tag::ba : Tag::ab);
    const memory::desc c({m_, n_}, kIsF32 ? Type::f32 : Type::s32, Tag::ab);
    const memory::desc any({k_, n_}, b_type, Tag::any);
    dnnl::primitive_attr attributes;
    attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);
    const dnnl::engine& engine = DnnlEngine();
    const dnnl::matmul::primitive_desc job(engine, a, form_ == kPacked ? any : b, c, attributes);
    const memory weights(b, engine, b_);
    return DnnlRun(job, {{DNNL_ARG_SRC, {a, engine, a_}},
                         {DNNL_ARG_WEIGHTS,
                          form_ == kPacked ? DnnlPack(weights, job.weights_desc()) : weights},
                         {DNNL_ARG_DST, {c, engine, c_}},
                         {DNNL_ARG_SCRATCHPAD, {job.scratchpad_desc(), engine}}});
  }

  // XNNPACK's usual order of weights is [n, k].
  std::vector<B> Transposed() const {
    std::vector<B> weights(static_cast<size_t>(n_) * k_);
    for (size_t i = 0; i < weights.size(); i++) weights[i] = b_[i % k_ * n_ + i / k_];
    return weights;
  }

  Run Xnn() const {
    return XnnOperator([&](xnn_operator_t& op) {
      Require(xnn_create_fully_connected_nc_f32(k_, n_, k_, n_, Transposed().data(), nullptr,
                                                -INFINITY, INFINITY, 0, nullptr, nullptr, &op));
      Require(xnn_reshape_fully_connected_nc_f32(op, m_, nullptr));
      Require(xnn_setup_fully_connected_nc_f32(op, a_, c_));
    });
  }

  Run XnnDynamic() const {
    std::shared_ptr<char> workspace;
    const Run run = XnnOperator([&](xnn_operator_t& op) {
      const uint32_t flags = form_ == kPlain ? XNN_FLAG_TRANSPOSE_WEIGHTS : 0;
      size_t size = 0, alignment = 0;
      Require(xnn_create_dynamic_fully_connected_nc_f32(-INFINITY, INFINITY, flags, &op));
      Require(xnn_reshape_dynamic_fully_connected_nc_f32(op, m_, k_, n_, k_, n_, &size, &alignment,
                                                         nullptr));
      workspace = Allocate(size + XNN_EXTRA_BYTES);
      Require(xnn_setup_dynamic_fully_connected_nc_f32(op, workspace.get(), a_, b_, nullptr, c_));
    });
    return [run, workspace] { run(); };
  }

  // XNNPACK has no int32 output. With scales of 1, this one is the same sum as a float. It has no
  // unsigned input either, so it gets the same values as signed bytes with a zero point.
  Run XnnInt8() const {
    const int zero_point = std::is_signed_v<A> ? 0 : -128;
    const size_t count = static_cast<size_t>(m_) * k_;
    const auto input = std::make_shared<Buffer<int8_t>>(count, 1);
    for (size_t i = 0; i < count; i++) (*input)[i] = static_cast<int8_t>(a_[i] + zero_point);
    const auto rows = std::make_shared<std::vector<xnn_quantization_params>>(
        m_ + XNN_EXTRA_QUANTIZATION_PARAMS, xnn_quantization_params{zero_point, 1});
    const Run run = XnnOperator([&](xnn_operator_t& op) {
      Require(xnn_create_fully_connected_nc_qd8_f32_qc8w(
          k_, n_, k_, n_, std::vector<float>(n_, 1).data(), Transposed().data(), nullptr, -INFINITY,
          INFINITY, 0, nullptr, nullptr, &op));
      Require(xnn_reshape_fully_connected_nc_qd8_f32_qc8w(op, m_, nullptr));
      Require(xnn_setup_fully_connected_nc_qd8_f32_qc8w(
          op, *input, reinterpret_cast<float*>(&c_[0]), rows->data()));
    });
    return [run, input, rows] { run(); };
  }

  Form form_;
  int m_, n_, k_, ldb_;
  Buffer<A> a_;
  Buffer<B> b_;
  Buffer<C> c_;
};

// Integer sums are the same in any order, so only f32 has two entries for Kiln.
template <typename A>
void RaceShape(const Shape& shape) {
  const std::string type = Product<A>::kIsF32 ? "f32" : "int8";
  const Job job = {"Products, " + type, type + " " + shape.Name(), 0.85};
  if (!IsWanted(job.name + (shape.IsDotProducts() ? " dot" : ""))) return;
  const bool has_orders = Product<A>::kIsF32 && shape.IsDotProducts();
  const Product<A> product(shape);
  std::vector<Entrant> entrants = product.Peers();
  entrants.insert(entrants.begin(), product.Kiln(has_orders ? kAnyOrder : 0));
  if (!has_orders) return Report(job, Measure(entrants, 1));

  entrants.push_back(product.Kiln(0));
  std::vector<Result> results = Measure(entrants, 1);
  const Result in_order = results.back();
  results.pop_back();
  Report({job.section, job.name + ", any order", job.target}, results);
  results[0] = in_order;
  Report({"Dot products in order, f32", job.name, shape.m * shape.n >= 32 ? 0.45 : 0}, results);
}

void RaceBothTypes(const Shape& shape) {
  RaceShape<float>(shape);
  shape.follows_relu ? RaceShape<uint8_t>(shape) : RaceShape<int8_t>(shape);
}

void RaceTiny(size_t side, double target) {
  const Shape shape = {kPlain, side, side, side};
  const Job job = {"Tiny products", "f32 " + shape.Name(), target, 64};
  if (!IsWanted(job.name + " tiny")) return;
  const Product<float> product(shape);
  Report(job, Measure({product.Kiln(0, job.repeats), product.Libxsmm(job.repeats)}, job.repeats));
}

template <typename A>
void RaceThreads(const std::string& type) {
  const Shape shape = {kPlain, 1024, 1024, 1024};
  const Job job = {kAgainstItself, type + " " + shape.Name() + ", two threads", 1.8};
  if (IsCapped() || !IsWanted(type + " threads")) return;
  pthreadpool_t pool = pthreadpool_create(2);
  const kiln_parallel parallel = kiln_parallel_from_pthreadpool(pool);
  const Product<A> product(shape);
  Entrant alone = product.Kiln(0);
  alone.name = "Kiln, one thread";
  Report(job, Measure({product.Kiln(0, 1, &parallel), alone}, 1));
  pthreadpool_destroy(pool);
}

// OpenBLAS reads its settings as it loads, so the program starts again if they are not right. Some
// machines set these to hold it to older kernels than it can run.
void StartOpenblas(char** argv) {
  const std::pair<const char*, const char*> wanted[] = {
      {"OPENBLAS_CORETYPE", IsCapped() ? "Haswell" : nullptr},
      {"OPENBLAS_L2_SIZE", nullptr},
      {"OPENBLAS_NUM_THREADS", "1"}};
  bool is_right = true;
  for (const auto& [name, value] : wanted) {
    const char* now = std::getenv(name);
    is_right &= now == nullptr || value == nullptr ? now == value : std::strcmp(now, value) == 0;
    value == nullptr ? unsetenv(name) : setenv(name, value, 1);
  }
  Require(is_right || execv("/proc/self/exe", argv) == 0, "starting again");
}

// Takes the arguments of the form M,N,K out of the filters.
std::vector<Shape> OwnShapes() {
  std::vector<Shape> shapes;
  std::vector<std::string> filters;
  for (const std::string& argument : settings.filters) {
    size_t m = 0, n = 0, k = 0;
    if (std::sscanf(argument.c_str(), "%zu,%zu,%zu", &m, &n, &k) == 3) {
      Require(std::min({m, n, k}) > 0 && std::max({m, n, k}) <= 65536, "sizes are 1 to 65536");
      for (const Form form : {kPacked, kLinear, kPlain}) shapes.push_back({form, m, n, k});
    } else {
      filters.push_back(argument);
    }
  }
  settings.filters = filters;
  return shapes;
}

}  // namespace
}  // namespace kiln::bench

// NOLINTNEXTLINE(bugprone-exception-escape): a peer that cannot be set up should end the race.
int main(int argc, char** argv) {
  using namespace kiln::bench;
  ReadArguments(argc, argv);
  StartOpenblas(argv);
  StartDnnl();
  libxsmm_init();
  if (IsCapped()) libxsmm_set_target_arch("hsw");
  std::fprintf(stderr, "Kernels: Kiln %s and %s, OpenBLAS %s, libxsmm %s.\n",
               kiln_kernel_best("f32-gemm", kiln_cpu_detect(), 0)->isa,
               kiln_kernel_best("i8-gemm", kiln_cpu_detect(), 0)->isa, openblas_get_corename(),
               libxsmm_get_target_arch());

  const std::vector<Shape> own = OwnShapes();
  for (const Shape& shape : own) RaceBothTypes(shape);
  if (!own.empty()) return Finish();
  for (const Shape& shape : kShapes) RaceBothTypes(shape);
  RaceTiny(4, 0);
  RaceTiny(8, 0.8);
  RaceTiny(16, 0.9);
  RaceThreads<float>("f32");
  RaceThreads<int8_t>("int8");
  return Finish();
}
