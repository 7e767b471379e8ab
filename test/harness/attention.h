// Tensors for attention in any type and layout, and its definition in double.
#ifndef KILN_TEST_HARNESS_ATTENTION_H_
#define KILN_TEST_HARNESS_ATTENTION_H_

#include <algorithm>
#include <cmath>
#include <cstring>
#include <vector>

#include "include/kiln.h"
#include "test/harness/random.h"

namespace kiln {

// Stores a row in that type. A quantized one gets a scale that fits each block's largest value.
inline void EncodeRow(kiln_storage type, size_t n, const float* x, char* row) {
  if (n == 0) return;  // x may be null, which memcpy does not take.
  std::vector<uint16_t> halves(n);
  if (type == KILN_STORAGE_F32) {
    std::memcpy(row, x, n * sizeof(float));
  } else if (type == KILN_STORAGE_F16 || type == KILN_STORAGE_BF16) {
    (type == KILN_STORAGE_F16 ? kiln_f32_to_f16 : kiln_f32_to_bf16)(n, x, halves.data());
    std::memcpy(row, halves.data(), n * sizeof(uint16_t));
  }
  const bool has_bytes = type == KILN_STORAGE_Q8_0;
  for (; (has_bytes || type == KILN_STORAGE_Q4_0) && n != 0; n -= 32, x += 32) {
    const float lowest = has_bytes ? -128 : -8;
    const float far = *std::max_element(x, x + 32, [](float a, float b) { return a * a < b * b; });
    const float scale = far / lowest;
    kiln_f32_to_f16(1, &scale, halves.data());
    std::memcpy(row, halves.data(), 2);
    row += 2;
    const auto code = [&](size_t i) {
      const float exact = std::isnormal(scale) && !std::isnan(x[i]) ? x[i] / scale : 0;
      return static_cast<int>(std::clamp(exact, lowest, -lowest - 1));
    };
    for (size_t i = 0; i < (has_bytes ? 32U : 16U); i++) {
      *row++ = static_cast<char>(has_bytes ? code(i) : code(i) + 8 + (code(i + 16) + 8) * 16);
    }
  }
}

struct HeadsLayout {
  bool by_row = false;                    // A row's heads lie side by side, as in llama.cpp.
  size_t gap = 0;                         // Bytes after each row of each head.
  std::vector<int32_t> row_indices = {};  // NOLINT(readability-redundant-member-init)
  size_t stored_rows = 0;
};

// A [heads, rows, size] tensor. Bytes that are no part of it are all ones, which is NaN.
class StoredHeads {
 public:
  StoredHeads(kiln_storage type, size_t heads, size_t rows, size_t size, HeadsLayout layout = {})
      : layout_(std::move(layout)), view_{nullptr, type, heads, rows, size, 0, 0, nullptr, 0, {}} {
    kiln_storage_row_bytes(type, size, &row_bytes_);
    const size_t stored = std::max(rows, layout_.stored_rows), step = row_bytes_ + layout_.gap;
    view_.stored_rows = layout_.stored_rows;
    view_.row_bytes = layout_.by_row ? heads * step : step;
    view_.head_bytes = layout_.by_row ? step : stored * step;
    bytes.assign(heads * stored == 0 ? 0 : heads * stored * step - layout_.gap, -1);
  }

  void Set(size_t head, size_t row, const float* x) {
    if (Has(row) && view_.size != 0) EncodeRow(view_.type, view_.size, x, &bytes[At(head, row)]);
  }

  // From values in the order of the indices.
  StoredHeads& Fill(const std::vector<float>& values) {
    for (size_t i = 0; i < view_.heads * view_.rows; i++) {
      Set(i / view_.rows, i % view_.rows, values.data() + i * view_.size);
    }
    return *this;
  }

  // Drawing is slow under an emulator, so rows overlap in one pool of values.
  StoredHeads& Fill(Random& random, double limit) {
    constexpr size_t kStarts = 997;
    const auto pool = random.Vector<float>(view_.size + kStarts, -limit, limit);
    for (size_t i = 0; i < view_.heads * view_.rows; i++) {
      Set(i / view_.rows, i % view_.rows, &pool[random.Below(kStarts)]);
    }
    return *this;
  }

  bool Has(size_t row) const {
    return layout_.row_indices.empty() || layout_.row_indices[row] >= 0;
  }

  // A tensor with one head or row repeats it.
  std::vector<float> Row(size_t head, size_t row) const {
    std::vector<float> x(view_.size);
    const size_t at = At(head % view_.heads, row % view_.rows);
    kiln_storage_to_f32(view_.type, x.size(), bytes.data() + at, x.data());
    return x;
  }

  // Of the bytes, or of a copy of them.
  kiln_heads View(const void* copy = nullptr) const {
    kiln_heads view = view_;
    view.data = copy != nullptr ? copy : bytes.data();
    view.row_indices = layout_.row_indices.empty() ? nullptr : layout_.row_indices.data();
    return view;
  }

  std::vector<char> bytes;

 private:
  size_t At(size_t head, size_t row) const {
    const size_t stored = layout_.row_indices.empty() ? row : layout_.row_indices[row];
    return head * view_.head_bytes + stored * view_.row_bytes;
  }

  HeadsLayout layout_;
  kiln_heads view_;
  size_t row_bytes_ = 0;
};

// One head of one query, by the header's definition. `mask` may be null.
inline std::vector<double> TrueAttention(const StoredHeads& q, const StoredHeads& k,
                                         const StoredHeads& v, const StoredHeads* mask,
                                         const kiln_attention_options& options, size_t head,
                                         size_t query) {
  const size_t keys = k.View().rows, kv_head = head / (q.View().heads / k.View().heads);
  const bool is_causal = (options.flags & KILN_ATTENTION_CAUSAL) != 0;
  const size_t end = is_causal ? query + keys - q.View().rows + 1 : keys;
  const size_t first = options.window != 0 && end > options.window ? end - options.window : 0;
  const std::vector<float> x = q.Row(head, query);
  const std::vector<float> bias =
      mask != nullptr ? mask->Row(head, query) : std::vector<float>(keys);
  const double scale =
      options.scale != 0 ? options.scale : 1 / std::sqrt(static_cast<double>(x.size()));
  const double cap = options.softcap, slope = options.slopes != nullptr ? options.slopes[head] : 1;

  std::vector<std::pair<size_t, double>> seen;
  const double sink = options.sinks != nullptr ? options.sinks[head] : -HUGE_VAL;
  double top = sink;
  for (size_t key = first; key < end; key++) {
    if (bias[key] == -INFINITY || !k.Has(key) || !v.Has(key)) continue;
    const std::vector<float> row = k.Row(kv_head, key);
    double s = 0;
    for (size_t i = 0; i < x.size(); i++) s += scale * x[i] * row[i];
    seen.emplace_back(key, (cap != 0 ? cap * std::tanh(s / cap) : s) + slope * bias[key]);
    top = std::max(top, seen.back().second);
  }
  std::vector<double> y(v.View().size);
  double total = std::exp(sink - top);
  for (const auto& [key, score] : seen) {
    const std::vector<float> row = v.Row(kv_head, key);
    const double weight = std::exp(score - top);
    total += weight;
    for (size_t i = 0; i < y.size(); i++) y[i] += weight * row[i];
  }
  for (double& value : y) value = seen.empty() ? 0 : value / total;
  return y;
}

}  // namespace kiln

#endif  // KILN_TEST_HARNESS_ATTENTION_H_
