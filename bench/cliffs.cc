// Reports wherever less work takes longer. Each sweep prints a line, with its worst pair.
//
//   cliffs [--isa=avx2|avxvnni|widest] [--json] [FILTER]...
//
// Filters are those of bench/peers/score.h, and may name a section: vectors, rows, columns, depth,
// weights or layers. The exit status is 0 even if there are cliffs.
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <memory>
#include <utility>

#include "bench/peers/buffers.h"
#include "bench/peers/score.h"
#include "test/harness/products.h"
#include "test/harness/recurrent.h"
#include "test/harness/samples.h"
#include "test/harness/stored_weights.h"

namespace kiln::bench {
namespace {

using Calls = std::function<void(size_t count)>;

// A piece of work, and its best time so far.
struct Timed {
  size_t size;
  Calls calls;
  double ns = INFINITY;

  // A slice of a few microseconds, after one call to fill the caches.
  void Time() {
    calls(1);
    const size_t count = 1 + static_cast<size_t>(4000 / ns);
    const auto start = std::chrono::steady_clock::now();
    calls(count);
    const std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - start;
    ns = std::min(ns, std::max(time.count(), 1.0) / static_cast<double>(count));
  }
};

struct Pair {
  Timed less, more;
};

// A cliff is a pair whose smaller work takes longer by both of these.
struct Limit {
  double ns, share;

