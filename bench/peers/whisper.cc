// whisper.cpp's encoder with the plug-in against itself without, in one build, on 30 s of silence.
// The scoreboard compiles this against integrations/ggml/build.sh's libraries.

#include <whisper.h>

#include <memory>

#include "bench/peers/score.h"
#include "test/ggml/switch.h"

namespace kiln::bench {
namespace {

Entrant Encoder(const char* name, const std::string& path, int threads, bool has_kiln, bool flash) {
  UseKiln(has_kiln);
  whisper_context_params parameters = whisper_context_default_params();
  parameters.flash_attn = flash;
  const std::shared_ptr<whisper_context> context(
      whisper_init_from_file_with_params(path.c_str(), parameters), whisper_free);
  Require(context != nullptr, "loading a model from --models");
  Require(whisper_set_mel(context.get(), nullptr, 0, whisper_model_n_mels(context.get())) == 0,
          "whisper_set_mel");
  return {{name, [=] { Require(whisper_encode(context.get(), 0, threads) == 0, "encoding"); }}};
}

}  // namespace
}  // namespace kiln::bench

int main(int argc, char** argv) {
  using namespace kiln::bench;
  ReadArguments(argc, argv);
  whisper_log_set([](ggml_log_level, const char*, void*) {}, nullptr);
  for (const int threads : {1, 2}) {
    const Job job = {
        "Plug-in, whisper.cpp",
        threads == 1 ? "tiny Q8_0 encoder, one thread" : "tiny Q8_0 encoder, two threads", 1.5};
    if (!job.IsWanted()) continue;
    const std::string path = settings.models + "/Q8_0.bin";
    Score(job, {Encoder("Kiln", path, threads, true, true),
                Encoder("whisper.cpp", path, threads, false, false),
                Encoder("whisper.cpp flash", path, threads, false, true)});
  }
  return Finish();
}
