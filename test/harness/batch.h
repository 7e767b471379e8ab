// The operands of one call of a kernel on vectors, whatever their type.
#ifndef KILN_TEST_HARNESS_BATCH_H_
#define KILN_TEST_HARNESS_BATCH_H_

#include <cstdint>
#include <string>
#include <vector>

#include "test/harness/portable/judge.h"

namespace kiln {

using Type = kiln_spec_type;

class Column {
 public:
  Column(Type type, size_t size) : type_(type), bytes_(size * kiln_spec_size(type)) {}

  double Get(size_t index) const { return kiln_spec_get(type_, data(), index); }
  void Set(size_t index, double value) { kiln_spec_set(type_, data(), index, value); }
  void* data() { return bytes_.data(); }
  const void* data() const { return bytes_.data(); }
  size_t size() const { return bytes_.size() / kiln_spec_size(type_); }
  bool operator==(const Column& other) const { return bytes_ == other.bytes_; }

 private:
  Type type_;
  std::vector<uint8_t> bytes_;
};

struct Batch {
  Batch(const kiln_spec& spec, size_t size);

  // Whether an input is passed as null.
  bool IsAbsent(size_t input) const;
  kiln_judge_case Case() const;
  std::string Describe(const kiln_judge_finding& found) const;
  kiln_spec_extra Extra() const;
  // The outputs, then the results.
  std::vector<Column> Run(kiln_function kernel) const;

  const kiln_spec* spec;
  size_t size;
  std::vector<Column> inputs;
  std::vector<double> scalars;
  unsigned absent_groups = 0;
  const char* pattern = nullptr;  // What kind of row it is, for messages.
};

}  // namespace kiln

#endif  // KILN_TEST_HARNESS_BATCH_H_
