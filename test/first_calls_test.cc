// The only test in its program, so that these really are the first calls. Run it under TSan.
#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <vector>

#include "test/harness/samples.h"

#ifdef KILN_HAVE_THREADS
#include <thread>

namespace kiln {
namespace {

// One result of every dispatched function.
std::vector<double> CallEverything(const std::vector<Batch>& batches) {
  std::vector<double> results;
  results.reserve(batches.size());
  for (const Batch& batch : batches) results.push_back(batch.Run(batch.spec->direct)[0].Get(0));

  const float gates[] = {1, 2, -1, 0.5f};
  for (const kiln_activation candidate : {KILN_ACT_TANH, KILN_ACT_RELU}) {
    kiln_lstm_options options = {};
    options.candidate = candidate;
    float c = 0;
    float h = 0;
    EXPECT_EQ(kiln_f32_lstm_cell(1, gates, nullptr, nullptr, &c, &h, &options), KILN_OK);
    results.push_back(h);
  }

  kiln_qu8_vmul_params params;
  EXPECT_EQ(kiln_qu8_vmul_params_init(&params, 0, 0, 0, 0.5f, 0, 255, KILN_ROUND_FP32), KILN_OK);
  uint8_t byte = 6;
  kiln_qu8_vmul(1, &byte, &byte, &byte, &params);
  results.push_back(byte);
  return results;
}

TEST(FirstCalls, MayRace) {
  std::vector<Batch> batches;
  for (const kiln_spec* const* spec = kiln_specs; *spec != nullptr; spec++) {
    if ((*spec)->direct != nullptr) batches.push_back(TypicalBatch(**spec, 40));
  }
  std::vector<std::vector<double>> results(8);
  std::atomic<size_t> waiting(results.size());
  std::vector<std::thread> threads;
  threads.reserve(results.size());
  for (std::vector<double>& result : results) {
    threads.emplace_back([&] {
      waiting--;
      while (waiting != 0) std::this_thread::yield();
      result = CallEverything(batches);
    });
  }
  for (std::thread& thread : threads) thread.join();
  const std::vector<double> expected = CallEverything(batches);
  for (const std::vector<double>& result : results) {
    // The logarithm of a negative input is NaN, which == would not match.
    EXPECT_TRUE(std::equal(result.begin(), result.end(), expected.begin(), kiln_spec_identical));
  }
}

}  // namespace
}  // namespace kiln

#else
TEST(FirstCalls, MayRace) { GTEST_SKIP() << "This target has no threads."; }
#endif
