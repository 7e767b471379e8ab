// A small model with random weights, on the forward pass of examples/llm.

#include <memory>

#include "examples/llm/model.h"
#include "test/harness/matrix.h"
#include "test/harness/stored_weights.h"

namespace kiln {
namespace {

constexpr llm_shape kShape = {300, 2, 64, 256, 40, 4, 2, 16, 16, 1e-5F, 100000, 1, 0, 0};

class SmallModel {
 public:
  SmallModel(kiln_storage cache_type, uint32_t flags, const kiln_parallel* parallel = nullptr) {
    const llm_settings settings = {kShape.context, cache_type, flags, parallel};
    model_.reset(llm_create(&kShape, &settings, Find, this));
  }

  // The logits after the last token, when they come `batch` at a time.
  std::vector<float> Feed(const std::vector<int32_t>& tokens, size_t batch) {
    const float* logits = nullptr;
    for (size_t at = 0; at < tokens.size(); at += batch) {
      logits = llm_feed(model_.get(), at, &tokens[at], std::min(batch, tokens.size() - at));
    }
    return {logits, logits + kShape.vocabulary};
  }

 private:
  // The types take turns, as far as k allows.
  static llm_tensor Find(void* source, const char* /*name*/, size_t n, size_t k) {
    SmallModel& self = *static_cast<SmallModel*>(source);
    const kiln_storage turns[] = {KILN_STORAGE_Q4_0, KILN_STORAGE_Q8_0, KILN_STORAGE_F16,
                                  KILN_STORAGE_Q5_0};
    const kiln_storage type = k % 256 == 0 ? KILN_STORAGE_Q4_K : turns[self.tensors_.size() % 4];
    self.tensors_.emplace_back(StorageOf(type), n, k, self.random_, 0.05, 1);
    return {type, self.tensors_.back().bytes.data()};
  }

  Random random_{1};
  std::vector<StoredWeights> tensors_;
  std::unique_ptr<llm_model, void (*)(llm_model*)> model_{nullptr, llm_destroy};
};

std::vector<int32_t> Prompt(size_t count) {
  return Random(2).Vector<int32_t>(count, 0, kShape.vocabulary);
}

TEST(SmallModels, GiveTheSameLogitsHoweverThePromptIsSplit) {
  const std::vector<int32_t> prompt = Prompt(ByEffort<size_t>(5, 290, 290));
  for (const kiln_storage cache_type : {KILN_STORAGE_F16, KILN_STORAGE_F32}) {
    SmallModel model(cache_type, 0);
    const std::vector<float> whole = model.Feed(prompt, prompt.size());
    EXPECT_EQ(model.Feed(prompt, 1), whole);
    EXPECT_EQ(model.Feed(prompt, 3), whole);
    EXPECT_NE(model.Feed({prompt.begin() + 1, prompt.end()}, prompt.size()), whole);
    const Threads threads(2);
    EXPECT_EQ(SmallModel(cache_type, 0, threads.parallel()).Feed(prompt, prompt.size()), whole);
  }
}

TEST(SmallModels, HaveOneHashEverywhereInReproducibleMode) {
  OutputHash hash;
  for (const float logit : SmallModel(KILN_STORAGE_F16, KILN_REPRODUCIBLE).Feed(Prompt(19), 19)) {
    ASSERT_TRUE(std::isfinite(logit));
    hash.Add(logit);
  }
  ReportHash("small-model", KILN_CLASS_PLAIN, hash);
}

}  // namespace
}  // namespace kiln
