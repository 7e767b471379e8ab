// What the tests of matrix products share: guarded matrices, shapes and threads.
#ifndef KILN_TEST_HARNESS_MATRIX_H_
#define KILN_TEST_HARNESS_MATRIX_H_

#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <ostream>
#include <string>
#include <vector>

#ifdef KILN_HAVE_THREADS
#include <thread>
#endif

#include "include/kiln.h"
#include "test/harness/guarded.h"
#include "test/harness/kernels.h"
#include "test/harness/random.h"
#include "test/harness/suite.h"

namespace kiln {

struct Shape {
  size_t m, n, k;
};

inline std::ostream& operator<<(std::ostream& out, const Shape& shape) {
  return out << "m=" << shape.m << " n=" << shape.n << " k=" << shape.k;
}

// Every small shape around a kernel's tiles, which are at most 8 rows by 8 vectors. Under an
// emulator, each size appears with only one choice of the other two.
inline std::vector<Shape> SmallShapes(size_t max_n) {
  std::vector<Shape> shapes;
  Random random(1);
  if (TestEffort() == Effort::kQuick) {
    for (size_t n = 1; n <= max_n; n += 1 + n / 24) {
      shapes.push_back({1, n, 1 + random.Below(9)});
      shapes.push_back({2 + random.Below(16), n, random.Below(10)});
    }
    for (size_t k = 0; k <= 17; k++) shapes.push_back({17 - k % 4, 1 + random.Below(40), k});
    return shapes;
  }
  for (size_t m = 1; m <= 17; m++) {
    for (size_t n = 1; n <= max_n; n++) {
      for (size_t k = 0; k <= 17; k++) {
        if (n <= 17 || TestEffort() == Effort::kFull || random.Below(9) == 0) {
          shapes.push_back({m, n, k});
        }
      }
    }
  }
  return shapes;
}

// Few rows or few columns, around the widths of vectors and the depths of the dot kernels' blocks.
inline std::vector<Shape> NarrowShapes(Random& random) {
  std::vector<Shape> shapes;
  for (size_t i = 0; i < ByEffort<size_t>(68, 1700, 17000); i++) {
    const size_t few = 1 + i % 17;
    const size_t many = 1 + random.Below(ByEffort<size_t>(40, 100, 100));
    const size_t k =
        1 + random.Below(i % 5 == 0 ? ByEffort<size_t>(12'000, 50'000, 50'000) / few / 5 : 140);
    shapes.push_back(i % 2 == 0 ? Shape{few, many, k} : Shape{many, few, k});
  }
  return shapes;
}

// Shapes that cross the drivers' blocks in each direction, and that are shared among tasks.
inline std::vector<Shape> BlockedShapes() {
  if (TestEffort() == Effort::kQuick) return {{1, 530, 70}, {17, 101, 1030}, {1030, 9, 3}};
  std::vector<Shape> shapes = {{1, 2100, 300}, {3, 7001, 41}, {2, 50, 2100},   {18, 230, 1100},
                               {2100, 19, 37}, {130, 131, 7}, {129, 300, 260}, {1030, 35, 1030}};
  if (TestEffort() == Effort::kFull) shapes.push_back({2060, 210, 2060});
  return shapes;
}

// Reusable memory between guard pages, for one matrix at a time.
class Arena {
 public:
  explicit Arena(size_t bytes) : memory_(bytes) {}

  // `count` elements that touch the guard page after them, or the one before.
  template <typename T>
  T* Place(size_t count, bool at_end) const {
    EXPECT_LE(count * sizeof(T), static_cast<size_t>(memory_.end() - memory_.begin()));
    return at_end ? memory_.Last<T>(count) : reinterpret_cast<T*>(memory_.begin());
  }

  template <typename T>
  T* Copy(const std::vector<T>& values, bool at_end) const {
    T* copy = Place<T>(values.size(), at_end);
    std::copy(values.begin(), values.end(), copy);
    return copy;
  }

 private:
  GuardedMemory memory_;
};

// Four arenas for all of a program's tests, since WebAssembly never gives memory back. The last is
// the newest, and so is guarded there too.
inline const Arena& SharedArena(size_t slot) {
  constexpr size_t kBytes = 4 << 20;
  static const Arena arenas[] = {Arena(kBytes), Arena(kBytes), Arena(kBytes), Arena(kBytes)};
  return arenas[slot];
}

// A copy at a guard page, which lasts until the slot is used again. Null if it is empty.
template <typename T>
T* AtGuard(size_t slot, const std::vector<T>& values, bool at_end = true) {
  return values.empty() ? nullptr : SharedArena(slot).Copy(values, at_end);
}

// A view of rows x columns elements, stored either way round, with `gap` elements between rows.
template <typename T>
struct Matrix {
  Matrix(const Arena& arena, size_t rows, size_t columns, bool transposed, size_t gap, bool at_end)
      : stride((transposed ? rows : columns) + gap),
        row_step(transposed ? 1 : stride),
        column_step(transposed ? stride : 1),
        size(rows * columns == 0 ? 0 : (rows - 1) * row_step + (columns - 1) * column_step + 1),
        data(size == 0 ? nullptr : arena.Place<T>(size, at_end)) {}

  // Null if the matrix is empty.
  T* At(size_t row, size_t column) const {
    return size == 0 ? nullptr : data + row * row_step + column * column_step;
  }

  template <typename Generator>
  void Fill(Generator next) const {
    std::generate(data, data + size, next);
  }

  size_t stride, row_step, column_step, size;
  T* data;
};

// A parallel-for on real threads where the target has them. Otherwise the tasks run backward.
class Threads {
 public:
  explicit Threads(size_t count) : parallel_{Run, this, count, {}} {}
  Threads(const Threads&) = delete;
  Threads& operator=(const Threads&) = delete;

  const kiln_parallel* parallel() const { return &parallel_; }
  size_t most_tasks() const { return most_tasks_; }

 private:
  static void Run(void* context, kiln_task task, void* argument, size_t count) {
    Threads& self = *static_cast<Threads*>(context);
    self.most_tasks_ = std::max(self.most_tasks_, count);
#ifdef KILN_HAVE_THREADS
    std::vector<std::thread> threads;
    threads.reserve(count);
    for (size_t i = 0; i < count; i++) threads.emplace_back(task, argument, i);
    for (std::thread& thread : threads) thread.join();
#else
    while (count != 0) task(argument, --count);
#endif
  }

  kiln_parallel parallel_;
  size_t most_tasks_ = 0;
};

// A test that runs once for each kernel of an op.
using KernelTest = testing::TestWithParam<const kiln_kernel*>;

inline std::string KernelTestName(const testing::TestParamInfo<const kiln_kernel*>& info) {
  return VariantOf(*info.param);
}

// A dot kernel, like a tiny one, runs only through the general one of its ISA, if that ISA has one.
inline void ReportDotKernel(const char* op, const kiln_kernel& general, const OutputHash& hash) {
  for (const kiln_kernel* kernel : RunnableKernels(op)) {
    if (std::strcmp(kernel->isa, general.isa) == 0) ReportRun(*kernel, hash);
  }
}

// The product of square matrices of small integers by the naive triple loop.
inline std::vector<int32_t> NaiveSquareProduct(size_t size, const std::vector<int8_t>& a,
                                               const std::vector<int8_t>& b) {
  std::vector<int32_t> c(size * size);
  for (size_t i = 0; i < size; i++) {
    for (size_t l = 0; l < size; l++) {
      for (size_t j = 0; j < size; j++) c[i * size + j] += a[i * size + l] * b[l * size + j];
    }
  }
  return c;
}

}  // namespace kiln

#endif  // KILN_TEST_HARNESS_MATRIX_H_
