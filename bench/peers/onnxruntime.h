// onnxruntime on one thread. It is its makers' own build, from their Python package, which has no
// headers: --onnxruntime names the library.
#ifndef KILN_BENCH_PEERS_ONNXRUNTIME_H_
#define KILN_BENCH_PEERS_ONNXRUNTIME_H_

#define ORT_API_MANUAL_INIT
#include <dlfcn.h>
#include <onnxruntime_cxx_api.h>

#include <memory>

#include "bench/peers/score.h"

namespace kiln::bench {

// It cannot be capped.
inline bool OnnxruntimeRaces() { return !settings.onnxruntime.empty() && !IsCapped(); }

// A session whose inputs and outputs are bound once, which is onnxruntime's fastest way to run.
class OnnxModel {
 public:
  explicit OnnxModel(const std::string& bytes) : session_(Open(bytes)), binding_(session_) {}

  template <typename T>
  void Bind(const char* name, bool is_input, T* data, const std::vector<int64_t>& shape) {
    size_t count = 1;
    for (const int64_t size : shape) count *= size;
    const auto memory = Ort::MemoryInfo::CreateCpu(OrtArenaAllocator, OrtMemTypeDefault);
    const Ort::Value value =
        Ort::Value::CreateTensor(memory, data, count, shape.data(), shape.size());
    is_input ? binding_.BindInput(name, value) : binding_.BindOutput(name, value);
  }

  void Run() { session_.Run(options_, binding_); }

 private:
  static Ort::Env* Load() {
    void* library = dlopen(settings.onnxruntime.c_str(), RTLD_NOW);
    Require(library != nullptr, "loading the library of --onnxruntime");
    const auto base = reinterpret_cast<decltype(&OrtGetApiBase)>(dlsym(library, "OrtGetApiBase"));
    Require(base != nullptr, "finding onnxruntime's API");
    Ort::InitApi(base()->GetApi(ORT_API_VERSION));
    return new Ort::Env(ORT_LOGGING_LEVEL_ERROR);
  }

  static Ort::Session Open(const std::string& bytes) {
    static const Ort::Env* environment = Load();
    Ort::SessionOptions options;
    options.SetIntraOpNumThreads(1).SetInterOpNumThreads(1);
    return {*environment, bytes.data(), bytes.size(), options};
  }

  Ort::Session session_;
  Ort::IoBinding binding_;
  Ort::RunOptions options_;
};

// Enough of protobuf's encoding for a graph. The field numbers are onnx.proto's.
namespace proto {

inline std::string Varint(uint64_t value) {
  std::string bytes;
  for (; value >= 128; value >>= 7) bytes += static_cast<char>(value | 128);
  return bytes + static_cast<char>(value);
}

inline std::string Number(uint64_t field, uint64_t value) {
  return Varint(field << 3) + Varint(value);
}

inline std::string Bytes(uint64_t field, const std::string& bytes) {
  return Varint(field << 3 | 2) + Varint(bytes.size()) + bytes;
}

// Without sizes, it may have any shape.
template <typename T>
std::string ValueInfo(const char* name, const std::vector<size_t>& sizes = {}) {
  std::string shape;
  for (const size_t size : sizes) shape += Bytes(1, Number(1, size));
  return Bytes(1, name) + Bytes(2, Bytes(1, Number(1, Ort::TypeToTensorType<T>::type) +
                                                (sizes.empty() ? "" : Bytes(2, shape))));
}

template <typename T>
std::string Tensor(const std::string& name, const T* values, const std::vector<size_t>& sizes) {
  std::string fields;
  size_t bytes = sizeof(T);
  for (const size_t size : sizes) {
    fields += Number(1, size);
    bytes *= size;
  }
  return fields + Number(2, Ort::TypeToTensorType<T>::type) + Bytes(8, name) +
         Bytes(9, {reinterpret_cast<const char*>(values), bytes});
}

// These two are whole fields of a node.
inline std::string Attribute(const char* name, size_t value) {
  return Bytes(5, Bytes(1, name) + Number(3, value) + Number(20, 2));
}

inline std::string Attribute(const char* name, const std::vector<size_t>& values) {
  std::string fields = Bytes(1, name);
  for (const size_t value : values) fields += Number(8, value);
  return Bytes(5, fields + Number(20, 7));
}

inline std::string Model(const std::string& graph) {
  constexpr int kIrVersion = 9, kOpset = 20;
  return Number(1, kIrVersion) + Bytes(7, graph) + Bytes(8, Number(2, kOpset));
}

}  // namespace proto

// y[m, n] = op(x[m, k]), or op(x, weights[k, n]). Weights are constants, which it packs once.
template <typename X, typename Y, typename W = X>
std::function<void()> OnnxNode(const char* op, int64_t m, int64_t n, int64_t k, X* x, Y* y,
                               const W* weights = nullptr) {
  using namespace proto;
  const std::string inputs = Bytes(1, "x") + (weights != nullptr ? Bytes(1, "w") : "");
  std::string graph = Bytes(1, inputs + Bytes(2, "y") + Bytes(4, op)) + Bytes(2, op) +
                      Bytes(11, ValueInfo<X>("x")) + Bytes(12, ValueInfo<Y>("y"));
  if (weights != nullptr) {
    graph += Bytes(5, Tensor("w", weights, {static_cast<size_t>(k), static_cast<size_t>(n)}));
  }
  const auto model = std::make_shared<OnnxModel>(Model(graph));
  model->Bind("x", true, x, {m, k});
  model->Bind("y", false, y, {m, n});
  return [model] { model->Run(); };
}

}  // namespace kiln::bench

#endif  // KILN_BENCH_PEERS_ONNXRUNTIME_H_
