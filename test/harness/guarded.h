// Memory with nothing accessible on either side of it.
#ifndef KILN_TEST_HARNESS_GUARDED_H_
#define KILN_TEST_HARNESS_GUARDED_H_

#include <cstddef>
#include <cstdint>

namespace kiln {

// A stray access past either end faults. WebAssembly has no guard pages, only the end of its
// memory: there, the newest GuardedMemory traps past its end.
class GuardedMemory {
 public:
  explicit GuardedMemory(size_t capacity);
  ~GuardedMemory();
  GuardedMemory(const GuardedMemory&) = delete;
  GuardedMemory& operator=(const GuardedMemory&) = delete;

  uint8_t* begin() const { return begin_; }
  uint8_t* end() const { return end_; }

  // `count` elements that end at the guard.
  template <typename T>
  T* Last(size_t count) const {
    return reinterpret_cast<T*>(end_) - count;
  }

 private:
  uint8_t* begin_;
  uint8_t* end_;
};

}  // namespace kiln

#endif  // KILN_TEST_HARNESS_GUARDED_H_
