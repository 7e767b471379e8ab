// Whether a kernel on vectors is safe on any buffer. Each call must repeat, bit for bit, part of
// one long call, which is itself held against the reference. A row must repeat an ordinary call.
#include <algorithm>
#include <cstring>
#include <deque>
#include <map>

#include "test/harness/guarded.h"
#include "test/harness/oracle.h"
#include "test/harness/samples.h"
#include "test/harness/suite.h"
#include "test/harness/vector_op.h"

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
  int null_result = -1;  // By its place among the written buffers.
};

class BufferCheck {
 public:
  BufferCheck(const kiln_spec& spec, const kiln_kernel& kernel, unsigned absent_groups)
      : spec_(spec),
        kernel_(kernel),
        input_size_(kiln_spec_size(spec.input_type)),
        widest_(std::max(input_size_, kiln_spec_size(spec.output_type))),
        sizes_(SizesFor(kernel, widest_)),
        batch_(TypicalBatch(spec, sizes_.back() + kShifts)) {
    batch_.absent_groups = absent_groups;
    for (const size_t n : IsRow() ? sizes_ : std::vector<size_t>{batch_.size}) Expect(n);
    // The first input comes last, so that it is the one which wasm guards.
    for (size_t i = 0; i < spec.inputs + kiln_spec_written(&spec); i++) {
      memory_.emplace_front(batch_.size * widest_ + 4 * kMargin + 1024);
    }
  }

  const Batch& batch() const { return batch_; }

  void CheckEverySize(const Layout& layout) {
    for (const size_t n : sizes_) {
      ASSERT_TRUE(Check(layout, n))
          << "n = " << n << ", at the " << (layout.at_end ? "end" : "start") << ", gap "
          << layout.gap << ", in place over input " << layout.shared_input << ", null result "
          << layout.null_result << ", absent groups " << batch_.absent_groups;
    }
  }

 private:
  bool IsRow() const { return spec_.expect_row != nullptr; }

  // Keeps what an ordinary call on n elements gives.
  void Expect(size_t n) {
    Batch start = batch_;
    start.size = n;
    expected_[n] = start.Run(kernel_.function);
    const WorstCase worst = Oracle({start}).Judge(PromiseOf(kernel_), 0, expected_[n]);
    EXPECT_LE(worst.error, AllowedError(spec_, kernel_)) << worst.where;
  }

  uint8_t* Place(const Layout& layout, size_t operand, size_t count, size_t element_size) const {
    const GuardedMemory& memory = memory_[operand];
    const size_t gap = layout.gap * (operand + 1) * element_size;
    const size_t bytes = count * element_size;
    uint8_t* buffer = layout.at_end ? memory.end() - gap - bytes : memory.begin() + gap;
    const auto [before, after] = Surroundings(memory, buffer, bytes);
    std::fill(before, after, kUntouched);
    return buffer;
  }

  bool Check(const Layout& layout, size_t n) {
    const size_t shift = IsRow() ? 0 : n % kShifts;
    const auto input_at = [&](size_t i) { return Bytes(batch_.inputs[i]) + shift * input_size_; };
    const auto size_of = [&](size_t i) {
      return kiln_spec_size(kiln_spec_written_type(&spec_, i));
    };
    const void* inputs[KILN_SPEC_MAX_OPERANDS] = {};
    void* written[KILN_SPEC_MAX_WRITTEN] = {};
    for (size_t i = 0; i < kiln_spec_written(&spec_); i++) {
      if (static_cast<int>(i) == layout.null_result) continue;
      written[i] =
          Place(layout, spec_.inputs + i, kiln_spec_written_count(&spec_, i, n), size_of(i));
    }
    for (size_t i = 0; i < spec_.inputs; i++) {
      if (batch_.IsAbsent(i)) continue;
      const bool shared = static_cast<int>(i) == layout.shared_input;
      void* buffer = shared ? written[layout.shared_output] : Place(layout, i, n, input_size_);
      inputs[i] = std::memcpy(buffer, input_at(i), n * input_size_);
    }

    const kiln_spec_extra extra = batch_.Extra();
    spec_.run(kernel_.function, {n, inputs, written, &extra}, 1);

    bool right = true;
    for (size_t i = 0; i < spec_.inputs; i++) {
      right &= inputs[i] == nullptr || static_cast<int>(i) == layout.shared_input ||
               std::memcmp(inputs[i], input_at(i), n * input_size_) == 0;
    }
    const std::vector<Column>& expected = expected_.at(IsRow() ? n : batch_.size);
    for (size_t i = 0; i < expected.size(); i++) {
      if (written[i] == nullptr) continue;
      const size_t bytes = kiln_spec_written_bytes(&spec_, i, n);
      auto* buffer = static_cast<uint8_t*>(written[i]);
      const auto [before, after] = Surroundings(memory_[spec_.inputs + i], buffer, bytes);
      const auto untouched = [](uint8_t byte) { return byte == kUntouched; };
      right &= (bytes == 0 ||
                std::memcmp(buffer, Bytes(expected[i]) + shift * size_of(i), bytes) == 0) &&
               std::all_of(before, buffer, untouched) &&
               std::all_of(buffer + bytes, after, untouched);
    }
    return right;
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
  size_t input_size_, widest_;
  std::vector<size_t> sizes_;
  Batch batch_;
  std::map<size_t, std::vector<Column>> expected_;  // By n.
  std::deque<GuardedMemory> memory_;
};

// With nothing to do, every pointer may be null, except where a returned result goes.
void CallOnNothing(const kiln_spec& spec, const kiln_kernel& kernel) {
  const kiln_spec_extra zeros = {};
  const void* inputs[KILN_SPEC_MAX_OPERANDS] = {};
  void* written[KILN_SPEC_MAX_WRITTEN] = {};
  Column returned(spec.result_type, 1);
  if (spec.outputs == 0 && !kiln_spec_may_skip(&spec, 0)) written[0] = returned.data();
  spec.run(kernel.function, {0, inputs, written, &zeros}, 1);
}

TEST_P(VectorOp, IsSafeOnAnyBuffer) {
  CallOnNothing(spec(), kernel());
  for (unsigned absent = 0; absent < 1U << spec().optional_groups; absent++) {
    BufferCheck check(spec(), kernel(), absent);
    for (const bool at_end : {true, false}) {
      check.CheckEverySize({at_end, 0});
      check.CheckEverySize({at_end, 1});
    }
    for (size_t buffer = 0; buffer < kiln_spec_written(&spec()); buffer++) {
      if (!kiln_spec_may_skip(&spec(), buffer)) continue;
      check.CheckEverySize({true, 0, -1, 0, static_cast<int>(buffer)});
    }
    if (!kiln_spec_works_in_place(&spec())) continue;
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
