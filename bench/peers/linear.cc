// Linear layers against ggml, and against this machine's limits. Quantizing x is always included.
// With --isa=avx2 on a wider CPU, LD_LIBRARY_PATH must name the ggml that was built for AVX2.

#include <array>
#include <memory>

#include "bench/peers/buffers.h"
#include "bench/peers/ggml_product.h"
#include "bench/peers/limits.h"
#include "bench/peers/two_threads.h"

namespace kiln::bench {
namespace {

constexpr size_t kSide = 2048;

// One layer, with its input and Kiln's output.
class Layer {
 public:
  Layer(const Storage& storage, size_t m, size_t n, size_t k)
      : m_(m),
        weights_(storage, n, k, random_),
        x_(m * k, 0),
        y_(m * n, 1),
        packed_(weights_.Pack()) {}

  Entrant Kiln(const char* name = "Kiln", const kiln_parallel* parallel = nullptr,
               uint32_t flags = 0) {
    kiln_linear_options options = {};
    options.flags = flags;
    options.parallel = parallel;
    const size_t n = weights_.n, k = weights_.k;
    Require(kiln_f32_linear_packed_workspace_size(m_, n, k, &options, &options.workspace_size));
    const auto workspace = std::make_shared<std::vector<char>>(options.workspace_size);
    options.workspace = workspace->data();
    const auto run = [this, n, k, options, workspace] {
      Require(kiln_f32_linear_packed(m_, n, k, x_, k, packed_.data(), y_, n, &options));
    };
    return {{name, run}, [this] { return IsNear(y_); }};
  }

  // Kiln, then ggml in each buffer type that takes these weights.
  std::vector<Entrant> WithGgml() {
    std::vector<Entrant> entrants = {Kiln()};
    for (auto* type : GgmlBufferTypes()) {
      const auto peer = std::make_shared<GgmlProduct>(weights_, m_, x_, type);
      if (!peer->IsSupported()) continue;
      entrants.push_back(
          {{std::string("ggml ") + ggml_backend_buft_name(type), [=] { peer->Run(); }},
           [this, peer] { return IsNear(peer->y()); }});
    }
    return entrants;
  }

  void Pack() {
    Require(kiln_linear_pack(weights_.storage.type, weights_.n, weights_.k, weights_.bytes.data(),
                             0, weights_.Scales(), packed_.data(), packed_.size(), nullptr));
  }

  const StoredWeights& weights() const { return weights_; }
  const std::vector<char>& packed() const { return packed_; }

 private:
  // Loose enough for anyone's rounding of x. It looks at the last row.
  bool IsNear(const float* y) const {
    const float* x = x_ + (m_ - 1) * weights_.k;
    double errors = 0, squares = 0;
    for (size_t j = 0; j < weights_.n; j += 1 + weights_.n / 50) {
      const double truth =
          ExpectedProduct(weights_.storage, {x, x + weights_.k}, weights_.Row(j)).value;
      errors += std::pow(y[(m_ - 1) * weights_.n + j] - truth, 2);
      squares += truth * truth;
    }
    return errors <= 4e-4 * squares;
  }

