// Whether an elementwise kernel is safe on any buffer. Each call must repeat, bit for bit, part of
// one long call, which is itself held against the reference. A row must repeat an ordinary call.
#include <algorithm>
#include <cstring>
#include <deque>

#include "test/harness/accuracy.h"
#include "test/harness/elementwise.h"
#include "test/harness/guarded.h"
#include "test/harness/samples.h"
#include "test/harness/suite.h"

namespace kiln {
namespace {

constexpr uint8_t kUntouched = 0xA5;
constexpr size_t kMargin = 64;  // Bytes checked on each side of an output.
constexpr size_t kShifts = 7;   // Calls start at different elements of the long one.

std::vector<size_t> SizesFor(const kiln_kernel& kernel, size_t widest_element) {
  // The tests' longest scalable vector, or group of them, has 256 bytes.
  const size_t tile = kernel.tile * (kernel.scalable != 0 ? 256 / widest_element : 1);
  std::vector<size_t> sizes;
  for (size_t n = 0; n <= 2 * tile + ByEffort<size_t>(1, tile + 1, 2 * tile); n++) {
    sizes.push_back(n);
  }
  sizes.push_back(sizes.back() + 255);
  if (TestEffort() != Effort::kQuick) sizes.push_back(sizes.back() + 4098);
  return sizes;
}

struct Layout {
  bool at_end = true;     // Against the upper guard, or else the lower.
  size_t gap = 0;         // Elements between the first buffer and its guard; it varies for others.
  int shared_input = -1;  // An input that is also `shared_output`.
  size_t shared_output = 0;
};

class BufferCheck {
 public:
  BufferCheck(const kiln_spec& spec, const kiln_kernel& kernel, unsigned absent_groups)
      : spec_(spec),
        kernel_(kernel),
        input_size_(kiln_spec_size(spec.input_type)),
        output_size_(kiln_spec_size(spec.output_type)),
        sizes_(SizesFor(kernel, std::max(input_size_, output_size_))),
        batch_(TypicalBatch(spec, sizes_.back() + kShifts)) {
    batch_.absent_groups = absent_groups;
    expected_ = batch_.Run(kernel.function);
    const WorstCase worst = Oracle({batch_}).Judge(kernel, 0, expected_, false);
    EXPECT_LE(worst.error, kernel.error_bound + ReferenceError(spec, kernel)) << worst.where;
    // The first input comes last, so that it is the one which wasm guards.
    for (size_t i = 0; i < spec.inputs + spec.outputs; i++) {
      memory_.emplace_front(batch_.size * std::max(input_size_, output_size_) + 4 * kMargin + 1024);
    }
  }

  const Batch& batch() const { return batch_; }

  void CheckEverySize(const Layout& layout) {
    for (const size_t n : sizes_) {
      ASSERT_TRUE(Check(layout, n))
          << "n = " << n << ", at the " << (layout.at_end ? "end" : "start") << ", gap "
          << layout.gap << ", in place over input " << layout.shared_input << ", absent groups "
          << batch_.absent_groups;
    }
  }

 private:
  bool Check(const Layout& layout, size_t n) {
    const size_t shift = spec_.expect_row == nullptr ? n % kShifts : 0;
    if (spec_.expect_row != nullptr) ExpectRow(n);
    const auto input_at = [&](size_t i) { return Bytes(batch_.inputs[i]) + shift * input_size_; };
    std::vector<uint8_t*> buffers;
    for (const GuardedMemory& memory : memory_) {
      const size_t size = buffers.size() < spec_.inputs ? input_size_ : output_size_;
      const size_t gap = layout.gap * (buffers.size() + 1) * size;
      uint8_t* buffer = layout.at_end ? memory.end() - gap - n * size : memory.begin() + gap;
      const auto [before, after] = Surroundings(memory, buffer, n * size);
      std::fill(before, after, kUntouched);
      buffers.push_back(buffer);
    }
    const void* inputs[KILN_SPEC_MAX_OPERANDS] = {};
    void* outputs[KILN_SPEC_MAX_OPERANDS] = {};
    for (size_t i = 0; i < spec_.outputs; i++) outputs[i] = buffers[spec_.inputs + i];
    for (size_t i = 0; i < spec_.inputs; i++) {
      if (static_cast<int>(i) == layout.shared_input) {
        buffers[i] = static_cast<uint8_t*>(outputs[layout.shared_output]);
      }
      std::memcpy(buffers[i], input_at(i), n * input_size_);
      inputs[i] = batch_.IsAbsent(i) ? nullptr : buffers[i];
    }

    const kiln_spec_extra extra = batch_.Extra();
    spec_.run(kernel_.function, {n, inputs, outputs, &extra}, 1);

    bool right = true;
    for (size_t i = 0; i < spec_.inputs; i++) {
      right &= static_cast<int>(i) == layout.shared_input ||
               std::memcmp(buffers[i], input_at(i), n * input_size_) == 0;
    }
    for (size_t i = 0; i < spec_.outputs; i++) {
      const size_t bytes = n * output_size_;
      uint8_t* output = buffers[spec_.inputs + i];
      const auto [before, after] = Surroundings(memory_[spec_.inputs + i], output, bytes);
      const auto untouched = [](uint8_t byte) { return byte == kUntouched; };
      right &= std::memcmp(output, Bytes(expected_[i]) + shift * output_size_, bytes) == 0 &&
               std::all_of(before, output, untouched) &&
               std::all_of(output + bytes, after, untouched);
    }
    return right;
  }

  void ExpectRow(size_t n) {
    if (n == 0) return;
    Batch row = batch_;
    row.size = n;
    expected_ = row.Run(kernel_.function);
    const WorstCase worst = Oracle({row}).Judge(kernel_, 0, expected_, false);
    EXPECT_LE(worst.error, kernel_.error_bound) << "n = " << n << ": " << worst.where;
  }

  static const uint8_t* Bytes(const Column& column) {
    return static_cast<const uint8_t*>(column.data());
  }

  static std::pair<uint8_t*, uint8_t*> Surroundings(const GuardedMemory& memory, uint8_t* buffer,
                                                    size_t bytes) {
    return {buffer - std::min<size_t>(kMargin, buffer - memory.begin()),
            buffer + std::min<size_t>(bytes + kMargin, memory.end() - buffer)};
  }

  const kiln_spec& spec_;
  const kiln_kernel& kernel_;
  size_t input_size_, output_size_;
  std::vector<size_t> sizes_;
  Batch batch_;
  std::vector<Column> expected_;
  std::deque<GuardedMemory> memory_;
};

TEST_P(Elementwise, IsSafeOnAnyBuffer) {
  const kiln_spec_extra zeros = {};
  spec().run(kernel().function,
             {0, std::vector<const void*>(spec().inputs).data(),
              std::vector<void*>(spec().outputs).data(), &zeros},
             1);
  for (unsigned absent = 0; absent < 1U << spec().optional_groups; absent++) {
    BufferCheck check(spec(), kernel(), absent);
    for (const bool at_end : {true, false}) {
      check.CheckEverySize({at_end, 0});
      check.CheckEverySize({at_end, 1});
    }
    if (spec().input_type != spec().output_type) continue;
    for (size_t input = 0; input < spec().inputs; input++) {
      // Quick runs put each input in place once, rather than in every specialization.
      if (check.batch().IsAbsent(input) || (absent != 0 && TestEffort() == Effort::kQuick))
        continue;
      for (size_t output = 0; output < spec().outputs; output++) {
        check.CheckEverySize({true, 0, static_cast<int>(input), output});
      }
    }
  }
}

}  // namespace
}  // namespace kiln
