// The operands of one call of an elementwise kernel, whatever their type.
#ifndef KILN_TEST_HARNESS_BATCH_H_
#define KILN_TEST_HARNESS_BATCH_H_

#include <cstdint>
#include <string>
#include <vector>

#include "test/harness/spec.h"

namespace kiln {

using Type = kiln_spec_type;

// The nearest value that a type of floats can hold.
inline double RoundTo(Type type, long double value) {
  return type == KILN_SPEC_F32 ? static_cast<float>(value) : static_cast<double>(value);
}

class Column {
 public:
  Column(Type type, size_t size) : type_(type), bytes_(size * kiln_spec_size(type)) {}

  double Get(size_t index) const { return kiln_spec_get(type_, data(), index); }
  void Set(size_t index, double value) { kiln_spec_set(type_, data(), index, value); }
  void* data() { return bytes_.data(); }
  const void* data() const { return bytes_.data(); }

 private:
  Type type_;
  std::vector<uint8_t> bytes_;
};

struct Batch {
  Batch(const kiln_spec& spec, size_t size);

  // Whether an input is passed as null. The reference then sees zero.
  bool IsAbsent(size_t input) const;
  std::vector<double> ArgumentsAt(size_t index) const;
  std::string Describe(size_t index) const;
  kiln_spec_extra Extra() const;
  std::vector<Column> Run(kiln_function kernel) const;

  const kiln_spec* spec;
  size_t size;
  std::vector<Column> inputs;
  std::vector<double> scalars;
  unsigned absent_groups = 0;
};

// Equal bits, except that all NaNs are alike.
bool Identical(double a, double b);

}  // namespace kiln

#endif  // KILN_TEST_HARNESS_BATCH_H_
