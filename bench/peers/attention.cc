// Attention against ggml's flash attention, and against this machine's limits. Keys and values lie
// as in llama.cpp, with a row's heads side by side, and both sides take its causal f16 mask.

#include <memory>

#include "bench/peers/buffers.h"
#include "bench/peers/ggml_graph.h"
#include "bench/peers/limits.h"
#include "bench/peers/two_threads.h"
#include "test/harness/attention.h"
#include "test/harness/stored_weights.h"

namespace kiln::bench {
namespace {

struct Heads {
  size_t heads, kv_heads, size;
};

// A runtime's tensors start on a cache line.
class Tensor {
 public:
  explicit Tensor(StoredHeads given) : stored(std::move(given)), copy_(stored.bytes.size(), 0) {
    std::memcpy(copy_, stored.bytes.data(), stored.bytes.size());
    view = stored.View(copy_);
  }

  ggml_tensor* ForGgml(ggml_context* context) const {
    ggml_tensor* tensor = ggml_new_tensor_3d(
        context, static_cast<ggml_type>(view.type), static_cast<int64_t>(view.size),
        static_cast<int64_t>(view.rows), static_cast<int64_t>(view.heads));
    tensor->data = copy_;
    tensor->nb[1] = view.row_bytes;
    tensor->nb[2] = view.head_bytes;
    return tensor;
  }

  StoredHeads stored;
  kiln_heads view;

 private:
  Buffer<char> copy_;
};

class Call {
 public:
  // The mask shows only the first `shown` of each 2,048 keys.
  Call(kiln_storage type, Heads shape, size_t queries, size_t keys, size_t shown = 2048)
      : q_(StoredHeads(KILN_STORAGE_F32, shape.heads, queries, shape.size, {true})
               .Fill(random_, 2)),
        k_(StoredHeads(type, shape.kv_heads, keys, shape.size, {true}).Fill(random_, 2)),
        v_(StoredHeads(type, shape.kv_heads, keys, shape.size, {true}).Fill(random_, 1)),
        mask_(Mask(queries, keys, shown)),
        y_(queries * shape.heads * shape.size, 1) {}

  Entrant Kiln(const char* name = "Kiln", const kiln_parallel* parallel = nullptr) {
    kiln_attention_options options = {};
    options.parallel = parallel;
    const kiln_heads& q = q_.view;
    Require(kiln_f32_attention_workspace_size(q.rows, q.heads, q.size, &options,
                                              &options.workspace_size));
    const auto workspace = std::make_shared<std::vector<char>>(options.workspace_size);
    options.workspace = workspace->data();
    const auto run = [this, &q, options, workspace] {
      Require(kiln_f32_attention_strided(&q, &k_.view, &v_.view, &mask_.view, y_, q.heads * q.size,
                                         &options));
    };
    return {{name, run}, IsNear(5e-5)};
  }

  // It rounds q to the keys' type.
  Entrant Ggml() {
    ggml_context* context = context_.get();
    ggml_tensor* y = ggml_flash_attn_ext(context, q_.ForGgml(context), k_.ForGgml(context),
                                         v_.ForGgml(context), mask_.ForGgml(context),
                                         1 / std::sqrt(static_cast<float>(q_.view.size)), 0, 0);
    y->data = y_;
    const auto graph = std::make_shared<GgmlGraph>(context, y);
    return {{"ggml", [graph] { graph->Run(); }}, IsNear(1e-2)};
  }

  // Loops that only touch each cache line of the keys and values.
  std::vector<Entrant> Readers() const {
    std::vector<Entrant> readers;
    for (const Reading way : kWaysToRead) {
      const auto read = [this, way] {
        for (const Tensor* each : {&k_, &v_}) {
          Read(static_cast<const char*>(each->view.data), each->stored.bytes.size(), way);
        }
      };
      readers.push_back({{way.Name(), read}});
    }
    return readers;
  }

 private:
  static StoredHeads Mask(size_t queries, size_t keys, size_t shown) {
    std::vector<float> mask(queries * keys);
    for (size_t i = 0; i < mask.size(); i++) {
      const size_t key = i % keys;
      mask[i] = key % 2048 >= shown || key > i / keys + keys - queries ? -INFINITY : 0;
    }
    return StoredHeads(KILN_STORAGE_F16, 1, queries, keys).Fill(mask);
  }

  // It looks at the last head of the last query.
  std::function<bool()> IsNear(double tolerance) const {
    const kiln_heads& q = q_.view;
    const std::vector<double> truth =
        TrueAttention(q_.stored, k_.stored, v_.stored, &mask_.stored, {}, q.heads - 1, q.rows - 1);
    return Near(q.size, y_ + (q.rows * q.heads - 1) * q.size, tolerance,
                [truth](size_t i) { return truth[i]; });
  }

