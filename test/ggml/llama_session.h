// A model and a context of llama.cpp, with the plug-in or without.
#ifndef KILN_TEST_GGML_LLAMA_SESSION_H_
#define KILN_TEST_GGML_LLAMA_SESSION_H_

#include <llama.h>

#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "test/ggml/switch.h"

// llama_decode is in every release of llama.cpp, and its successor only in the latest.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

namespace kiln {

struct LlamaModel {
  LlamaModel(const std::string& path, bool has_kiln,
             llama_model_params parameters = llama_model_default_params())
      : has_kiln(has_kiln) {
    UseKiln(has_kiln);
    model.reset(llama_model_load_from_file(path.c_str(), parameters), llama_model_free);
    if (model == nullptr) throw std::runtime_error("cannot load " + path);
  }

  bool has_kiln;
  std::shared_ptr<llama_model> model;
};

// Some tokens of one sequence, from a position on.
struct Piece {
  llama_seq_id sequence;
  size_t first, count;
};

class LlamaSession {
 public:
  using Change = std::function<void(llama_context_params&)>;

  LlamaSession(const LlamaModel& model, int threads, const Change& change) : model_(model.model) {
    llama_context_params parameters = llama_context_default_params();
    parameters.n_ctx = 2048;
    parameters.n_threads = parameters.n_threads_batch = threads;
    change(parameters);
    UseKiln(model.has_kiln);
    context_.reset(llama_init_from_model(model_.get(), parameters), llama_free);
    if (context_ == nullptr) throw std::runtime_error("cannot make a context");
  }

  // Runs one batch, and gives the logits of the first piece's tokens, or of its last one only.
  std::vector<float> Feed(const std::vector<Piece>& pieces, bool wants_all = true) {
    llama_batch batch = llama_batch_init(2048, 0, 1);
    for (const Piece& piece : pieces) {
      for (size_t position = piece.first; position < piece.first + piece.count; position++) {
        const int i = batch.n_tokens++;
        batch.token[i] = static_cast<llama_token>((position * position + piece.sequence) % 4001);
        batch.pos[i] = static_cast<llama_pos>(position);
        batch.n_seq_id[i] = 1;
        batch.seq_id[i][0] = piece.sequence;
        batch.logits[i] = wants_all || position + 1 == piece.first + piece.count ? 1 : 0;
      }
    }
    const int status = llama_decode(context(), batch);
    llama_batch_free(batch);
    if (status != 0) throw std::runtime_error("llama_decode failed");
    std::vector<float> logits;
    for (size_t i = wants_all ? 0 : pieces[0].count - 1; i < pieces[0].count; i++) {
      const float* row = llama_get_logits_ith(context(), static_cast<int32_t>(i));
      logits.insert(logits.end(), row,
                    row + llama_vocab_n_tokens(llama_model_get_vocab(model_.get())));
    }
    return logits;
  }

  llama_context* context() const { return context_.get(); }
  llama_memory_t memory() const { return llama_get_memory(context()); }

 private:
  std::shared_ptr<llama_model> model_;
  std::shared_ptr<llama_context> context_;
};

}  // namespace kiln

#endif  // KILN_TEST_GGML_LLAMA_SESSION_H_
