// One matrix product, as each library runs it.
#ifndef KILN_BENCH_PEERS_GEMM_PRODUCT_H_
#define KILN_BENCH_PEERS_GEMM_PRODUCT_H_

#include <cblas.h>
#include <libxsmm.h>

#include <cstring>
#include <memory>

#include "bench/peers/buffers.h"
#include "bench/peers/gemm_shapes.h"
#include "bench/peers/onednn.h"
#include "bench/peers/onnxruntime.h"
#include "bench/peers/score.h"
#include "bench/peers/xnn.h"

namespace kiln::bench {

using Run = std::function<void()>;

// Memory on a cache line, which lives as long as the runs that hold it.
inline std::shared_ptr<char> Allocate(size_t size) {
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

  Entrant KilnPlanned(size_t repeats) const {
    kiln_f32_gemm_plan plan;
    Require(kiln_f32_gemm_plan_init(m_, n_, k_, k_, ldb_, n_, &plan, nullptr));
    return Checked("Kiln",
                   Repeated(repeats, [=] { Require(kiln_f32_gemm_planned(&plan, a_, b_, c_)); }));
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

}  // namespace kiln::bench

#endif  // KILN_BENCH_PEERS_GEMM_PRODUCT_H_
