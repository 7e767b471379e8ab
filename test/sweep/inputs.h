// The inputs of a sweep, in blocks.
#ifndef KILN_TEST_SWEEP_INPUTS_H_
#define KILN_TEST_SWEEP_INPUTS_H_

#include <cmath>
#include <cstring>

#include "test/harness/random.h"

namespace kiln::sweep {

constexpr size_t kBlock = 4096;

// Every `stride`th f32, by its bits.
inline void FillBlock(uint64_t block, uint64_t stride, float* x) {
  for (size_t i = 0; i < kBlock; i++) {
    const auto bits = static_cast<uint32_t>((block * kBlock + i) * stride);
    std::memcpy(&x[i], &bits, sizeof(bits));
  }
}

// A sample of f64: any bits, the ranges where the functions bend, and the edges. Overflow,
// underflow and every change of the range reduction's n fall at a multiple of ln(2) / 4.
inline void FillBlock(uint64_t block, uint64_t /*stride*/, double* x) {
  Random random(block);
  const double reaches[] = {0.6, 2, 40, 750};
  const uint64_t kind = block % 6;
  const double edge = (static_cast<double>(block / 6 * 2 % 8194) - 4096) * (M_LN2 / 4);
  for (size_t i = 0; i < kBlock; i++) {
    uint64_t bits = random.Bits();
    if (kind == 5) {
      const double nearby = edge + static_cast<double>(i % 2) * (M_LN2 / 4);
      std::memcpy(&bits, &nearby, sizeof(bits));
      bits += i / 2 - kBlock / 4;
    }
    std::memcpy(&x[i], &bits, sizeof(bits));
    if (kind < 4) x[i] = random.Uniform(-reaches[kind], reaches[kind]);
  }
}

template <typename T>
constexpr uint64_t kInputs = sizeof(T) == 4 ? uint64_t{1} << 32 : uint64_t{6} * 4097 * kBlock;

}  // namespace kiln::sweep

#endif  // KILN_TEST_SWEEP_INPUTS_H_