  double Excess(const Pair& pair) const {
    return (pair.less.ns - pair.more.ns) / std::max(ns, share * pair.more.ns);
  }
};

constexpr Limit kVectorLimit = {15, 0};
constexpr Limit kRowLimit = {0, 0.1};
constexpr Limit kShapeLimit = {15, 0.1};
constexpr Limit kWeightsLimit = {0, 0.05};

size_t RoundUp(size_t size, size_t step) { return (size + step - 1) / step * step; }

// Such as "1-7,9".
std::string Ranges(const std::vector<size_t>& sizes) {
  std::string text;
  for (size_t first = 0, last = 0; first < sizes.size(); first = ++last) {
    while (last + 1 < sizes.size() && sizes[last + 1] == sizes[last] + 1) last++;
    text.append(first == 0 ? "" : ",").append(std::to_string(sizes[first]));
    if (last != first) text.append("-").append(std::to_string(sizes[last]));
  }
  return text;
}

struct Tally {
  size_t pairs = 0, cliffs = 0;
};
std::map<std::string, Tally> tallies;

// Noise only adds time. So a pair is a cliff only if it still is after many more tries.
void Sweep(const char* section, const std::string& name, Limit limit, std::vector<Pair> pairs) {
  for (int pass = 0; pass < 24; pass++) {
    for (Pair& pair : pairs) {
      if (pass >= 3 && limit.Excess(pair) <= 1) continue;
      for (int turn = 0; turn < 3; turn++) {
        pair.less.Time();
        pair.more.Time();
      }
    }
  }
  std::vector<size_t> cliffs;
  const Pair* worst = pairs.data();
  for (const Pair& pair : pairs) {
    if (limit.Excess(pair) > 1) cliffs.push_back(pair.less.size);
    if (limit.Excess(pair) > limit.Excess(*worst)) worst = &pair;
  }
  tallies[section].pairs += pairs.size();
  tallies[section].cliffs += cliffs.size();
  if (settings.json) {
    std::printf(R"({"section": "%s", "sweep": "%s", "pairs": %zu, "cliffs": %zu, "at": "%s", )"
                R"("less": %zu, "less_ns": %.5g, "more": %zu, "more_ns": %.5g})"
                "\n",
                section, name.c_str(), pairs.size(), cliffs.size(), Ranges(cliffs).c_str(),
                worst->less.size, worst->less.ns, worst->more.size, worst->more.ns);
  } else {
    std::printf("%-42s %3zu: %8.1f ns, %3zu: %8.1f ns%s%s\n", name.c_str(), worst->less.size,
                worst->less.ns, worst->more.size, worst->more.ns,
                cliffs.empty() ? "" : "  CLIFF at ", Ranges(cliffs).c_str());
  }
  std::fflush(stdout);
}

// ---- Ops on vectors

constexpr size_t kLongest = 256;

enum Place { kInside, kBeforeUnmapped, kBeforeUntouched, kAfterUnmapped };
constexpr const char* kPlaces[] = {"inside a page", "before unmapped", "before untouched",
                                   "after unmapped"};

// One operand's memory: an unmapped page, a page of data, another unmapped one, a second page of
// data, and a page that is mapped but never touched.
class Pages {
 public:
  explicit Pages(size_t slot) : slot_(slot) {
    void* all = mmap(nullptr, 5 * page_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    Require(all != MAP_FAILED, "mapping pages");
    start_ = static_cast<char*>(all);
    Require(mprotect(start_ + page_, page_, PROT_READ | PROT_WRITE) == 0 &&
                mprotect(start_ + 3 * page_, 2 * page_, PROT_READ | PROT_WRITE) == 0,
            "opening pages");
  }
  Pages(const Pages&) = delete;
  Pages& operator=(const Pages&) = delete;
  ~Pages() { munmap(start_, 5 * page_); }

  // Repeats the values, whose size is a power of two, over both pages of data.
  void Fill(const void* values, size_t bytes) const {
    for (size_t at = 0; at < page_; at += bytes) {
      for (const size_t page : {1, 3}) std::memcpy(start_ + page * page_ + at, values, bytes);
    }
  }

  char* At(Place place, size_t bytes) const {
    if (place == kBeforeUnmapped) return start_ + 2 * page_ - bytes;
    if (place == kBeforeUntouched) return start_ + 4 * page_ - bytes;
    return start_ + page_ + (place == kInside ? 128 + slot_ % 9 * 192 : 0);
  }

  // The same, a quarter of a page from its edge. Operands that share an offset at the edge compete
  // for the same sets of the cache, whatever the kernel does, so they share one here too.
  char* Like(Place place, size_t bytes) const {
    if (place == kInside) return At(place, bytes);
    return place == kAfterUnmapped ? At(place, bytes) + page_ / 4 : At(place, bytes) - page_ / 4;
  }

 private:
  size_t slot_, page_ = static_cast<size_t>(sysconf(_SC_PAGESIZE));
  char* start_;
};

void SweepVectors(const kiln_spec& spec) {
  const size_t written = kiln_spec_written(&spec);
  const size_t input_size = kiln_spec_size(spec.input_type);
  const Batch batch = TypicalBatch(spec, kLongest);
  const kiln_spec_extra extra = batch.Extra();
  const kiln_function kernel = kiln_kernel_best(spec.op, kiln_cpu_detect(), 0)->function;
  std::vector<std::unique_ptr<Pages>> pages;
  for (size_t i = 0; i < spec.inputs + written; i++) {
    pages.push_back(std::make_unique<Pages>(i));
    if (i < spec.inputs) pages[i]->Fill(batch.inputs[i].data(), kLongest * input_size);
  }

  // A call on `count` elements, where `locate` puts operands of n.
  const auto timed = [&](size_t count, auto locate, Place place, size_t n) {
    std::vector<void*> operands;
    for (size_t i = 0; i < pages.size(); i++) {
      const size_t bytes =
          i < spec.inputs ? n * input_size : kiln_spec_written_bytes(&spec, i - spec.inputs, n);
      operands.push_back((*pages[i].*locate)(place, bytes));
    }
    return Timed{count, [&, count, operands](size_t calls) {
                   spec.run(kernel, {count, operands.data(), &operands[spec.inputs], &extra},
                            calls);
                 }};
  };
  for (const Place place : {kInside, kBeforeUnmapped, kBeforeUntouched, kAfterUnmapped}) {
    const std::string name = std::string(spec.op) + " " + kPlaces[place];
    if (!IsWanted(name + " vectors")) continue;
    std::vector<Pair> pairs;
    for (size_t n = 1; n <= kLongest; n++) {
      pairs.push_back(
          {timed(n, &Pages::At, place, n), timed(RoundUp(n, 64), &Pages::Like, place, n)});
    }
    Sweep("vectors", name, kVectorLimit, pairs);
  }
}

// ---- Matrix products

enum Form { kPacked, kLinear, kPlain };
constexpr const char* kForms[] = {" packed ", " linear ", " plain "};

// Dense products of any shape up to a largest, all on the same operands.
template <typename Api>
class Products {
 public:
  Products(Form form, size_t m, size_t n, size_t k)
      : form_(form), a_(m * k, 1, -127, 127), b_(k * n, 2, -127, 127), c_(m * n, 0) {
    options_.flags = form == kLinear ? KILN_GEMM_TRANSPOSE_B : 0;
    Require((form == kPacked ? Api::kPackedWorkspaceSize : Api::kWorkspaceSize)(
        m, n, k, &options_, &options_.workspace_size));
    workspace_.resize(options_.workspace_size);
    options_.workspace = workspace_.data();
  }

