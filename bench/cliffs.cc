// Reports wherever less work takes longer. Each sweep prints a line, with its worst pair.
//
//   cliffs [--isa=avx2|avxvnni|widest] [--json] [FILTER]...
//
// Filters are those of bench/peers/score.h, and may name a section: vectors, rows, columns, depth,
// weights, channels or layers. The exit status is 0 even if there are cliffs.
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <memory>
#include <utility>

#include "bench/image_layer.h"
#include "bench/sweep.h"
#include "test/harness/products.h"
#include "test/harness/recurrent.h"
#include "test/harness/samples.h"
#include "test/harness/stored_weights.h"

namespace kiln::bench {
namespace {

constexpr Limit kVectorLimit = {15, 0};
constexpr Limit kRowLimit = {0, 0.1};
constexpr Limit kShapeLimit = {15, 0.1};
constexpr Limit kWeightsLimit = {0, 0.05};
constexpr Limit kChannelLimit = {0, 0.2};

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

// ---- Convolution and pooling

constexpr size_t kSide = 28, kMostChannels = 104;

// Each number of channels against the fastest of the next eight.
void SweepChannels(
    const std::string& name,
    const std::function<std::function<void()>(size_t, const float*, float*)>& call_for) {
  if (!IsWanted(name + " channels")) return;
  const Buffer<float> x(kSide * kSide * kMostChannels, 1), y(kSide * kSide * kMostChannels, 2);
  std::vector<Timed> all;
  for (size_t channels = 1; channels <= kMostChannels; channels++) {
    all.push_back({channels, [call = call_for(channels, x, y)](size_t count) {
                     Repeated(count, std::cref(call))();
                   }});
    for (int turn = 0; turn < 5; turn++) all.back().Time();
  }
  std::vector<Pair> pairs;
  for (auto less = all.begin(); all.end() - less > 8; ++less) {
    pairs.push_back(
        {*less, *std::min_element(less + 1, less + 9,
                                  [](const Timed& a, const Timed& b) { return a.ns < b.ns; })});
  }
  Sweep("channels", name, kChannelLimit, pairs);
}

void SweepImages() {
  for (const size_t kernel : {1, 3}) {
    const std::string window = std::to_string(kernel) + "x" + std::to_string(kernel);
    SweepChannels(window + " 72 to N", [=](size_t n, const float* x, float* y) {
      return ImageLayer{kSide, 72, n, 1, kernel}.Call(x, y);
    });
    SweepChannels(window + " N to 24", [=](size_t n, const float* x, float* y) {
      return ImageLayer{kSide, n, 24, 1, kernel}.Call(x, y);
    });
  }
  for (const auto& [kernel, stride] : {std::pair<size_t, size_t>{3, 1}, {3, 2}, {5, 1}}) {
    SweepChannels("depthwise " + std::to_string(kernel) + "/" + std::to_string(stride),
                  [kernel = kernel, stride = stride](size_t n, const float* x, float* y) {
                    return ImageLayer{kSide, n, n, n, kernel, stride}.Call(x, y);
                  });
  }
  for (const auto pool : {kiln_f32_max_pool2d, kiln_f32_average_pool2d}) {
    SweepChannels(pool == kiln_f32_max_pool2d ? "max pooling 3/2" : "average pooling 3/2",
                  [=](size_t n, const float* x, float* y) {
                    const kiln_pool2d_shape shape = {n, {3, 3}, {2, 2}, {}, {1, 1, 1, 1}, {}};
                    return [=] { Require(pool(&shape, 1, kSide, kSide, x, y, nullptr)); };
                  });
  }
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
  SweepImages();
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
