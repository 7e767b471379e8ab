// Seeded inputs for an op on vectors. They are the same on every platform.
#ifndef KILN_TEST_HARNESS_SAMPLES_H_
#define KILN_TEST_HARNESS_SAMPLES_H_

#include <vector>

#include "test/harness/batch.h"

namespace kiln {

// Bochs 2.7's vcvtps2ph rounds ties away from zero, where a real CPU rounds them to even.
bool MisroundsTiesTo(Type type);

// Ordinary values, as a network would give.
Batch TypicalBatch(const kiln_spec& spec, size_t size);

// At least `count` elements in all, within the spec's domains. Floats: special values against each
// other, every binade, and the ranges where functions bend. Bytes: every pair, at many parameters.
// From 16 bits: every value once, whatever the count. To 16 bits: also every tie. The hashes of
// released ops are taken over these, so their sequence must not change.
std::vector<Batch> SearchingBatches(const kiln_spec& spec, size_t count);

// For an op on a row: every pattern of row_patterns.h, at every tail length and at `longest`.
std::vector<Batch> PatternedRows(const kiln_spec& spec, size_t longest);

}  // namespace kiln

#endif  // KILN_TEST_HARNESS_SAMPLES_H_