  Calls Multiply(size_t m, size_t n, size_t k) {
    const char* packed = form_ == kPacked ? Packed(n, k) : nullptr;
    return [=](size_t count) {
      for (size_t i = 0; i < count; i++) {
        Require(form_ == kPacked ? Api::kMultiplyPacked(m, n, k, a_, k, packed, c_, n, &options_)
                                 : Api::kMultiply(m, n, k, a_, k, b_, form_ == kLinear ? k : n, c_,
                                                  n, &options_));
      }
    };
  }

 private:
  const char* Packed(size_t n, size_t k) {
    size_t size = 0;
    Require(Api::kPackedSize(n, k, &options_, &size));
    const auto [entry, is_new] = packed_.try_emplace({n, k}, size, 3);
    if (is_new) Require(Api::kPack(n, k, b_, n, entry->second, size, &options_));
    return entry->second;
  }

  Form form_;
  Buffer<typename Api::Input> a_, b_;
  Buffer<typename Api::Output> c_;
  typename Api::Options options_ = {};
  std::vector<char> workspace_;
  std::map<std::pair<size_t, size_t>, Buffer<char>> packed_;
};

// The size that is 0 varies: m against m + 1, and n or k against the next multiple of 16 above it.
template <typename Api>
void SweepProducts(const char* section, const std::string& type, Form form, size_t m, size_t n,
                   size_t k) {
  const auto label = [](size_t size, const char* letter) {
    return size == 0 ? letter : std::to_string(size);
  };
  const std::string name =
      type + kForms[form] + label(m, "M") + "x" + label(n, "N") + "x" + label(k, "K");
  if (!IsWanted(name + " " + section)) return;
  const size_t largest = m == 0 ? 33 : 144;
  const auto either = [](size_t fixed, size_t size) { return fixed == 0 ? size : fixed; };
  Products<Api> products(form, either(m, largest), either(n, largest), either(k, largest));
  const auto timed = [&](size_t size) {
    return Timed{size, products.Multiply(either(m, size), either(n, size), either(k, size))};
  };
  std::vector<Pair> pairs;
  for (size_t size = 1; size < largest; size++) {
    pairs.push_back({timed(size), timed(m == 0 ? size + 1 : RoundUp(size + 1, 16))});
  }
  Sweep(section, name, m == 0 ? kRowLimit : kShapeLimit, pairs);
}

template <typename Api>
void SweepProducts(const std::string& type) {
  const std::pair<size_t, size_t> weights[] = {{1536, 576}, {384, 384}, {1000, 128}, {64, 64}};
  for (const auto& [n, k] : weights) SweepProducts<Api>("rows", type, kPacked, 0, n, k);
  for (const Form form : {kPacked, kLinear, kPlain}) {
    for (const size_t m : {1, 4, 32}) {
      SweepProducts<Api>("columns", type, form, m, 0, 256);
      SweepProducts<Api>("depth", type, form, m, 128, 0);
    }
  }
}

// ---- Linear layers on stored weights

// The size that is 0 varies, and each is held against the fastest larger one.
void SweepLinear(const Storage& storage, size_t m, size_t n) {
  constexpr size_t kK = 768, kMostRows = 64, kMostColumns = 1024;
  const std::string name = "linear " + storage.Name() + " " + (m == 0 ? "M" : std::to_string(m)) +
                           "x" + (n == 0 ? "N" : std::to_string(n)) + "x" + std::to_string(kK);
  if (!IsWanted(name + " weights")) return;
  Random random(1);
  const StoredWeights weights(storage, kMostColumns, kK, random);
  const Buffer<float> x(kMostRows * kK, 0), y(kMostRows * kMostColumns, 1);
  kiln_linear_options options = {};
  Require(kiln_f32_linear_packed_workspace_size(kMostRows, kMostColumns, kK, &options,
                                                &options.workspace_size));
  const size_t bytes = weights.Pack().size();
  const Buffer<char> workspace(options.workspace_size, 2), packed(bytes, 3);
  options.workspace = workspace;
  // All sizes use the same memory, whose pages decide how well a cache can hold it.
  size_t packed_columns = 0;
  const auto timed = [&](size_t size) {
    const size_t rows = m == 0 ? size : m, columns = n == 0 ? size : n;
    const auto prepare = [&, columns] {
      if (std::exchange(packed_columns, columns) == columns) return;
      Require(kiln_linear_pack(storage.type, columns, kK, weights.bytes.data(), 0, weights.Scales(),
                               packed, bytes, nullptr));
    };
    return Timed{
        size, [&, prepare, rows, columns](size_t count) {
          prepare();
          for (size_t i = 0; i < count; i++) {
            Require(kiln_f32_linear_packed(rows, columns, kK, x, kK, packed, y, columns, &options));
          }
        }};
  };
  std::vector<Pair> pairs;
  Timed fastest = timed(m == 0 ? kMostRows : kMostColumns);
  for (int turn = 0; turn < 3; turn++) fastest.Time();
  for (size_t size = fastest.size - 1; size >= (m == 0 ? 1 : 48); size--) {
    if (size > 144 && (size + 1) % 16 > 2) continue;
    Timed each = timed(size);
    for (int turn = 0; turn < 3; turn++) each.Time();
    pairs.insert(pairs.begin(), {each, fastest});
    if (each.ns < fastest.ns) fastest = each;
  }
  Sweep("weights", name, kWeightsLimit, pairs);
}

// ---- Recurrent layers

// 64 steps, from a state of zeros.
Timed TimedLayer(bool is_lstm, size_t inputs, size_t batch, size_t hidden) {
  constexpr size_t kSteps = 64;
  Random random(1);
  RecurrentLayer layer;
  layer.is_lstm = is_lstm;
  layer.inputs = inputs;
  layer.hidden = hidden;
  layer.Randomize(random);
  size_t size = 0;
  Require(layer.Pack(nullptr, &size));
  const auto packed = std::make_shared<Buffer<char>>(size, 0);
  Require(layer.Pack(*packed, &size));
  kiln_rnn_run_options options = {};
  Require(kiln_f32_rnn_workspace_size(*packed, batch, &options, &options.workspace_size));
  const auto workspace = std::make_shared<Buffer<char>>(options.workspace_size, 1);
  options.workspace = *workspace;
  const size_t state = batch * hidden;
  const auto x = std::make_shared<Buffer<float>>(kSteps * batch * inputs, 2, -1, 1);
  const auto written = std::make_shared<Buffer<float>>((2 + kSteps) * state, 3);
  return {hidden, [=, kept = workspace](size_t count) {
            float* h = *written;
            float* y = h + 2 * state;
            for (size_t i = 0; i < count; i++) {
              std::fill(h, y, 0.0f);
              Require(is_lstm ? kiln_f32_lstm_layer_run(*packed, kSteps, batch, *x, h, h + state, y,
                                                        &options)
                              : kiln_f32_gru_layer_run(*packed, kSteps, batch, *x, h, y, &options));
            }
          }};
}

// H against the next multiple of `step` above it.
void SweepLayers(bool is_lstm, size_t inputs, size_t batch, size_t largest, size_t step) {
  const std::string name = (is_lstm ? "LSTM over H, I=" : "GRU over H, I=") +
                           std::to_string(inputs) + ", batch " + std::to_string(batch);
  if (!IsWanted(name + " layers")) return;
  std::vector<Pair> pairs;
  for (size_t hidden = 1; hidden <= largest; hidden++) {
    const size_t more = RoundUp(hidden + 1, step);
    const bool is_known = !pairs.empty() && pairs.back().more.size == more;
    pairs.push_back({TimedLayer(is_lstm, inputs, batch, hidden),
                     is_known ? pairs.back().more : TimedLayer(is_lstm, inputs, batch, more)});
  }
  Sweep("layers", name, kShapeLimit, pairs);
}

}  // namespace
}  // namespace kiln::bench

int main(int argc, char** argv) {
  using namespace kiln::bench;
  ReadArguments(argc, argv);
  for (const kiln_spec* const* spec = kiln_specs; *spec != nullptr; spec++) SweepVectors(**spec);
  SweepProducts<kiln::F32Products>("f32");
  SweepProducts<kiln::S8Products>("int8");
  for (const kiln_storage type :
       {KILN_STORAGE_F16, KILN_STORAGE_Q4_0, KILN_STORAGE_Q6_K, KILN_STORAGE_Q8_0}) {
    SweepLinear(kiln::StorageOf(type), 0, 768);
    for (const size_t m : {1, 4, 16}) SweepLinear(kiln::StorageOf(type), m, 0);
  }
  for (const bool is_lstm : {true, false}) {
    SweepLayers(is_lstm, 1, 1, 64, 1);
    for (const size_t batch : {1, 4}) SweepLayers(is_lstm, 16, batch, 128, 16);
  }
  if (settings.json) return 0;
  Require(!tallies.empty(), "no sweep matches the filters");
  for (const auto& [section, tally] : tallies) {
    std::printf("%s: %zu cliffs in %zu pairs\n", section.c_str(), tally.cliffs, tally.pairs);
  }
  return 0;
}
