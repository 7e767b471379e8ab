// llama.cpp with the plug-in against itself without, in one build. Alone, it races with flash
// attention and without. The scoreboard compiles this against integrations/ggml/build.sh's
// libraries.

#include <cstring>

#include "bench/peers/score.h"
#include "test/ggml/llama_session.h"

namespace kiln::bench {
namespace {

constexpr size_t kPrompt = 128, kDepth = 1024, kGenerated = 8;

struct File {
  const char *model, *type;
  // For a prompt and for generating, at the start and after kDepth tokens. 0 leaves a job out.
  double targets[2][2];
};

void RaceFile(const File& file, int threads) {
  const std::string name = std::string(file.model) + " " + file.type;
  const std::string section = threads == 1 ? "Plug-in, one thread" : "Plug-in, two threads";
  if (!IsWanted(name + " " + section)) return;
  std::string folder = file.model;
  std::transform(folder.begin(), folder.end(), folder.begin(), tolower);
  const std::string path = settings.models + "/" + folder + "/" + file.type + ".gguf";
  const LlamaModel with_kiln(path, true), alone(path, false);
  const auto start = [&](const LlamaModel& model, llama_flash_attn_type flash) {
    return LlamaSession(model, threads, [&](auto& p) { p.flash_attn_type = flash; });
  };
  std::pair<const char*, LlamaSession> sides[] = {
      {"Kiln", start(with_kiln, LLAMA_FLASH_ATTN_TYPE_AUTO)},
      {"llama.cpp", start(alone, LLAMA_FLASH_ATTN_TYPE_DISABLED)},
      {"llama.cpp flash", start(alone, LLAMA_FLASH_ATTN_TYPE_ENABLED)}};
  for (const size_t depth : {size_t{0}, kDepth}) {
    for (const size_t batch : {kPrompt, size_t{1}}) {
      const size_t count = std::max(batch, kGenerated);
      const Job job = {
          section,
          name + (batch == 1 ? " generate" : " prompt") + " after " + std::to_string(depth),
          file.targets[depth != 0][batch == 1], count};
      if (job.target == 0) continue;
      std::vector<Entrant> entrants;
      for (auto& side : sides) {
        const auto run = [=, &session = side.second] {
          llama_memory_seq_rm(session.memory(), 0, static_cast<llama_pos>(depth), -1);
          for (size_t at = 0; at < count; at += batch)
            session.Feed({{0, depth + at, batch}}, false);
        };
        if (depth != 0 && batch != 1) {
          llama_memory_clear(side.second.memory(), false);
          side.second.Feed({{0, 0, depth}}, false);
        }
        entrants.push_back({{side.first, run}});
      }
      Report(job, Measure(entrants, count));
    }
  }
}

}  // namespace
}  // namespace kiln::bench

// NOLINTNEXTLINE(bugprone-exception-escape): a peer's exception should end the race.
int main(int argc, char** argv) {
  using namespace kiln::bench;
  ReadArguments(argc, argv);
  llama_log_set([](ggml_log_level, const char*, void*) {}, nullptr);
  const bool has_vnni = std::strstr(llama_print_system_info(), "VNNI") != nullptr;
  const double prompt = has_vnni ? 2.3 : 2;
  const File files[] = {{"SmolLM2", "Q4_0", {{prompt, 1.4}, {prompt, 1.7}}},
                        {"SmolLM2", "Q4_K_M", {{prompt, 1.4}, {prompt, 1.7}}},
                        {"SmolLM2", "Q8_0", {{prompt, 1.25}, {prompt, 1.7}}},
                        {"SmolLM2", "F16", {{1, 1}, {}}},
                        {"Granite", "Q4_K_M", {{2, 1.2}, {}}}};
  for (const int threads : {1, 2}) {
    for (const File& file : files) RaceFile(file, threads);
  }
  return Finish();
}