  Random random_{1};
  Tensor q_, k_, v_, mask_;
  Buffer<float> y_;
  ggml_context_ptr context_{NewGgmlContext()};
};

std::string NameOf(kiln_storage type, Heads shape, size_t queries, size_t keys) {
  return StorageOf(type).Name() + " " + std::to_string(queries) + "x" + std::to_string(keys) +
         " (" + std::to_string(shape.heads) + ", " + std::to_string(shape.kv_heads) + ", " +
         std::to_string(shape.size) + ")";
}

// SmolLM2-135M's heads, and Llama-3-8B's.
constexpr Heads kSmall = {9, 3, 64}, kLarge = {32, 8, 128};

void RaceGgml(const char* section, kiln_storage type, Heads shape, size_t queries, size_t keys,
              double target) {
  const Job job = {section, NameOf(type, shape, queries, keys), target};
  if (!job.IsWanted()) return;
  Call call(type, shape, queries, keys);
  Score(job, {call.Kiln(), call.Ggml()});
}

void RaceMemory() {
  constexpr size_t kKeys = 65536;
  const Job job = {"From memory", NameOf(KILN_STORAGE_F16, kLarge, 1, kKeys), 0.75};
  if (!job.IsWanted()) return;
  Call call(KILN_STORAGE_F16, kLarge, 1, kKeys);
  std::vector<Entrant> entrants = call.Readers();
  entrants.insert(entrants.begin(), call.Kiln());
  Score(job, entrants, 4);
}

void RaceThreads(Heads shape, size_t queries, size_t keys) {
  const Job job = {"Two threads", NameOf(KILN_STORAGE_F16, shape, queries, keys), 1.7};
  if (!job.IsWanted()) return;
  Call call(KILN_STORAGE_F16, shape, queries, keys);
  const TwoThreads threads;
  Score(job, {call.Kiln("Kiln", &threads.parallel), call.Kiln("one thread")}, 2);
}

void RaceMask(size_t queries) {
  constexpr size_t kKeys = 4096;
  const Job job = {"Seven eighths hidden", NameOf(KILN_STORAGE_F16, kSmall, queries, kKeys), 2};
  if (!job.IsWanted()) return;
  Call hidden(KILN_STORAGE_F16, kSmall, queries, kKeys, 256),
      whole(KILN_STORAGE_F16, kSmall, queries, kKeys);
  Score(job, {hidden.Kiln(), whole.Kiln("all shown")});
}

}  // namespace
}  // namespace kiln::bench

int main(int argc, char** argv) {
  using namespace kiln::bench;
  ReadArguments(argc, argv);
  StartGgml();
  const double prompt_target = (kiln_cpu_detect() & KILN_CPU_AVX512) != 0 ? 1.9 : 1.4;
  for (const Heads shape : {kSmall, kLarge}) {
    for (const size_t keys : {1024, 4096}) {
      RaceGgml("Against ggml", KILN_STORAGE_F16, shape, 128, keys, prompt_target);
      RaceGgml("Against ggml", KILN_STORAGE_Q8_0, shape, 128, keys, 4);
    }
    RaceGgml("Against ggml", KILN_STORAGE_F16, shape, 1, 1024, 3);
    RaceGgml("Against ggml", KILN_STORAGE_Q8_0, shape, 1, 1024, 2);
    for (const size_t queries : {2, 4, 8, 16}) {
      RaceGgml("Other shapes", KILN_STORAGE_F16, shape, queries, 1024, 0);
    }
    for (const kiln_storage type : {KILN_STORAGE_F32, KILN_STORAGE_BF16, KILN_STORAGE_Q4_0}) {
      RaceGgml("Other shapes", type, shape, 1, 1024, 0);
    }
  }
  for (const Heads shape : {Heads{12, 12, 64}, Heads{16, 8, 256}, Heads{16, 16, 72}}) {
    for (const size_t queries : {1, 128}) {
      RaceGgml("Other shapes", KILN_STORAGE_F16, shape, queries, 1024, 0);
    }
  }
  RaceMemory();
  RaceThreads({8, 1, 128}, 1, 4096);
  RaceThreads({32, 1, 128}, 1, 4096);
  RaceThreads({1, 1, 128}, 1, 8192);
  RaceThreads(kSmall, 1, 1024);
  RaceThreads(kSmall, 128, 1024);
  RaceMask(1);
  RaceMask(128);
  return Finish();
}
