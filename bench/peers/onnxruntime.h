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

// Enough of protobuf's encoding for a graph of one node. The field numbers are onnx.proto's.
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

template <typename T>
std::string ValueInfo(const char* name) {
  return Bytes(1, name) + Bytes(2, Bytes(1, Number(1, Ort::TypeToTensorType<T>::type)));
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
    const std::string data(reinterpret_cast<const char*>(weights), k * n * sizeof(W));
    graph += Bytes(5, Number(1, k) + Number(1, n) + Number(2, Ort::TypeToTensorType<W>::type) +
                          Bytes(8, "w") + Bytes(9, data));
  }
  constexpr int kIrVersion = 9, kOpset = 20;
  const auto model = std::make_shared<OnnxModel>(Number(1, kIrVersion) + Bytes(7, graph) +
                                                 Bytes(8, Number(2, kOpset)));
  model->Bind("x", true, x, {m, k});
  model->Bind("y", false, y, {m, n});
  return [model] { model->Run(); };
}

}  // namespace kiln::bench

#endif  // KILN_BENCH_PEERS_ONNXRUNTIME_H_
