// Whether a kernel on vectors computes the right values.
#include <cfloat>
#include <cmath>
#include <cstdlib>
#include <map>
#include <memory>

#include "test/harness/flush.h"
#include "test/harness/oracle.h"
#include "test/harness/random.h"
#include "test/harness/samples.h"
#include "test/harness/suite.h"
#include "test/harness/vector_op.h"

namespace kiln {
namespace {

// The same at every effort, so that hashes can be compared across targets.
constexpr size_t kFewInputs = size_t{1} << 13, kHashedInputs = size_t{1} << 17;

// Under an emulator, making and judging inputs takes longer than all else. Sizes stay as they are.
bool OnFewInputs() { return std::getenv("KILN_FEW_INPUTS") != nullptr; }

bool IsRow(const kiln_spec& spec) { return spec.expect_row != nullptr; }

const Oracle& OracleFor(const kiln_spec& spec) {
  static std::map<const kiln_spec*, std::unique_ptr<Oracle>> oracles;
  std::unique_ptr<Oracle>& oracle = oracles[&spec];
  if (oracle == nullptr) {
    const size_t count = kiln_spec_is_byte(spec.input_type) && kiln_spec_is_byte(spec.output_type)
                             ? ByEffort(4, 48, 400) << 16
                             : ByEffort(1, 24, 256) << 16;
    oracle = std::make_unique<Oracle>(
        SearchingBatches(spec, OnFewInputs() ? kFewInputs : count / kiln_spec_written(&spec)));
  }
  return *oracle;
}

const Oracle& PatternOracleFor(const kiln_spec& spec) {
  static std::map<const kiln_spec*, std::unique_ptr<Oracle>> oracles;
  std::unique_ptr<Oracle>& oracle = oracles[&spec];
  if (oracle == nullptr) {
    std::vector<Batch> all = PatternedRows(spec, ByEffort(10007, 100003, 100003)), rows;
    // Each size has eleven patterns, so this step still meets every size and every pattern.
    for (size_t i = 0; i < all.size(); i += OnFewInputs() ? 4 : 1)
      rows.push_back(std::move(all[i]));
    oracle = std::make_unique<Oracle>(std::move(rows));
  }
  return *oracle;
}

OutputHash HashOf(const std::vector<Batch>& batches, kiln_function function) {
  OutputHash hash;
  for (const Batch& batch : batches) {
    for (const Column& written : batch.Run(function)) {
      for (size_t i = 0, size = written.size(); i < size; i++) hash.Add(written.Get(i));
    }
  }
  return hash;
}

// `batches` must outlive the program's tests, since their address names them.
void ExpectTheBitsOfItsClass(const kiln_kernel& kernel, const std::vector<Batch>& batches,
                             const OutputHash& hash) {
  static std::map<std::pair<const void*, kiln_class>, uint64_t> first_of_class;
  // An approx kernel promises no bits, except that it is deterministic.
  const uint64_t expected =
      kernel.arithmetic == KILN_CLASS_APPROX
          ? HashOf(batches, kernel.function).value()
          : first_of_class.insert({{&batches, kernel.arithmetic}, hash.value()}).first->second;
  EXPECT_EQ(hash.value(), expected);
}

void ExpectItsBoundUnderFlushToZero(const kiln_kernel& kernel, const Oracle& oracle, size_t index) {
  const uint64_t usual_mode = FloatMode();
  SetFloatMode(usual_mode | kFlushBits);
  const std::vector<Column> written = oracle.batches()[index].Run(kernel.function);
  const uint64_t mode_after = FloatMode();
  SetFloatMode(usual_mode);
  EXPECT_EQ(mode_after, usual_mode | kFlushBits);
  kiln_judge_promise promise = PromiseOf(kernel);
  promise.flushes = 1;
  const WorstCase worst = oracle.Judge(promise, index, written);
  EXPECT_LE(worst.error, promise.bound) << worst.where;
}

// A map's example fills every lane of the main loop and of the tail.
Batch BatchOf(const kiln_spec& spec, const kiln_spec_example& example) {
  Batch batch(spec, IsRow(spec) ? example.n : 131);
  const double* scalars = kiln_spec_example_scalars(&spec, &example);
  batch.scalars.assign(scalars, scalars + spec.scalars);
  for (size_t input = 0; input < spec.inputs; input++) {
    for (size_t i = 0; i < batch.size; i++) {
      batch.inputs[input].Set(i, example.values[input * example.n + i % example.n]);
    }
  }
  return batch;
}

TEST_P(VectorOp, StaysWithinItsBound) {
  const WorstCase worst = OracleFor(spec()).Measure(kernel());
  EXPECT_LE(worst.error, AllowedError(spec(), kernel())) << worst.where;
}

TEST_P(VectorOp, KeepsItsBoundAndTheModeUnderFlushToZero) {
  if (kFlushBits == 0) GTEST_SKIP() << "This target has no flush-to-zero mode to set.";
  ExpectItsBoundUnderFlushToZero(kernel(), OracleFor(spec()), 0);
}

TEST_P(VectorOp, GivesTheBitsOfItsClass) {
  const auto checked_hash = [](size_t count) {
    static std::map<std::pair<const kiln_spec*, size_t>, std::vector<Batch>> inputs;
    std::vector<Batch>& batches = inputs[{&spec(), count}];
    if (batches.empty()) batches = SearchingBatches(spec(), count);
    const OutputHash hash = HashOf(batches, kernel().function);
    ExpectTheBitsOfItsClass(kernel(), batches, hash);
    return hash;
  };
  ReportRun(kernel(), checked_hash(kFewInputs));
  if (OnFewInputs()) return;
  ReportHash(std::string(spec().op) + "/many", kernel().arithmetic, checked_hash(kHashedInputs));
}

KILN_TEST_EVERY_KERNEL(VectorOp);

class RowOp : public VectorOp {};

TEST_P(RowOp, StaysWithinItsBoundOnEveryPattern) {
  const WorstCase worst = PatternOracleFor(spec()).Measure(kernel());
  EXPECT_LE(worst.error, AllowedError(spec(), kernel())) << worst.where;
}

TEST_P(RowOp, KeepsItsBoundOnEveryPatternUnderFlushToZero) {
  if (kFlushBits == 0) GTEST_SKIP() << "This target has no flush-to-zero mode to set.";
  const Oracle& oracle = PatternOracleFor(spec());
  for (size_t index = 0; index < oracle.batches().size() && !HasFailure(); index++) {
    ExpectItsBoundUnderFlushToZero(kernel(), oracle, index);
  }
}

TEST_P(RowOp, GivesTheBitsOfItsClassOnEveryPattern) {
  const std::vector<Batch>& rows = PatternOracleFor(spec()).batches();
  ExpectTheBitsOfItsClass(kernel(), rows, HashOf(rows, kernel().function));
}

KILN_TEST_KERNELS_WHERE(RowOp, IsRow);

class OpWithExamples : public VectorOp {};

TEST_P(OpWithExamples, GivesTheirAnswers) {
  for (size_t number = 0; number < spec().example_count; number++) {
    const kiln_spec_example& example = spec().examples[number];
    const Batch batch = BatchOf(spec(), example);
    const std::vector<Column> written = batch.Run(kernel().function);
    for (size_t buffer = 0; buffer < written.size(); buffer++) {
      const double* answers = kiln_spec_example_answers(&spec(), &example, buffer);
      for (size_t i = 0; i < written[buffer].size(); i++) {
        const double actual = written[buffer].Get(i);
        const double known = answers[IsRow(spec()) ? i : 0];
        ASSERT_TRUE(kiln_judge_matches(kiln_spec_written_type(&spec(), buffer), actual, known,
                                       example.within))
            << "Example " << number << " at " << i << ": "
            << batch.Describe({0, 0, buffer, i, actual, known});
      }
    }
  }
}

bool HasExamples(const kiln_spec& spec) { return spec.example_count != 0; }
KILN_TEST_KERNELS_WHERE(OpWithExamples, HasExamples);

class SweptOp : public VectorOp {};

TEST_P(SweptOp, RepeatsTheSweepsWorstErrors) {
  const kiln_judge_promise promise = PromiseOf(kernel());
  for (size_t number = 0; number < spec().worst_count; number++) {
    const kiln_spec_worst& recorded = spec().worst[number];
    Batch batch(spec(), 1);
    batch.inputs[0].Set(0, recorded.at);
    const WorstCase worst = Oracle({batch}).Measure(kernel());
    EXPECT_LE(worst.error, AllowedError(spec(), kernel())) << worst.where;
    if (recorded.arithmetic == kernel().arithmetic) {
      EXPECT_NEAR(worst.error, recorded.error,
                  0.01 * recorded.error + kiln_judge_reference_error(&spec(), &promise));
    }
  }
}

bool WasSwept(const kiln_spec& spec) { return spec.worst_count != 0; }
KILN_TEST_KERNELS_WHERE(SweptOp, WasSwept);

class OpWithRangeBeyondItsDomain : public VectorOp {};

// The other tests keep to the domain of the bound.
TEST_P(OpWithRangeBeyondItsDomain, StaysInItsRangeAtEveryMagnitude) {
  constexpr size_t kPerBinade = 128;
  Random random(4);
  Batch batch(spec(), kPerBinade * FLT_MAX_EXP);
  for (size_t i = 0; i < batch.size; i++) {
    const double significand = i % kPerBinade < 2 ? 2 - FLT_EPSILON : random.Uniform(1, 1.999);
    const double magnitude = std::ldexp(significand, static_cast<int>(i / kPerBinade));
    batch.inputs[0].Set(i, i % 2 == 0 ? magnitude : -magnitude);
  }
  const Column y = batch.Run(kernel().function)[0];
  for (size_t i = 0; i < batch.size; i++) {
    ASSERT_FALSE(std::isnan(y.Get(i)) || kiln_judge_out_of_range(&spec(), y.Get(i)))
        << batch.inputs[0].Get(i) << " gives " << y.Get(i);
  }
}

bool HasRangeBeyondItsDomain(const kiln_spec& spec) {
  return !IsRow(spec) && spec.inputs + spec.scalars == 1 &&
         std::isfinite(spec.arguments[0].highest) && std::isfinite(spec.highest_result);
}
KILN_TEST_KERNELS_WHERE(OpWithRangeBeyondItsDomain, HasRangeBeyondItsDomain);

class OddOp : public VectorOp {};

TEST_P(OddOp, NegatesExactly) {
  const Batch& batch = OracleFor(spec()).batches()[0];
  Batch negated = batch;
  for (size_t i = 0; i < batch.size; i++) negated.inputs[0].Set(i, -batch.inputs[0].Get(i));
  const Column y = batch.Run(kernel().function)[0];
  const Column negated_y = negated.Run(kernel().function)[0];
  for (size_t i = 0; i < y.size(); i++) {
    ASSERT_TRUE(kiln_spec_identical(negated_y.Get(i), -y.Get(i)))
        << negated.Describe({0, 0, 0, i, negated_y.Get(i), -y.Get(i)});
  }
}

bool IsOdd(const kiln_spec& spec) { return spec.odd != 0; }
KILN_TEST_KERNELS_WHERE(OddOp, IsOdd);

TEST(DirectCall, RunsTheRegistrysBestKernel) {
  for (const kiln_spec* const* spec = kiln_specs; *spec != nullptr; spec++) {
    const kiln_kernel* best = kiln_kernel_best((*spec)->op, kiln_cpu_detect(), 0);
    const Oracle oracle({TypicalBatch(**spec, 1001)});
    const Batch& batch = oracle.batches()[0];
    const std::vector<Column> written = batch.Run(best->function);
    EXPECT_LE(oracle.Judge(PromiseOf(*best), 0, written).error, AllowedError(**spec, *best))
        << best->name;
    if ((*spec)->direct == nullptr) continue;
    EXPECT_TRUE(batch.Run((*spec)->direct) == written) << best->name;
  }
}

}  // namespace
}  // namespace kiln
