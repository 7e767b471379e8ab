// The model of examples/llm against llama.cpp, on the GGUF files in the folder of --models.
// llama.cpp races with flash attention and without. Both sides have an f16 cache.

#include <ggml-cpu.h>
#include <llama.h>

#include <filesystem>
#include <memory>

#include "bench/peers/limits.h"
#include "bench/peers/score.h"
#include "examples/llm/gguf_llama.h"
#include "include/kiln_pthreadpool.h"
#include "test/harness/random.h"

// llama_decode is in every release of llama.cpp, and its successor only in the latest.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

namespace kiln::bench {
namespace {

constexpr size_t kPrompt = 128, kDepth = 1024, kGenerated = 8;

// Takes `count` tokens after the first `position`, `batch` at a time.
using Feed = std::function<void(size_t position, size_t count, size_t batch)>;

std::vector<int32_t>& Tokens() {
  static std::vector<int32_t> tokens = Random(1).Vector<int32_t>(kDepth + kPrompt, 100, 10000);
  return tokens;
}

Feed Kiln(const std::string& path, const kiln_parallel* parallel) {
  const llm_settings settings = {kDepth + kPrompt, KILN_STORAGE_F16, 0, parallel};
  const std::shared_ptr<llm_model> model(gguf_llama_load(gguf_file_open(path.c_str()), &settings),
                                         llm_destroy);
  return [model](size_t position, size_t count, size_t batch) {
    for (size_t at = position; at < position + count; at += batch)
      llm_feed(model.get(), at, &Tokens()[at], batch);
  };
}

Feed Peer(const std::shared_ptr<llama_model>& model, int threads, llama_flash_attn_type flash) {
  llama_context_params parameters = llama_context_default_params();
  parameters.n_ctx = kDepth + kPrompt;
  parameters.n_threads = parameters.n_threads_batch = threads;
  parameters.flash_attn_type = flash;
  const std::shared_ptr<llama_context> context(llama_init_from_model(model.get(), parameters),
                                               llama_free);
  Require(context != nullptr, "making llama.cpp's context");
  ggml_threadpool_params settings = ggml_threadpool_params_default(threads);
  const std::shared_ptr<ggml_threadpool> pool(ggml_threadpool_new(&settings), ggml_threadpool_free);
  llama_attach_threadpool(context.get(), pool.get(), nullptr);
  return [model, pool, context](size_t position, size_t count, size_t batch) {
    llama_memory_seq_rm(llama_get_memory(context.get()), 0, static_cast<llama_pos>(position), -1);
    for (size_t at = position; at < position + count; at += batch) {
      const llama_batch tokens = llama_batch_get_one(&Tokens()[at], static_cast<int32_t>(batch));
      Require(llama_decode(context.get(), tokens) == 0, "llama_decode");
    }
    // Its threads would otherwise spin through a rival's turn.
    ggml_threadpool_pause(pool.get());
  };
}

// Generating reads every weight and the cache once for each token.
void RaceMemory(const Job& job, const std::string& path, size_t depth, const Entrant& kiln) {
  const llm_shape shape = gguf_llama_shape(gguf_file_open(path.c_str()));
  const size_t cache =
      depth * shape.layers * 2 * shape.kv_heads * shape.head_size * sizeof(uint16_t);
  const std::vector<char> bytes(std::filesystem::file_size(path) + cache, 1);
  const auto read = [&](size_t streams) {
    return [&bytes, streams] {
      const size_t ahead = streams == 1 ? 4096 : 512;
      for (size_t i = 0; i < kGenerated; i++) Read(bytes.data(), bytes.size(), {streams, ahead});
    };
  };
  Report({"Read bandwidth", job.name, 0.85},
         Measure({kiln, {{"read 1", read(1)}}, {{"read 4", read(4)}}, {{"read 8", read(8)}}},
                 kGenerated));
}

void RaceFile(const std::string& type, int threads) {
  const std::string path = settings.models + "/" + type + ".gguf";
  const std::string section = threads == 1 ? "One thread" : "Two threads";
  if (!IsWanted(type + " " + section)) return;
  pthreadpool_t pool = pthreadpool_create(threads);
  const kiln_parallel parallel = kiln_parallel_from_pthreadpool(pool);
  const std::shared_ptr<llama_model> model(
      llama_model_load_from_file(path.c_str(), llama_model_default_params()), llama_model_free);
  Require(model != nullptr, "loading a model from --models");
  const std::pair<const char*, Feed> feeds[] = {
      {"Kiln", Kiln(path, &parallel)},
      {"llama.cpp", Peer(model, threads, LLAMA_FLASH_ATTN_TYPE_DISABLED)},
      {"llama.cpp flash", Peer(model, threads, LLAMA_FLASH_ATTN_TYPE_ENABLED)}};
  const bool has_vnni = (kiln_cpu_detect() & (KILN_CPU_AVXVNNI | KILN_CPU_AVX512VNNI)) != 0;
  for (const size_t depth : {size_t{0}, kDepth}) {
    for (const auto& [name, feed] : feeds) feed(0, depth, kPrompt);
    for (const size_t batch : {kPrompt, size_t{1}}) {
      const size_t count = std::max(batch, kGenerated);
      double target = batch == 1 ? (depth == 0 ? 1.3 : 1.6) : 2;
      if (threads > 1 || (batch > 1 && type == "Q8_0" && !has_vnni)) target = 1.3;
      const Job job = {
          section,
          type + (batch == 1 ? " generate" : " prompt") + " after " + std::to_string(depth), target,
          count};
      std::vector<Entrant> entrants;
      for (const auto& each : feeds)
        entrants.push_back({{each.first, [&] { each.second(depth, count, batch); }}});
      Report(job, Measure(entrants, count));
      if (batch == 1 && threads == 1) RaceMemory(job, path, depth, entrants[0]);
    }
  }
  pthreadpool_destroy(pool);
}

}  // namespace
}  // namespace kiln::bench

int main(int argc, char** argv) {
  using namespace kiln::bench;
  ReadArguments(argc, argv);
  llama_log_set([](ggml_log_level, const char*, void*) {}, nullptr);
  llama_backend_init();
  Require(!IsCapped() || ggml_cpu_has_avx512() == 0, "--isa needs a ggml without AVX-512");
  for (const int threads : {1, 2}) {
    for (const char* type : {"Q4_0", "Q4_K_M", "Q8_0"}) RaceFile(type, threads);
  }
  return Finish();
}
