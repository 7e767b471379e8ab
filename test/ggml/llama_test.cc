// llama.cpp with the plug-in, on the small models of models.py, which are in the current folder.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <thread>

#include "test/ggml/llama_session.h"
#include "test/harness/random.h"

namespace kiln {
namespace {

// More than two chunks of attention.
constexpr size_t kTokens = 530, kWords = 4096;

void Append(std::vector<float>& all, const std::vector<float>& more) {
  all.insert(all.end(), more.begin(), more.end());
}

// The median of the tokens' squared errors, since rounding may change a token's experts.
double Distance(const std::vector<float>& logits, const std::vector<float>& expected) {
  std::vector<double> each;
  for (size_t first = 0; first < expected.size(); first += kWords) {
    double errors = 0, squares = 0;
    for (size_t i = first; i < first + kWords; i++) {
      errors += std::pow(logits.at(i) - expected[i], 2);
      squares += std::pow(expected[i], 2);
    }
    each.push_back(std::isnan(errors) ? INFINITY : errors / squares);
  }
  std::sort(each.begin(), each.end());
  return each.at(each.size() / 2);
}

// Older releases have a flag, and newer ones a mode whose zero is no mapping.
template <typename Parameters>
auto WithoutMapping(Parameters parameters) -> decltype(parameters.use_mmap, Parameters()) {
  parameters.use_mmap = false;
  return parameters;
}

template <typename Parameters>
auto WithoutMapping(Parameters parameters) -> decltype(parameters.load_mode, Parameters()) {
  parameters.load_mode = {};
  return parameters;
}

class Llama : public testing::TestWithParam<std::string> {
 protected:
  static void AsItIs(llama_context_params& /*unused*/) {}

  static LlamaSession Start(const LlamaModel& model, const LlamaSession::Change& change = AsItIs,
                            int threads = 2) {
    return {model, threads, [&](llama_context_params& parameters) {
              parameters.swa_full = false;  // As llama.cpp's programs have it.
              change(parameters);
            }};
  }

  std::vector<float> Whole() const { return Start(kiln_).Feed({{0, 0, kTokens}}); }

  // Does the same with Kiln and without. The two round differently, so they cannot be equal.
  void ExpectNear(const std::function<std::vector<float>(const LlamaModel&)>& run,
                  double tolerance = 2e-3) const {
    const double distance = Distance(run(kiln_), run(LlamaModel(path_, false)));
    EXPECT_LT(distance, tolerance);
    EXPECT_GT(distance, 0);
  }

