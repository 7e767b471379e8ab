// Seeded inputs for an elementwise op. They are the same on every platform.
#ifndef KILN_TEST_HARNESS_SAMPLES_H_
#define KILN_TEST_HARNESS_SAMPLES_H_

#include <vector>

#include "test/harness/batch.h"

namespace kiln {

// Ordinary values, as a network would give.
Batch TypicalBatch(const kiln_spec& spec, size_t size);

// At least `count` elements in all, within the spec's domains. Floats: special values against each
// other, every binade, and the ranges where functions bend. Bytes: every pair, at many parameters.
std::vector<Batch> SearchingBatches(const kiln_spec& spec, size_t count);

}  // namespace kiln

#endif  // KILN_TEST_HARNESS_SAMPLES_H_
