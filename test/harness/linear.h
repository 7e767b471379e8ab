// What the tests of linear layers share.
#ifndef KILN_TEST_HARNESS_LINEAR_H_
#define KILN_TEST_HARNESS_LINEAR_H_

#include "test/harness/matrix.h"
#include "test/harness/stored_weights.h"

namespace kiln {

constexpr float kUntouched = -77;

inline bool SameBits(const std::vector<float>& a, const std::vector<float>& b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), [](float p, float q) {
    return std::isnan(p) ? std::isnan(q) : p == q && std::signbit(p) == std::signbit(q);
  });
}

// Dense x times packed weights.
inline std::vector<float> Multiply(size_t m, const StoredWeights& weights, const float* x,
                                   const std::vector<char>& packed,
                                   const kiln_linear_options& options) {
  std::vector<float> y(m * weights.n, kUntouched);
  EXPECT_EQ(kiln_f32_linear_packed(m, weights.n, weights.k, x, weights.k, packed.data(), y.data(),
                                   weights.n, &options),
            KILN_OK);
  return y;
}

}  // namespace kiln

#endif  // KILN_TEST_HARNESS_LINEAR_H_
