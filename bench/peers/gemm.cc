// Races Kiln's matrix products against OpenBLAS and oneDNN, and against themselves on more threads
// and at a larger size.
//
//   gemm [f32] [i8] [row] [threads] [large] [M,N,K]...
//
// With no section named, all run. M,N,K races that shape in both types.
#include <cblas.h>

#include <cstdio>
#include <cstdlib>
#include <memory>
#include <string>
#include <tuple>
#include <vector>

#include "bench/peers/onednn.h"
#include "bench/peers/score.h"
#include "include/kiln_pthreadpool.h"
#include "test/harness/random.h"

namespace kiln::bench {
namespace {

// Dense operands in both types, with the same integer values, and a way to run each library.
class Product {
 public:
  Product(size_t m, size_t n, size_t k)
      : m_(m),
        n_(n),
        k_(k),
        a8_(Random(1).Vector<int8_t>(m * k, -127.9, 127.9)),
        b8_(Random(2).Vector<int8_t>(k * n, -127.9, 127.9)),
        c32_(m * n),
        a_(a8_.begin(), a8_.end()),
        b_(b8_.begin(), b8_.end()),
        c_(m * n) {}

  double Operations() const { return 2.0 * static_cast<double>(m_ * n_) * static_cast<double>(k_); }

  std::string Label() const {
    return std::to_string(m_) + "x" + std::to_string(n_) + "x" + std::to_string(k_);
  }

  Contender F32(const kiln_f32_gemm_options* options = nullptr) {
    return {
        "Kiln f32", [this, options] {
          Require(kiln_f32_gemm(m_, n_, k_, a_.data(), k_, b_.data(), n_, c_.data(), n_, options));
        }};
  }

  Contender S8(const kiln_i8_gemm_options* options = nullptr) {
    return {"Kiln s8", [this, options] {
              Require(kiln_s8_gemm(m_, n_, k_, a8_.data(), k_, b8_.data(), n_, c32_.data(), n_,
                                   options));
            }};
  }

  Contender PackedF32() {
    size_t size = 0;
    Require(kiln_f32_gemm_packed_size(n_, k_, nullptr, &size));
    const auto packed = std::make_shared<std::vector<char>>(size);
    Require(kiln_f32_gemm_pack(n_, k_, b_.data(), n_, packed->data(), size, nullptr));
    return {"Kiln f32 packed", [this, packed] {
              Require(kiln_f32_gemm_packed(m_, n_, k_, a_.data(), k_, packed->data(), c_.data(), n_,
                                           nullptr));
            }};
  }

  Contender PackedS8() {
    size_t size = 0;
    Require(kiln_i8_gemm_packed_size(n_, k_, nullptr, &size));
    const auto packed = std::make_shared<std::vector<char>>(size);
    Require(kiln_s8_gemm_pack(n_, k_, b8_.data(), n_, packed->data(), size, nullptr));
    return {"Kiln s8 packed", [this, packed] {
              Require(kiln_s8_gemm_packed(m_, n_, k_, a8_.data(), k_, packed->data(), c32_.data(),
                                          n_, nullptr));
            }};
  }

  std::vector<Contender> F32Peers() {
    const auto [m, n, k] = Dimensions();
    std::vector<Contender> peers = {
        {"OpenBLAS",
         [this, m = m, n = n, k = k] {
           cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, m, n, k, 1, a_.data(), k,
                       b_.data(), n, 0, c_.data(), n);
         }},
        {"oneDNN", [this, m = m, n = n, k = k] {
           dnnl_sgemm('N', 'N', m, n, k, 1, a_.data(), k, b_.data(), n, 0, c_.data(), n);
         }}};
    if (m > 1) return peers;
    // Weights can be stored either way round, so sgemv gets both.
    transposed_.resize(b_.size());
    for (size_t i = 0; i < b_.size(); i++) transposed_[i % n_ * k_ + i / n_] = b_[i];
    peers.push_back({"sgemv [k,n]", [this, n = n, k = k] {
                       cblas_sgemv(CblasRowMajor, CblasTrans, k, n, 1, b_.data(), n, a_.data(), 1,
                                   0, c_.data(), 1);
                     }});
    peers.push_back({"sgemv [n,k]", [this, n = n, k = k] {
                       cblas_sgemv(CblasRowMajor, CblasNoTrans, n, k, 1, transposed_.data(), k,
                                   a_.data(), 1, 0, c_.data(), 1);
                     }});
    return peers;
  }

  Contender PackedF32Peer() {
    using Tag = dnnl::memory::format_tag;
    const auto matrix = [](int rows, int columns, Tag tag = Tag::ab) {
      return dnnl::memory::desc({rows, columns}, dnnl::memory::data_type::f32, tag);
    };
    const auto [m, n, k] = Dimensions();
    const dnnl::engine& engine = DnnlEngine();
    const dnnl::matmul::primitive_desc job(engine, matrix(m, k), matrix(k, n, Tag::any),
                                           matrix(m, n));
    const dnnl::memory packed = DnnlPack({matrix(k, n), engine, b_.data()}, job.weights_desc());
    return {"oneDNN packed", DnnlRun(job, {{DNNL_ARG_SRC, {matrix(m, k), engine, a_.data()}},
                                           {DNNL_ARG_WEIGHTS, packed},
                                           {DNNL_ARG_DST, {matrix(m, n), engine, c_.data()}}})};
  }

  Contender S8Peer() {
    return {"oneDNN s8s8s32", [this] {
              const auto [m, n, k] = Dimensions();
              const int32_t offset = 0;
              dnnl_gemm_s8s8s32('N', 'N', 'F', m, n, k, 1, a8_.data(), k, 0, b8_.data(), n, 0, 0,
                                c32_.data(), n, &offset);
            }};
  }

