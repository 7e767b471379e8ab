// all-MiniLM-L6-v2 on 128 tokens, against onnxruntime. --models names the folder that
// the scoreboard wrote. It fails unless Kiln's f32 states are within 1e-4 of onnxruntime's, and
// its int8 embedding has a cosine of 0.998 to the f32 one.

#include <fstream>
#include <sstream>

#include "bench/peers/encoder.h"
#include "bench/peers/onnxruntime.h"

namespace kiln::bench {
namespace {

constexpr size_t kTokens = Encoder::kTokens, kWidth = Encoder::kWidth;

std::string Contents(const char* name) {
  std::ostringstream bytes;
  bytes << std::ifstream(settings.models + "/" + name, std::ios::binary).rdbuf();
  Require(bytes.good(), "reading a file of --models");
  return bytes.str();
}

double WorstError(const std::vector<float>& a, const std::vector<float>& b) {
  double worst = 0;
  for (size_t i = 0; i < a.size(); i++) {
    const double error = std::abs(a[i] - b[i]);
    if (error > worst || std::isnan(error)) worst = error;
  }
  return worst;
}

// An embedding is the mean of the tokens' states.
double Cosine(const std::vector<float>& a, const std::vector<float>& b) {
  double ab = 0, aa = 0, bb = 0;
  for (size_t j = 0; j < kWidth; j++) {
    double p = 0, q = 0;
    for (size_t i = j; i < a.size(); i += kWidth) p += a[i], q += b[i];
    ab += p * q, aa += p * p, bb += q * q;
  }
  return ab / std::sqrt(aa * bb);
}

void RaceEncoders() {
  const std::string text = Contents("tokens.bin");
  Require(text.size() == kTokens * sizeof(int64_t), "tokens.bin has 128 tokens");
  std::vector<int64_t> tokens(kTokens), ones(kTokens, 1), zeros(kTokens);
  text.copy(reinterpret_cast<char*>(tokens.data()), text.size());
  gguf_file* file = gguf_file_open((settings.models + "/model.gguf").c_str());
  std::vector<float> own(kTokens * kWidth), peers(own.size()), truth;
  for (const std::string name : {"f32", "int8", "fast int8"}) {
    const bool is_int8 = name != "f32";
    Encoder encoder(file, is_int8 ? KILN_STORAGE_S8 : KILN_STORAGE_F32,
                    name == "fast int8" ? KILN_FAST : 0);
    OnnxModel peer(Contents(is_int8 ? "model_quantized.onnx" : "model.onnx"));
    peer.Bind("input_ids", true, tokens.data(), {1, kTokens});
    peer.Bind("attention_mask", true, ones.data(), {1, kTokens});
    peer.Bind("token_type_ids", true, zeros.data(), {1, kTokens});
    peer.Bind("last_hidden_state", false, peers.data(), {1, kTokens, kWidth});
    peer.Run();
    if (!is_int8) truth = peers;
    const auto is_right = [&] {
      std::fprintf(
          stderr,
          "Against onnxruntime's f32: worst error %.2g, cosine %.5f; its own cosine %.5f.\n",
          WorstError(own, truth), Cosine(own, truth), Cosine(peers, truth));
      return is_int8 ? Cosine(own, truth) >= 0.998 : WorstError(own, truth) <= 1e-4;
    };
    Score({"MiniLM", name + ", 128 tokens", is_int8 ? 1.2 : 1.05},
          {{{"Kiln", [&] { encoder.Run(tokens.data(), own.data()); }}, is_right},
           {{"onnxruntime", [&] { peer.Run(); }}}});
  }
}

}  // namespace
}  // namespace kiln::bench

// NOLINTNEXTLINE(bugprone-exception-escape): a peer's exception should end the race.
int main(int argc, char** argv) {
  using namespace kiln::bench;
  ReadArguments(argc, argv);
  Require(OnnxruntimeRaces(), "this needs --onnxruntime, and no --isa");
  RaceEncoders();
  return Finish();
}
