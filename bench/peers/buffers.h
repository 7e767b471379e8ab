// Operands for races on vectors, and checks of what the entrants write.
#ifndef KILN_BENCH_PEERS_BUFFERS_H_
#define KILN_BENCH_PEERS_BUFFERS_H_

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

#include "test/harness/random.h"

namespace kiln::bench {

constexpr size_t kUsual = 2048;

// Random values on a cache line, at the `slot`th of several offsets within a page, so that loads
// do not appear to depend on earlier stores. There is padding after them.
template <typename T>
class Buffer {
 public:
  Buffer(size_t n, size_t slot, double low = -8, double high = 8)
      : storage_(Random(slot).Vector<T>(n + 8192, low, high)),
        data_(storage_.data() +
              (slot * 320 - reinterpret_cast<uintptr_t>(storage_.data())) % 4096 / sizeof(T)) {}
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;

  operator T*() const { return data_; }

 private:
  std::vector<T> storage_;
  T* data_;
};

// Checks y against `expected(i)`, then spoils it for the next entrant.
template <typename T, typename Expected>
std::function<bool()> Near(size_t n, T* y, double tolerance, const Expected& expected) {
  return [=] {
    bool right = true;
    for (size_t i = 0; i < n; i++) {
      const double wanted = static_cast<T>(expected(i));
      right &=
          y[i] == wanted || std::abs(y[i] - wanted) <= tolerance * std::max(1.0, std::abs(wanted));
      y[i] = 77;
    }
    return right;
  };
}

template <typename Function>
std::function<void()> Repeated(size_t repeats, const Function& function) {
  return [=] {
    for (size_t i = 0; i < repeats; i++) function();
  };
}

}  // namespace kiln::bench

#endif  // KILN_BENCH_PEERS_BUFFERS_H_