  Random random_{1};
  size_t m_;
  StoredWeights weights_;
  Buffer<float> x_, y_;
  std::vector<char> packed_;
};

std::string NameOf(const Storage& storage, size_t m, size_t n, size_t k) {
  return storage.Name() + " " + std::to_string(m) + "x" + std::to_string(n) + "x" +
         std::to_string(k);
}

double TargetAgainstGgml(kiln_storage type, size_t m) {
  const bool has_vnni = (kiln_cpu_detect() & (KILN_CPU_AVXVNNI | KILN_CPU_AVX512VNNI)) != 0;
  struct Targets {
    double few_rows, many_with_vnni, many;
  };
  const std::map<kiln_storage, Targets> targets = {
      {KILN_STORAGE_Q4_0, {1.3, 2, 2}},     {KILN_STORAGE_Q5_0, {1.3, 2, 2}},
      {KILN_STORAGE_Q8_0, {1.3, 2, 1.3}},   {KILN_STORAGE_Q2_K, {1.2, 1.7, 1.4}},
      {KILN_STORAGE_Q3_K, {1.2, 1.7, 1.4}}, {KILN_STORAGE_Q4_K, {1.3, 2, 1.7}},
      {KILN_STORAGE_Q5_K, {1.3, 2, 1.4}},   {KILN_STORAGE_Q6_K, {1.3, 2, 2}},
      {KILN_STORAGE_IQ4_NL, {1.2, 2, 1.4}}, {KILN_STORAGE_IQ4_XS, {1.2, 2, 1.4}},
      {KILN_STORAGE_MXFP4, {1.2, 2, 1.4}}};
  if (targets.count(type) == 0) return 0;
  const Targets& of_type = targets.at(type);
  return m != 128 ? of_type.few_rows : has_vnni ? of_type.many_with_vnni : of_type.many;
}

void RaceGgml(const Storage& storage) {
  const auto race = [&](const Job& job, size_t m, size_t n, size_t k) {
    if (k % storage.block_values != 0 || !job.IsWanted()) return;
    Layer layer(storage, m, n, k);
    Score(job, layer.WithGgml());
  };
  for (const size_t m : {1, 4, 128}) {
    const double target = TargetAgainstGgml(storage.type, m);
    race({"Against ggml", NameOf(storage, m, kSide, kSide), target}, m, kSide, kSide);
  }
  // The layers of SmolLM2-135M, and one of Llama-3.2-1B.
  const size_t shapes[][2] = {{576, 576}, {1536, 576}, {576, 1536}, {2048, 8192}};
  for (const auto& [n, k] : shapes) {
    for (const size_t m : {1, 2, 8, 16, 32, 128}) {
      race({"Models' layers", NameOf(storage, m, n, k)}, m, n, k);
    }
  }
}

// The rivals read as many bytes as the weights had before packing.
void RaceMemory(const Storage& storage) {
  const size_t n = ((size_t{256} << 20) / storage.RowBytes(kSide) / 16 + 1) * 16;
  const bool has_4_bits = 2 * storage.block_bytes >= storage.block_values;
  const Job job = {"From memory", NameOf(storage, 1, n, kSide), has_4_bits ? 0.85 : 0};
  if (!job.IsWanted()) return;
  Layer layer(storage, 1, n, kSide);
  std::vector<Entrant> entrants = {layer.Kiln()};
  for (const Reading way : kWaysToRead) {
    const auto read = [&layer, way] {
      Read(layer.packed().data(), layer.weights().bytes.size(), way);
    };
    entrants.push_back({{way.Name(), read}});
  }
  Score(job, entrants);
}

void RacePeak(const Storage& storage) {
  const Job job = {"FMA peak", NameOf(storage, 128, kSide, kSide), 0.9};
  if (!job.IsWanted()) return;
  Layer layer(storage, 128, kSide, kSide);
  Score(job, {layer.Kiln(), {{"peak", [] { MultiplyAdds(128 * kSide * kSide); }}}});
}

void RaceBareProduct() {
  constexpr size_t kM = 128, kN = 1536, kK = 384;
  Layer layer(StorageOf(KILN_STORAGE_S8), kM, kN, kK);
  const Buffer<int8_t> a(kM * kK, 2, -127, 127), b(kK * kN, 3, -127, 127);
  const Buffer<int32_t> c(kM * kN, 4);
  kiln_i8_gemm_options options = {};
  size_t size = 0;
  Require(kiln_i8_gemm_packed_size(kN, kK, &options, &size));
  Require(kiln_i8_gemm_packed_workspace_size(kM, kN, kK, &options, &options.workspace_size));
  std::vector<char> packed(size), workspace(options.workspace_size);
  options.workspace = workspace.data();
  Require(kiln_s8_gemm_pack(kN, kK, b, kN, packed.data(), size, &options));
  const auto bare = [&] {
    Require(kiln_s8_gemm_packed(kM, kN, kK, a, kK, packed.data(), c, kN, &options));
  };
  Score({"Bare int8 product", "s8 128x1536x384, fast", 1 / 1.15},
        {layer.Kiln("Kiln", nullptr, KILN_FAST), {{"bare", bare}}});
}

// Both give x a scale for each 32 values.
void RaceS8AgainstQ8() {
  const size_t shapes[][2] = {{kSide, kSide}, {1536, 384}};
  for (const auto& [n, k] : shapes) {
    for (const size_t m : {1, 4, 128}) {
      const Job job = {"Against Q8_0", NameOf(StorageOf(KILN_STORAGE_S8), m, n, k), 1};
      if (!job.IsWanted()) continue;
      Layer s8(StorageOf(KILN_STORAGE_S8), m, n, k), q8(StorageOf(KILN_STORAGE_Q8_0), m, n, k);
      Score(job, {s8.Kiln(), q8.Kiln("Q8_0")});
    }
  }
}

// The ratio is in GB/s.
void TimePacking(const Storage& storage) {
  const Job job = {"Packing", storage.Name() + " 2048x2048", 1};
  if (!job.IsWanted()) return;
  Layer layer(storage, 1, kSide, kSide);
  std::vector<Result> results = Measure({{{"Kiln", [&] { layer.Pack(); }}}}, 1);
  results.push_back({"1 GB/s", static_cast<double>(layer.weights().bytes.size()), false, false});
  Report(job, results);
}

void RaceThreads(const Storage& storage) {
  constexpr size_t kControl = 64 * kSide * kSide;
  for (const size_t m : {1, 128}) {
    const Job job = {"Two threads", NameOf(storage, m, kSide, kSide), m == 1 ? 1 : 1.8};
    if (!job.IsWanted()) continue;
    Layer layer(storage, m, kSide, kSide);
    const TwoThreads threads;
    // Two virtual cores may share one real one. The control shows what they can give just then.
    const auto in_halves = [pool = threads.pool] {
      const auto half = [](void*, size_t) { MultiplyAdds(kControl / 2); };
      pthreadpool_parallelize_1d(pool, half, nullptr, 2, 0);
    };
    const std::vector<Result> results = Measure({layer.Kiln("Kiln", &threads.parallel),
                                                 layer.Kiln("one thread"),
                                                 {{"two threads", in_halves}},
                                                 {{"one thread", [] { MultiplyAdds(kControl); }}}},
                                                1);
    Report(job, {results[0], results[1]});
    if (m > 1) Report({"Two threads of bare FMAs", "  bare FMAs"}, {results[2], results[3]});
  }
}

// The tasks run one after another, and each goes to the thread that would be free first.
void RacePretendedThreads(const Storage& storage) {
  constexpr size_t kThreads = 8, kM = 128, kWidth = 576;
  const Job job = {"Eight pretended threads", NameOf(storage, kM, kWidth, kWidth), 7};
  if (kWidth % storage.block_values != 0 || !job.IsWanted()) return;
  struct Pool {
    std::vector<double> best;  // Each task's seconds.
    size_t next = 0;
    double saved = 0;
  } pool;
  kiln_parallel parallel = {};
  parallel.threads = kThreads;
  parallel.context = &pool;
  parallel.parallel_for = [](void* context, kiln_task task, void* argument, size_t count) {
    Pool& pool = *static_cast<Pool*>(context);
    std::array<double, kThreads> busy = {};
    for (size_t i = 0; i < count; i++, pool.next++) {
      const double seconds = TimeCalls({"", [&] { task(argument, i); }}, 1);
      if (pool.next == pool.best.size()) pool.best.push_back(seconds);
      pool.best[pool.next] = std::min(pool.best[pool.next], seconds);
      *std::min_element(busy.begin(), busy.end()) += pool.best[pool.next];
      pool.saved += pool.best[pool.next];
    }
    pool.saved -= *std::max_element(busy.begin(), busy.end());
  };
  Layer layer(storage, kM, kWidth, kWidth);
  Entrant shared = layer.Kiln("Kiln", &parallel);
  shared.run = [&pool, run = shared.run] {
    pool.next = 0;
    pool.saved = 0;
    run();
  };
  std::vector<Result> results = Measure({shared, layer.Kiln("one thread")}, 1);
  results[0].ns -= 1e9 * pool.saved;
  Report(job, results);
}

}  // namespace
}  // namespace kiln::bench

int main(int argc, char** argv) {
  using namespace kiln;
  using namespace kiln::bench;
  ReadArguments(argc, argv);
  StartGgml();
  for (const Storage& storage : Storages()) {
    if (!storage.HasRowScales()) RaceGgml(storage);
    if (storage.IsFloat()) RacePeak(storage);
    RaceMemory(storage);
    TimePacking(storage);
    RaceThreads(storage);
    RacePretendedThreads(storage);
  }
  RaceBareProduct();
  RaceS8AgainstQ8();
  return Finish();
}
