// A seeded generator that gives the same numbers on every platform, unlike <random>'s
// distributions. Hashes of outputs are compared across platforms.
#ifndef KILN_TEST_HARNESS_RANDOM_H_
#define KILN_TEST_HARNESS_RANDOM_H_

#include <cstddef>
#include <cstdint>
#include <random>
#include <vector>

namespace kiln {

class Random {
 public:
  explicit Random(uint64_t seed) : engine_(seed) {}

  uint64_t Bits() { return engine_(); }
  size_t Below(size_t limit) { return static_cast<size_t>(Bits() % limit); }

  double Uniform(double low, double high) {
    return low + (high - low) * (static_cast<double>(Bits() >> 11) * 0x1p-53);
  }

  template <typename T>
  std::vector<T> Vector(size_t size, double low, double high) {
    std::vector<T> values(size);
    for (T& value : values) value = static_cast<T>(Uniform(low, high));
    return values;
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace kiln

#endif  // KILN_TEST_HARNESS_RANDOM_H_
