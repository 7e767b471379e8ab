// The tests that RMSNorm and LayerNorm share. Each op's test.cc includes them once.
#ifndef KILN_TEST_HARNESS_NORMS_H_
#define KILN_TEST_HARNESS_NORMS_H_

#include <cfloat>

#include "test/harness/rows.h"

namespace kiln {

class Norm : public RowKernel {
 protected:
  // Relative to 1 + |y|, so it implies 1e-5 * max(1, |y|).
  static constexpr double kBound = 5e-6;

  static Row Of(const Row& x, float epsilon) {
    const Column y = CallOn(x, {epsilon}).Run(kernel().function)[0];
    const auto* first = static_cast<const float*>(y.data());
    return {first, first + y.size()};
  }
};

TEST_P(Norm, KeepsItsBoundOnLongRows) {
  static const Oracle oracle = [] {
    Random random(5);
    std::vector<Batch> calls = {CallOn(random.Vector<float>(kLongRow, -1, 1), {1e-5f}),
                                CallOn(random.Vector<float>(kLongRow, -1e15, 1e15), {1e-5f})};
    // Equal terms round the same way every time, most of all after one that is far larger.
    for (const float first : {0.1f, -409.0f, 1e4f}) {
      Row row(kLongRow - 1, 0.1f);
      row[0] = first;
      calls.push_back(CallOn(row, {1e-12f}));
    }
    return Oracle(calls);
  }();
  ExpectErrorAtMost(kBound, oracle);
}

TEST_P(Norm, KeepsItsBoundWhenTheMeanDwarfsTheSpread) {
  static const Oracle oracle = [] {
    Random random(6);
    std::vector<Batch> calls;
    for (const size_t n : {size_t{2}, size_t{17}, size_t{768}, size_t{4096}, kLongRow}) {
      for (const double ratio : {1e4, -1e5, 3e6}) {
        const double mean = random.Uniform(1, 2) * ratio;
        const double spread = mean / ratio;
        calls.push_back(CallOn(random.Vector<float>(n, mean - spread, mean + spread), {1e-12f}));
        // All of the spread comes from one element.
        Row row(n, static_cast<float>(mean));
        row[n / 2] += static_cast<float>(spread * std::sqrt(static_cast<double>(n)));
        calls.push_back(CallOn(row, {1e-12f}));
      }
    }
    return Oracle(calls);
  }();
  ExpectErrorAtMost(kBound, oracle);
}

TEST_P(Norm, KeepsItsBoundOnEveryFiniteRow) {
  static const Oracle oracle = [] {
    Random random(7);
    std::vector<Batch> calls;
    for (const size_t n : {2, 19, 768, 5000}) {
      for (const float scale :
           {1e-42f, 1e-30f, 1e-20f, 1e-16f, 1e17f, 1e18f, 2e19f, 1e30f, FLT_MAX}) {
        Row once = random.Vector<float>(n, -1, 1), level(n, scale);
        once[n - 1] = scale;
        level[n / 2] = std::nextafter(scale, 0.0f);
        for (const Row& x : {random.Vector<float>(n, -scale, scale), once, level}) {
          calls.push_back(CallOn(x, {random.Below(2) == 0 ? 0 : 1e-5f}));
        }
      }
    }
    return Oracle(calls);
  }();
  ExpectErrorAtMost(kBound, oracle);
  EXPECT_EQ(Of({1e20f, -1e20f, 1e20f, -1e20f}, 1e-5f), (Row{1, -1, 1, -1}));
}

TEST_P(Norm, OneNanOrInfinityMakesTheRowNan) {
  for (const size_t n : {1, 7, 83, 2100}) {
    for (size_t at = 0; at < n; at += n < 100 ? 1 : 419) {
      for (const float poison : {NAN, INFINITY, -INFINITY}) {
        Row row(n, 1);
        row[at] = poison;
        EXPECT_TRUE(AllNan(Of(row, 1e-5f))) << poison << " at " << at << " of " << n;
      }
    }
  }
}

TEST_P(Norm, ZerosGiveZerosButNanWithoutEpsilon) {
  for (const size_t n : {1, 19, 256}) {
    EXPECT_EQ(Of(Row(n, 0), 1e-30f), Row(n, 0));
    EXPECT_TRUE(AllNan(Of(Row(n, 0), 0)));
  }
}

TEST_P(Norm, KeepsItsBoundWithoutEpsilon) {
  Random random(8);
  for (const size_t n : {19, 768}) {
    for (const double scale : {3e-15, 1e-6, 1.0, 1e15}) {
      ExpectErrorAtMost(kBound, Oracle({CallOn(random.Vector<float>(n, -scale, scale), {0})}));
    }
  }
}

// Weights and biases of any size add only the roundings of one product and one sum.
TEST_P(Norm, AppliesWhicheverOfWeightAndBiasAreGiven) {
  Random random(9);
  for (const double scale : {8.0, 1e30}) {
    const Row x = random.Vector<float>(131, -scale, scale);
    const Row normal = Of(x, 1e-5f);
    Batch call = CallOn(x, {1e-5f});
    for (size_t input = 1; input < spec().inputs; input++) {
      for (size_t i = 0; i < x.size(); i++) call.inputs[input].Set(i, random.Uniform(-1e4, 1e4));
    }
    for (call.absent_groups = 0; call.absent_groups < 1U << spec().optional_groups;
         call.absent_groups++) {
      const Column y = call.Run(kernel().function)[0];
      for (size_t i = 0; i < x.size(); i++) {
        const double scaled = normal[i] * (call.IsAbsent(1) ? 1 : call.inputs[1].Get(i));
        const double bias = spec().inputs < 3 || call.IsAbsent(2) ? 0 : call.inputs[2].Get(i);
        ASSERT_NEAR(y.Get(i), scaled + bias, FLT_EPSILON * (std::abs(scaled) + std::abs(bias)))
            << "at " << i << ", absent groups " << call.absent_groups;
      }
    }
  }
}

KILN_TEST_EVERY_KERNEL(Norm);

}  // namespace kiln

#endif  // KILN_TEST_HARNESS_NORMS_H_