  // Checks a contender at some outputs. The operands are small integers, so sums are exact in f32
  // too. It runs the contender itself, since which of the two outputs it fills is not known.
  Entrant Checked(const Contender& contender) {
    return {contender, [this, run = contender.run] {
              std::fill(c_.begin(), c_.end(), NAN);
              std::fill(c32_.begin(), c32_.end(), INT32_MIN);
              run();
              Random random(3);
              for (int sample = 0; sample < 200; sample++) {
                const size_t at = random.Below(m_ * n_);
                int32_t sum = 0;
                for (size_t i = 0; i < k_; i++)
                  sum += a8_[at / n_ * k_ + i] * b8_[i * n_ + at % n_];
                if (c32_[at] != sum && c_[at] != static_cast<float>(sum)) return false;
              }
              return true;
            }};
  }

 private:
  std::tuple<int, int, int> Dimensions() const { return {m_, n_, k_}; }

  size_t m_, n_, k_;
  std::vector<int8_t> a8_, b8_;
  std::vector<int32_t> c32_;
  std::vector<float> a_, b_, c_, transposed_;
};

void Report(Product& product, const std::string& what, double target, const Contender& ours,
            const std::vector<Contender>& rivals) {
  std::vector<Entrant> entrants = {product.Checked(ours)};
  for (const Contender& rival : rivals) entrants.push_back(product.Checked(rival));
  const bool against_peers = rivals[0].name.find("Kiln") == std::string::npos;
  const bool has_limit = against_peers && what.find("f32") == 0;
  Score({against_peers ? "Matrix products" : "Matrix products against Kiln's own",
         product.Label() + ", " + what, target, 1, has_limit ? product.Operations() : 0},
        entrants, {3 * DefaultLength().seconds});
}

void RaceF32(Product product, double target = 1) {
  Report(product, "f32", target, product.F32(), product.F32Peers());
}

void RaceS8(Product product) { Report(product, "s8", 1, product.S8(), {product.S8Peer()}); }

void RaceRow() {
  Product product(1, 2048, 512);
  const std::vector<Contender> peers = product.F32Peers();
  std::vector<Contender> with_packed = peers;
  with_packed.push_back(product.PackedF32Peer());
  Report(product, "f32 packed", 1, product.PackedF32(), with_packed);
  Report(product, "f32", 0, product.F32(), peers);
  Report(product, "s8 packed", 1.5, product.PackedS8(), {product.PackedF32()});
  Report(product, "s8", 1.5, product.S8(), {product.F32()});
}

void RaceThreads() {
  pthreadpool_t pool = pthreadpool_create(2);
  const kiln_parallel parallel = kiln_parallel_from_pthreadpool(pool);
  kiln_f32_gemm_options f32 = {};
  kiln_i8_gemm_options i8 = {};
  f32.parallel = i8.parallel = &parallel;
  Product product(1024, 1024, 1024);
  Report(product, "f32 on two threads", 1.8, product.F32(&f32), {product.F32()});
  Report(product, "s8 on two threads", 1.8, product.S8(&i8), {product.S8()});
  pthreadpool_destroy(pool);
}

// The small product runs 64 times a turn. With as much work in a turn as the large one, it has no
// better chance of finding the machine quiet.
void RaceLarge() {
  Product large(4096, 4096, 4096);
  Product small(1024, 1024, 1024);
  const auto race = [&](const std::string& type, const Contender& ours, const Contender& once) {
    const Contender repeated = {"Kiln, 64 of 1024^3", [once] {
                                  for (int i = 0; i < 64; i++) once.run();
                                }};
    Score({"Matrix products against Kiln's own", large.Label() + ", " + type, 0.9},
          {large.Checked(ours), {repeated}}, {0, 3});
  };
  race("f32", large.F32(), small.F32());
  race("s8", large.S8(), small.S8());
}

// False if the argument means nothing.
bool Run(const std::string& argument) {
  size_t m = 0, n = 0, k = 0;
  if (argument == "f32") {
    for (const size_t size : {16, 64, 256, 1024}) RaceF32({size, size, size}, size == 16 ? 2 : 1);
  } else if (argument == "i8") {
    for (const size_t size : {256, 1024}) RaceS8({size, size, size});
  } else if (argument == "row") {
    RaceRow();
  } else if (argument == "threads") {
    RaceThreads();
  } else if (argument == "large") {
    RaceLarge();
  } else if (std::sscanf(argument.c_str(), "%zu,%zu,%zu", &m, &n, &k) == 3 && m * n * k != 0) {
    RaceF32({m, n, k});
    RaceS8({m, n, k});
  } else {
    return false;
  }
  return true;
}

}  // namespace
}  // namespace kiln::bench

// NOLINTNEXTLINE(bugprone-exception-escape): a peer that cannot be set up should end the race.
int main(int argc, char** argv) {
  std::vector<std::string> sections(argv + 1, argv + argc);
  if (sections.empty()) sections = {"f32", "i8", "row", "threads", "large"};

  openblas_set_num_threads(1);
  omp_set_num_threads(1);
  dnnl_set_max_cpu_isa(dnnl_cpu_isa_avx512_core_vnni);  // Kiln has no AMX kernels.
  std::fprintf(stderr, "OpenBLAS uses its %s kernels.\n", openblas_get_corename());
  for (const std::string& section : sections) {
    if (!kiln::bench::Run(section)) {
      std::fprintf(stderr, "Unknown argument %s. Use f32, i8, row, threads, large or M,N,K.\n",
                   section.c_str());
      return 2;
    }
  }
  return 0;
}
