// Whether an elementwise kernel computes the right values.
#include <cmath>
#include <map>
#include <memory>

#include "test/harness/accuracy.h"
#include "test/harness/elementwise.h"
#include "test/harness/flush.h"
#include "test/harness/kernels.h"
#include "test/harness/samples.h"
#include "test/harness/suite.h"

namespace kiln {
namespace {

// The same at every effort, so that hashes can be compared across targets.
constexpr size_t kHashedInputs = size_t{1} << 17;

const Oracle& OracleFor(const kiln_spec& spec) {
  static std::map<const kiln_spec*, std::unique_ptr<Oracle>> oracles;
  std::unique_ptr<Oracle>& oracle = oracles[&spec];
  if (oracle == nullptr) {
    const size_t count = kiln_spec_is_byte(spec.input_type) && kiln_spec_is_byte(spec.output_type)
                             ? ByEffort(4, 48, 400) << 16
                             : ByEffort(1, 24, 256) << 16;
    oracle = std::make_unique<Oracle>(SearchingBatches(spec, count / spec.outputs));
  }
  return *oracle;
}

OutputHash HashOf(const kiln_spec& spec, kiln_function function) {
  static std::map<const kiln_spec*, std::vector<Batch>> inputs;
  if (inputs.count(&spec) == 0) inputs[&spec] = SearchingBatches(spec, kHashedInputs);
  OutputHash hash;
  for (const Batch& batch : inputs[&spec]) {
    for (const Column& output : batch.Run(function)) {
      for (size_t index = 0; index < batch.size; index++) hash.Add(output.Get(index));
    }
  }
  return hash;
}

TEST_P(Elementwise, StaysWithinItsBound) {
  const WorstCase worst = OracleFor(spec()).Measure(kernel());
  EXPECT_LE(worst.error, kernel().error_bound + ReferenceError(spec(), kernel())) << worst.where;
}

TEST_P(Elementwise, KeepsItsBoundAndTheModeUnderFlushToZero) {
  if (kFlushBits == 0) GTEST_SKIP() << "This target has no flush-to-zero mode to set.";
  const Oracle& oracle = OracleFor(spec());
  const uint64_t usual_mode = FloatMode();
  SetFloatMode(usual_mode | kFlushBits);
  const std::vector<Column> outputs = oracle.batches()[0].Run(kernel().function);
  const uint64_t mode_after = FloatMode();
  SetFloatMode(usual_mode);
  EXPECT_EQ(mode_after, usual_mode | kFlushBits);
  const WorstCase worst = oracle.Judge(kernel(), 0, outputs, /*flushed=*/true);
  EXPECT_LE(worst.error, kernel().error_bound) << worst.where;
}

TEST_P(Elementwise, GivesTheBitsOfItsClass) {
  static std::map<std::pair<const kiln_spec*, kiln_class>, uint64_t> first_of_class;
  const OutputHash hash = HashOf(spec(), kernel().function);
  ReportRun(kernel(), hash);
  // An approx kernel promises no bits, except that it is deterministic.
  const uint64_t expected =
      kernel().arithmetic == KILN_CLASS_APPROX
          ? HashOf(spec(), kernel().function).value()
          : first_of_class.insert({{&spec(), kernel().arithmetic}, hash.value()}).first->second;
  EXPECT_EQ(hash.value(), expected);
}

TEST_P(Elementwise, GivesTheSpecsExamplesInEveryLane) {
  const Type type = spec().output_type;
  for (size_t number = 0; number < spec().example_count; number++) {
    const kiln_spec_example& example = spec().examples[number];
    Batch batch(spec(), 131);
    batch.scalars.assign(example.arguments + spec().inputs,
                         example.arguments + spec().inputs + spec().scalars);
    for (size_t input = 0; input < spec().inputs; input++) {
      for (size_t i = 0; i < batch.size; i++) batch.inputs[input].Set(i, example.arguments[input]);
    }
    const std::vector<Column> outputs = batch.Run(kernel().function);
    for (size_t output = 0; output < outputs.size(); output++) {
      const double expected = RoundTo(type, example.results[output]);
      for (size_t i = 0; i < batch.size; i++) {
        const double actual = outputs[output].Get(i);
        ASSERT_TRUE(example.within == 0 ? Identical(actual, expected)
                                        : std::abs(actual - expected) <= example.within)
            << batch.Describe(i) << " gives " << actual << " for " << expected << " at " << i;
      }
    }
  }
}

TEST_P(Elementwise, RepeatsTheSweepsWorstErrors) {
  for (size_t number = 0; number < spec().worst_count; number++) {
    const kiln_spec_worst& recorded = spec().worst[number];
    Batch batch(spec(), 1);
    batch.inputs[0].Set(0, recorded.at);
    const WorstCase worst = Oracle({batch}).Measure(kernel());
    EXPECT_LE(worst.error, kernel().error_bound + ReferenceError(spec(), kernel())) << worst.where;
    if (recorded.arithmetic == kernel().arithmetic) {
      EXPECT_NEAR(worst.error, recorded.error,
                  0.01 * recorded.error + ReferenceError(spec(), kernel()));
    }
  }
}

class OddElementwise : public Elementwise {};

TEST_P(OddElementwise, NegatesExactly) {
  const Batch& batch = OracleFor(spec()).batches()[0];
  Batch negated = batch;
  for (size_t i = 0; i < batch.size; i++) negated.inputs[0].Set(i, -batch.inputs[0].Get(i));
  const Column y = batch.Run(kernel().function)[0];
  const Column negated_y = negated.Run(kernel().function)[0];
  for (size_t i = 0; i < batch.size; i++) {
    ASSERT_TRUE(Identical(negated_y.Get(i), -y.Get(i))) << batch.Describe(i);
  }
}

TEST(DirectCall, RunsTheRegistrysBestKernel) {
  for (const kiln_spec* const* spec = kiln_specs; *spec != nullptr; spec++) {
    const kiln_kernel* best = kiln_kernel_best((*spec)->op, kiln_cpu_detect(), 0);
    const Oracle oracle({TypicalBatch(**spec, 1001)});
    const Batch& batch = oracle.batches()[0];
    const std::vector<Column> outputs = batch.Run(best->function);
    EXPECT_LE(oracle.Judge(*best, 0, outputs, false).error,
              best->error_bound + ReferenceError(**spec, *best))
        << best->name;
    if ((*spec)->direct == nullptr) continue;
    const Column direct = batch.Run((*spec)->direct)[0];
    for (size_t i = 0; i < batch.size; i++) ASSERT_EQ(direct.Get(i), outputs[0].Get(i));
  }
}

std::vector<Subject> Subjects(bool only_odd) {
  std::vector<Subject> subjects;
  for (const kiln_spec* const* spec = kiln_specs; *spec != nullptr; spec++) {
    if (only_odd && (*spec)->odd == 0) continue;
    for (const kiln_kernel* kernel : RunnableKernels((*spec)->op)) {
      subjects.push_back({*spec, kernel});
    }
  }
  return subjects;
}

std::string NameOf(const testing::TestParamInfo<Subject>& info) { return info.param.kernel->name; }

INSTANTIATE_TEST_SUITE_P(, Elementwise, testing::ValuesIn(Subjects(/*only_odd=*/false)), NameOf);
INSTANTIATE_TEST_SUITE_P(, OddElementwise, testing::ValuesIn(Subjects(/*only_odd=*/true)), NameOf);
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(OddElementwise);  // Most programs have no odd op.

}  // namespace
}  // namespace kiln
