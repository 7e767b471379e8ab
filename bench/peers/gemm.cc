// Races Kiln's matrix products against OpenBLAS and oneDNN, and against themselves on more threads
// and at a larger size.
//
//   gemm [--seconds=S] [f32] [i8] [row] [threads] [large] [M,N,K]...
//
// With no section named, all run. M,N,K races that shape in both types.
#include <cblas.h>
#include <dnnl.h>

#include <cstdio>
#include <cstdlib>
#include <memory>
#include <string>
#include <tuple>
#include <vector>

#include "bench/peers/race.h"
#include "include/kiln_pthreadpool.h"
#include "test/harness/random.h"

// oneDNN takes its thread count from OpenMP.
extern "C" void omp_set_num_threads(int count);

namespace kiln::bench {
namespace {

RaceLength length;

void Require(kiln_status status) {
  if (status == KILN_OK) return;
  std::fprintf(stderr, "Kiln failed: %s\n", kiln_status_string(status));
  std::exit(1);
}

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
    peers.push_back({"sgemv [k,n]", [this, n = n, k = k] {
                       cblas_sgemv(CblasRowMajor, CblasTrans, k, n, 1, b_.data(), n, a_.data(), 1,
                                   0, c_.data(), 1);
                     }});
    peers.push_back({"sgemv [n,k]", [this, n = n, k = k] {
                       cblas_sgemv(CblasRowMajor, CblasNoTrans, n, k, 1, b_.data(), k, a_.data(), 1,
                                   0, c_.data(), 1);
                     }});
    return peers;
  }

  Contender S8Peer() {
    return {"oneDNN s8s8s32", [this] {
              const auto [m, n, k] = Dimensions();
              const int32_t offset = 0;
              dnnl_gemm_s8s8s32('N', 'N', 'F', m, n, k, 1, a8_.data(), k, 0, b8_.data(), n, 0, 0,
                                c32_.data(), n, &offset);
            }};
  }

  // The share of an 8-bit contender's outputs that differ from OpenBLAS's in f32, which are exact
  // while the sums stay below 2^24.
  double WrongShare(const Contender& s8) {
    F32Peers()[0].run();
    s8.run();
    size_t wrong = 0;
    for (size_t i = 0; i < c_.size(); i++) wrong += static_cast<float>(c32_[i]) != c_[i];
    return static_cast<double>(wrong) / static_cast<double>(c_.size());
  }

 private:
  std::tuple<int, int, int> Dimensions() const { return {m_, n_, k_}; }

  size_t m_, n_, k_;
  std::vector<int8_t> a8_, b8_;
  std::vector<int32_t> c32_;
  std::vector<float> a_, b_, c_;
};

// Prints each contender's rate, and the speed of `ours` over that of the fastest rival.
void Report(const Product& product, const Contender& ours, std::vector<Contender> rivals) {
  rivals.insert(rivals.begin(), ours);
  const std::vector<double> seconds = Race(rivals, length);
  const double fastest_rival = *std::min_element(seconds.begin() + 1, seconds.end());
  std::printf("%-15s %5.2fx ", product.Label().c_str(), fastest_rival / seconds[0]);
  for (size_t i = 0; i < rivals.size(); i++) {
    std::printf(" %s %.1f;", rivals[i].name.c_str(), product.Operations() / seconds[i] * 1e-9);
  }
  std::printf("\n");
}

void RaceF32(Product product) { Report(product, product.F32(), product.F32Peers()); }

void RaceS8(Product product) {
  Report(product, product.S8(), {product.S8Peer()});
  std::printf("%-23s wrong outputs: Kiln %.1f%%, oneDNN %.1f%%\n", "",
              100 * product.WrongShare(product.S8()), 100 * product.WrongShare(product.S8Peer()));
}

void RaceRow() {
  Product product(1, 2048, 512);
  Report(product, product.PackedF32(), product.F32Peers());
  Report(product, product.F32(), product.F32Peers());
  Report(product, product.PackedS8(), {product.PackedF32()});
  Report(product, product.S8(), {product.F32()});
}

void RaceThreads() {
  pthreadpool_t pool = pthreadpool_create(2);
  const kiln_parallel parallel = kiln_parallel_from_pthreadpool(pool);
  kiln_f32_gemm_options f32 = {};
  kiln_i8_gemm_options i8 = {};
  f32.parallel = i8.parallel = &parallel;
  Product product(1024, 1024, 1024);
  Report(product, {"f32, 2 threads", product.F32(&f32).run}, {product.F32()});
  Report(product, {"s8, 2 threads", product.S8(&i8).run}, {product.S8()});
  pthreadpool_destroy(pool);
}

// The small product runs 64 times a turn. With as much work in a turn as the large one, it has no
// better chance of finding the machine quiet.
void RaceLarge() {
  Product large(4096, 4096, 4096);
  Product small(1024, 1024, 1024);
  const auto repeated = [](const Contender& once) {
    return Contender{"64 of 1024^3", [once] {
                       for (int i = 0; i < 64; i++) once.run();
                     }};
  };
  Report(large, large.F32(), {repeated(small.F32())});
  Report(large, large.S8(), {repeated(small.S8())});
  size_t f32_bytes = 0;
  size_t i8_bytes = 0;
  Require(kiln_f32_gemm_workspace_size(4096, 4096, 4096, nullptr, &f32_bytes));
  Require(kiln_i8_gemm_workspace_size(4096, 4096, 4096, nullptr, &i8_bytes));
  std::printf("%-23s workspace: f32 %zu bytes, s8 %zu bytes\n", "", f32_bytes, i8_bytes);
}

// False if the argument means nothing.
bool Run(const std::string& argument) {
  size_t m = 0, n = 0, k = 0;
  if (argument == "f32") {
    for (const size_t size : {16, 64, 256, 1024}) RaceF32({size, size, size});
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

int main(int argc, char** argv) {
  std::vector<std::string> sections;
  for (int i = 1; i < argc; i++) {
    if (std::sscanf(argv[i], "--seconds=%lf", &kiln::bench::length.seconds) != 1)
      sections.emplace_back(argv[i]);
  }
  if (sections.empty()) sections = {"f32", "i8", "row", "threads", "large"};

  openblas_set_num_threads(1);
  omp_set_num_threads(1);
  dnnl_set_max_cpu_isa(dnnl_cpu_isa_avx512_core_vnni);  // Kiln has no AMX kernels.
  std::printf("%s and %s; OpenBLAS's %s kernels.\n",
              kiln_kernel_best("f32-gemm", kiln_cpu_detect(), 0)->name,
              kiln_kernel_best("i8-gemm", kiln_cpu_detect(), 0)->name, openblas_get_corename());
  std::printf("M x N x K, speed over the fastest rival, then billions of operations a second.\n");
  for (const std::string& section : sections) {
    if (!kiln::bench::Run(section)) {
      std::fprintf(stderr,
                   "Unknown argument %s. Use --seconds=S, f32, i8, row, threads, large or M,N,K.\n",
                   section.c_str());
      return 2;
    }
  }
  return 0;
}