  const bool is_quiet_ = (llama_log_set([](ggml_log_level, const char*, void*) {}, nullptr), true);
  const std::string path_ = GetParam() + ".gguf";
  const LlamaModel kiln_{path_, true};
};

TEST_P(Llama, LogitsAreNearItsOwn) {
  for (const auto flash : {LLAMA_FLASH_ATTN_TYPE_AUTO, LLAMA_FLASH_ATTN_TYPE_DISABLED}) {
    ExpectNear([&](const LlamaModel& model) {
      return Start(model, [&](auto& p) { p.flash_attn_type = flash; }).Feed({{0, 0, kTokens}});
    });
  }
}

TEST_P(Llama, APromptHasTheSameBitsInAnyPiecesAndOnAnyThreads) {
  const std::vector<float> whole = Whole();
  for (const auto& [size, threads] : {std::pair<size_t, int>{1, 1}, {37, 3}, {kTokens, 9}}) {
    LlamaSession session = Start(kiln_, AsItIs, threads);
    std::vector<float> logits;
    for (size_t first = 0; first < kTokens; first += size) {
      Append(logits, session.Feed({{0, first, std::min(size, kTokens - first)}}));
    }
    EXPECT_TRUE(logits == whole) << size;
  }
}

// llama-server's cache is unified. The others also end and start again, so that cells are reused.
TEST_P(Llama, ASequenceHasTheSameBitsAmongOthers) {
  const std::vector<float> whole = Whole();
  for (const bool is_unified : {true, false}) {
    LlamaSession session = Start(kiln_, [&](auto& p) {
      p.kv_unified = is_unified;
      p.n_seq_max = 4;
      p.n_ctx = 4096;
      p.n_ubatch =
          256;  // With a window, llama.cpp itself goes wrong if it must split these batches.
    });
    Random random(1);
    std::vector<float> logits;
    std::array<size_t, 4> lengths = {};
    while (lengths[2] < kTokens) {
      std::vector<Piece> pieces;
      for (const llama_seq_id sequence : {2, 0, 1, 3}) {
        size_t& length = lengths.at(sequence);
        if (sequence != 2 && random.Below(6) == 0) {
          llama_memory_seq_rm(session.memory(), sequence, -1, -1);
          length = 0;
        }
        const size_t count =
            std::min(random.Below(2) == 0 ? 1 : 1 + random.Below(60), kTokens - length);
        pieces.push_back({sequence, length, count});
        length += count;
      }
      Append(logits, session.Feed(pieces));
    }
    const auto as_third = [](auto& p) { p.kv_unified = true, p.n_seq_max = 4; };
    EXPECT_TRUE(logits == Start(kiln_, as_third).Feed({{2, 0, kTokens}})) << is_unified;
    EXPECT_FALSE(logits == whole);
  }
}

TEST_P(Llama, TakesALora) {
  const auto adapted = [](const LlamaModel& model) {
    llama_adapter_lora* lora =
        llama_adapter_lora_init(model.model.get(), (GetParam() + "-lora.gguf").c_str());
    LlamaSession session = Start(model);
    float scale = 1;
    EXPECT_EQ(llama_set_adapters_lora(session.context(), &lora, 1, &scale), 0);
    return session.Feed({{0, 0, kTokens}});
  };
  ExpectNear(adapted);
  EXPECT_GT(Distance(adapted(kiln_), Whole()), 2e-2);
}

TEST_P(Llama, GoesOnFromASavedState) {
  LlamaSession first = Start(kiln_), second = Start(kiln_);
  first.Feed({{0, 0, 300}});
  std::vector<uint8_t> state(llama_state_seq_get_size(first.context(), 0));
  llama_state_seq_get_data(first.context(), state.data(), state.size(), 0);
  ASSERT_NE(llama_state_seq_set_data(second.context(), state.data(), state.size(), 0), 0U);
  // A window's keys have lost their positions, which may change the last bits.
  EXPECT_LE(Distance(second.Feed({{0, 300, 50}}), first.Feed({{0, 300, 50}})),
            GetParam() == "window" ? 1e-6 : 0);
}

TEST_P(Llama, ShiftsItsContext) {
  ExpectNear([](const LlamaModel& model) {
    LlamaSession session = Start(model, [](auto& p) { p.swa_full = true; });
    session.Feed({{0, 0, 300}});
    llama_memory_seq_rm(session.memory(), 0, 10, 150);
    llama_memory_seq_add(session.memory(), 0, 150, 300, -140);
    return session.Feed({{0, 160, 200}});
  });
}

// Kiln leaves the last type to ggml.
TEST_P(Llama, TakesAQuantizedCache) {
  for (const ggml_type type : {GGML_TYPE_Q8_0, GGML_TYPE_Q4_0, GGML_TYPE_Q5_0}) {
    const auto run = [&](const LlamaModel& model) {
      return Start(model, [&](auto& p) { p.type_k = p.type_v = type; }).Feed({{0, 0, 100}});
    };
    ExpectNear(run, type == GGML_TYPE_Q8_0 ? 2e-3 : 2e-2);
  }
}

TEST_P(Llama, LoadsWithoutMapping) {
  const LlamaModel read(path_, true, WithoutMapping(llama_model_default_params()));
  EXPECT_TRUE(Start(read).Feed({{0, 0, kTokens}}) == Whole());
}

TEST_P(Llama, RunsTwoContextsOnTwoThreads) {
  LlamaSession sessions[] = {Start(kiln_), Start(kiln_)};
  std::vector<float> logits[2];
  const auto run = [&](size_t i) {
    for (size_t first = 0; first < kTokens; first += 106) {
      Append(logits[i], sessions[i].Feed({{0, first, 106}}));
    }
  };
  std::thread other(run, 1);
  run(0);
  other.join();
  EXPECT_TRUE(logits[0] == Whole());
  EXPECT_TRUE(logits[1] == logits[0]);
}

INSTANTIATE_TEST_SUITE_P(, Llama, testing::Values("dense", "experts", "window"),
                         [](const auto& info) { return info.param; });

}  // namespace
}  // namespace kiln
