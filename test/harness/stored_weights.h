// Weights of a linear layer in any storage type, for tests and benchmarks. Nothing here knows a
// format, so a new one is covered as soon as it exists.
#ifndef KILN_TEST_HARNESS_STORED_WEIGHTS_H_
#define KILN_TEST_HARNESS_STORED_WEIGHTS_H_

#include <algorithm>
#include <cmath>
#include <cstring>
#include <string>
#include <vector>

#include "include/kiln.h"
#include "test/harness/random.h"

namespace kiln {

struct Storage {
  kiln_storage type;
  std::string op;  // "linear-q4_0"
  size_t block_values, block_bytes;

  bool HasRowScales() const { return type == KILN_STORAGE_S8; }
  bool IsFloat() const { return block_values == 1 && !HasRowScales(); }
  size_t RowBytes(size_t k) const { return k / block_values * block_bytes; }
  std::string Name() const { return op.substr(op.find('-') + 1); }
};

// Every type that the library knows.
inline const std::vector<Storage>& Storages() {
  static const std::vector<Storage> all = [] {
    std::vector<Storage> found;
    for (kiln_storage type = 0; type <= KILN_STORAGE_S8; type++) {
      Storage storage = {type, "", 1, 0};
      while (kiln_storage_row_bytes(type, storage.block_values, &storage.block_bytes) ==
             KILN_ERROR_PARTIAL_BLOCK) {
        storage.block_values++;
      }
      kiln_linear_options options = {};
      for (size_t i = 0, size; storage.block_bytes != 0 && i < kiln_kernel_count(); i++) {
        options.kernel = kiln_kernel_at(i);
        if (kiln_linear_packed_size(type, 0, 0, &options, &size) != KILN_OK) continue;
        storage.op = options.kernel->op;
        found.push_back(storage);
        break;
      }
    }
    return found;
  }();
  return all;
}

inline const Storage& StorageOf(kiln_storage type) {
  return *std::find_if(Storages().begin(), Storages().end(),
                       [=](const Storage& storage) { return storage.type == type; });
}

// Random bytes. A block is drawn again until its largest weight is from `least` to `most`.
struct StoredWeights {
  StoredWeights(const Storage& storage, size_t n, size_t k, Random& random, double least = 1e-4,
                double most = 4)
      : storage(storage), n(n), k(k), bytes(n * storage.RowBytes(k)) {
    if (storage.HasRowScales()) scales = random.Vector<float>(n, -most / 128, most / 128);
    std::vector<float> decoded(storage.block_values);
    const auto fits = [&](const uint8_t* block) {
      kiln_storage_to_f32(storage.type, decoded.size(), block, decoded.data());
      const auto is_within = [](double limit) {
        return [=](float weight) { return std::abs(weight) <= limit; };
      };
      return std::all_of(decoded.begin(), decoded.end(), is_within(most)) &&
             !std::all_of(decoded.begin(), decoded.end(), is_within(least));
    };
    // Drawing is slow under an emulator, so blocks repeat.
    constexpr size_t kDistinct = 61;
    const size_t size = storage.block_bytes;
    for (size_t at = 0; at < bytes.size(); at += size) {
      if (at >= kDistinct * size * (storage.block_values == 1 ? 32 : 1)) {
        std::memcpy(&bytes[at], &bytes[random.Below(at / size) * size], size);
        continue;
      }
      do {
        for (size_t i = 0; i < size; i++) bytes[at + i] = static_cast<uint8_t>(random.Bits());
      } while (!storage.HasRowScales() && !fits(&bytes[at]));
    }
  }

  std::vector<double> Row(size_t index) const {
    const uint8_t* row = bytes.data() + index * storage.RowBytes(k);
    if (storage.HasRowScales()) {
      std::vector<double> weights(k);
      for (size_t i = 0; i < k; i++)
        weights[i] = static_cast<int8_t>(row[i]) * double{scales[index]};
      return weights;
    }
    std::vector<float> weights(k);
    kiln_storage_to_f32(storage.type, k, row, weights.data());
    return {weights.begin(), weights.end()};
  }

  const float* Scales() const { return scales.empty() ? nullptr : scales.data(); }

  // Empty on failure.
  std::vector<char> Pack(const kiln_linear_options* options = nullptr) const {
    size_t size = 0;
    kiln_linear_packed_size(storage.type, n, k, options, &size);
    std::vector<char> packed(size);
    const kiln_status status = kiln_linear_pack(storage.type, n, k, bytes.data(), 0, Scales(),
                                                packed.data(), size, options);
    if (status != KILN_OK) packed.clear();
    return packed;
  }

  const Storage& storage;
  size_t n, k;
  std::vector<uint8_t> bytes;
  std::vector<float> scales;
};

// A row of x as the layer sees it, by the header's definition.
inline std::vector<double> OnGrid(const Storage& storage, const float* x, size_t k,
                                  uint32_t flags) {
  std::vector<double> values(x, x + k);
  const size_t span = storage.HasRowScales() && (flags & KILN_FAST) != 0 ? k : 32;
  for (size_t first = 0; first < k && !storage.IsFloat(); first += span) {
    const size_t end = std::min(first + span, k);
    float a = 0;
    for (size_t i = first; i < end; i++) a = std::max(a, std::abs(x[i]));
    for (size_t i = first; i < end; i++) {
      values[i] = a < 0x1p-120F ? 0 : std::nearbyint(x[i] * (127 / a)) * double{a / 127};
    }
  }
  return values;
}

struct Expected {
  double value, bound;
};

inline Expected ExpectedProduct(const Storage& storage, const std::vector<double>& x,
                                const std::vector<double>& w) {
  double sum = 0, terms = 0, x_total = 0, w_largest = 0;
  for (size_t i = 0; i < x.size(); i++) {
    sum += x[i] * w[i];
    terms += std::abs(x[i] * w[i]);
    x_total += std::abs(x[i]);
    w_largest = std::max(w_largest, std::abs(w[i]));
  }
  const auto roundings = static_cast<double>(x.size() + 2);
  return {sum, storage.IsFloat() ? roundings * 0x1p-24 * terms : 1e-5 * x_total * w_largest};
}

}  // namespace kiln

#endif  // KILN_TEST_HARNESS_STORED_WEIGHTS_H_
