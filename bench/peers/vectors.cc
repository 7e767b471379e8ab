// Races the elementwise ops and the LSTM cell, and measures the machine's limits.
//
//   vectors [limits] [activations] [f64] [maths] [cell] [quantized] [arithmetic]
#include <cstring>
#include <map>

#include "bench/composed_cell.h"
#include "bench/peers/buffers.h"
#include "bench/peers/native.h"
#include "bench/peers/score.h"
#include "bench/peers/xnn.h"

namespace kiln::bench {
namespace {

double Exp(double x) { return std::exp(x); }
double Sigmoid(double x) { return 1 / (1 + std::exp(-x)); }
double Tanh(double x) { return std::tanh(x); }
double Log(double x) { return std::log(x); }
double Sin(double x) { return std::sin(x); }
double Cos(double x) { return std::cos(x); }

template <typename T>
struct Activation {
  using Function = void (*)(size_t, const T*, T*);
  std::string name;
  double (*truth)(double);
  double target, tolerance;
  Function kiln, libmvec, sleef;

  std::function<bool()> IsRight(const T* x, T* y) const {
    return Near(kUsual, y, tolerance, [x, truth = truth](size_t i) { return truth(x[i]); });
  }

  Entrant Enter(const char* who, Function function, const T* x, T* y) const {
    return {{who, [=] { function(kUsual, x, y); }}, IsRight(x, y)};
  }

  void RaceLibraries(const char* section, double ratio, const T* x, T* y) const {
    Score({section, name, ratio}, {Enter("Kiln", kiln, x, y), Enter("libmvec", libmvec, x, y),
                                   Enter("SLEEF", sleef, x, y)});
  }
};

constexpr char kAgainstXnnpack[] = "Activations against XNNPACK";

void RaceActivations() {
  const Buffer<float> y(kUsual, 0), x(kUsual, 1), wide(kUsual, 1, -100, 100);
  const std::pair<Activation<float>, xnn_unary_operator> activations[] = {
      {{"sigmoid", Sigmoid, 1.15, 1e-6, kiln_f32_vsigmoid, libmvec_sigmoid_f32, sleef_sigmoid_f32},
       xnn_unary_sigmoid},
      {{"tanh", Tanh, 1.25, 1e-6, kiln_f32_vtanh, libmvec_tanh_f32, sleef_tanh_f32},
       xnn_unary_tanh},
      {{"exp", Exp, 1.3, 1e-6, kiln_f32_vexp, libmvec_exp_f32, sleef_exp_f32}, xnn_unary_exp},
      {{"fast sigmoid", Sigmoid, 1.6, 2.5e-4, kiln_f32_vsigmoid_fast, nullptr, nullptr},
       xnn_unary_sigmoid},
      {{"fast tanh", Tanh, 0, 2.5e-4, kiln_f32_vtanh_fast, nullptr, nullptr}, xnn_unary_tanh}};
  for (const auto& [op, kind] : activations) {
    std::vector<Entrant> entrants = {op.Enter("Kiln", op.kiln, x, y),
                                     {{"XNNPACK", XnnUnary(kind, kUsual, x, y)}, op.IsRight(x, y)}};
    // XNNPACK's exp is a scalar loop, which would make the target too easy.
    if (kind == xnn_unary_exp) {
      entrants.push_back(op.Enter("libmvec", op.libmvec, x, y));
      entrants.push_back(op.Enter("SLEEF", op.sleef, x, y));
    }
    Score({kAgainstXnnpack, op.name, op.target}, entrants);
    if (op.libmvec == nullptr) continue;
    op.RaceLibraries("Activations against vector maths libraries", 1, x, y);
    Score({"Inputs in [-100, 100] against Kiln's usual speed", op.name, 1 / 1.1},
          {op.Enter("Kiln", op.kiln, wide, y), op.Enter("Kiln on [-8, 8]", op.kiln, x, y)});
  }
}

void RaceF64() {
  const Buffer<double> y(kUsual, 0), x(kUsual, 1);
  const Activation<double> activations[] = {
      {"f64 sigmoid", Sigmoid, 0, 1e-14, kiln_f64_vsigmoid, libmvec_sigmoid_f64, sleef_sigmoid_f64},
      {"f64 tanh", Tanh, 1, 1e-14, kiln_f64_vtanh, libmvec_tanh_f64, sleef_tanh_f64},
      {"f64 exp", Exp, 1, 1e-14, kiln_f64_vexp, libmvec_exp_f64, sleef_exp_f64}};
  for (const Activation<double>& op : activations) {
    op.RaceLibraries("Activations against vector maths libraries", op.target, x, y);
  }
}

void RaceMaths() {
  const Buffer<float> y(kUsual, 0), x(kUsual, 1), positive(kUsual, 1, 0.001, 8);
  const auto race = [&](const Activation<float>& op, const float* from) {
    Score({"Maths against libmvec", op.name, op.target},
          {op.Enter("Kiln", op.kiln, from, y), op.Enter("libmvec", op.libmvec, from, y)});
  };
  race({"log", Log, 1, 1e-6, kiln_f32_vlog, libmvec_log_f32, nullptr}, positive);
  race({"sin", Sin, 1, 1e-6, kiln_f32_vsin, libmvec_sin_f32, nullptr}, x);
  race({"cos", Cos, 1, 1e-6, kiln_f32_vcos, libmvec_cos_f32, nullptr}, x);
}

void RaceCell() {
  for (const size_t d : {8, 128, 512}) {
    const Buffer<float> c(d, 0), h(d, 1), scratch(5 * d, 2), z(5 * d, 3), c_prev(d, 4, -1, 1);
    const auto is_right = Near<float>(d, h, 1e-6, [&](size_t j) {
      const double state = Sigmoid(z[2 * d + j]) * c_prev[j] + Sigmoid(z[d + j]) * Tanh(z[j]);
      return Sigmoid(z[3 * d + j]) * Tanh(state);
    });
    const size_t repeats = 1024 / d;
    const auto fused = [&] { kiln_f32_lstm_cell(d, z, c_prev, nullptr, c, h, nullptr); };
    const auto composed = [&] { ComposedCell(d, z, c_prev, c, h, scratch); };
    const Entrant kiln = {{"Kiln", Repeated(repeats, fused)}, is_right};
    const std::string name = "LSTM cell, d=" + std::to_string(d);
    Score({"The fused cell against separate passes", name, d == 8 ? 1.5 : 1, repeats},
          {kiln, {{"Kiln, composed", Repeated(repeats, composed)}, is_right}});
    if (d == 8) continue;
    // XNNPACK has no cell, so it does only the cell's activations.
    const auto activations = InTurn(XnnUnary(xnn_unary_sigmoid, 3 * d, z, scratch),
                                    XnnUnary(xnn_unary_tanh, 2 * d, z + 3 * d, scratch + 3 * d));
    Score({kAgainstXnnpack, name, 1.35, repeats},
          {kiln,
           {{"XNNPACK, sigmoid of 3d and tanh of 2d", Repeated(repeats, activations)},
            Near<float>(5 * d, scratch, 1e-6,
                        [&](size_t i) { return i < 3 * d ? Sigmoid(z[i]) : Tanh(z[i]); })}});
  }
}

void RaceQuantized() {
  const Buffer<uint8_t> y(kUsual, 0, 0, 256), a(kUsual, 1, 0, 256), b(kUsual, 2, 0, 256);
  constexpr float kScale = 0.0071f;
  kiln_qu8_vmul_params params;
  Require(kiln_qu8_vmul_params_init(&params, 120, 130, 125, kScale, 0, 255, KILN_ROUND_FP32));
  const auto is_right = Near<uint8_t>(kUsual, y, 0, [&](size_t i) {
    const auto product = static_cast<float>((a[i] - 120) * (b[i] - 130));
    return std::clamp(std::nearbyint(product * kScale) + 125, 0.0f, 255.0f);
  });
  const auto xnnpack = XnnBinary<uint8_t>(xnn_binary_multiply, kUsual, a, kUsual, b, y,
                                          {120, kScale}, {130, 1}, {125, 1});
  Score({"Quantized", "qu8 vmul", 1.2, 1, 0, 3 * kUsual},
        {{{"Kiln", [&] { kiln_qu8_vmul(kUsual, a, b, y, &params); }}, is_right},
         {{"XNNPACK", xnnpack}, is_right}});
}

void RaceArithmeticAt(size_t n) {
  const Buffer<float> y_buffer(n, 0), a_buffer(n, 1), b_buffer(n, 2);
  float* y = y_buffer;
  const float* a = a_buffer;
  const float* b = b_buffer;
  const float s = b[0];
  const size_t repeats = 1 + 8192 / n;
  const auto race = [&](const std::string& name, size_t streams, auto expected, auto kiln,
                        auto plain, const std::function<void()>& xnnpack, auto... operands) {
    const auto is_right = Near(n, y, 0, expected);
    const auto calls = [&](auto function) {
      return Repeated(repeats, [=] { function(n, operands..., y); });
    };
    Score({"Arithmetic", name + ", n=" + std::to_string(n), 1 / 1.05, repeats, 0,
           static_cast<double>(streams * n * sizeof(float)), 1},
          {{{"Kiln", calls(kiln)}, is_right},
           {{"plain C", calls(plain)}, is_right},
           {{"XNNPACK", Repeated(repeats, xnnpack)}, is_right}},
          {DefaultLength().seconds / 5});
  };
  const auto multiply = [&](size_t b_size) {
    return XnnBinary(xnn_binary_multiply, n, a, b_size, b, y);
  };
  const auto add = [&](size_t b_size) { return XnnBinary(xnn_binary_add, n, a, b_size, b, y); };
  const auto relu = [&](const float* x) { return XnnClamp(n, x, 0, INFINITY, y); };

  race(
      "vmul", 3, [=](size_t i) { return a[i] * b[i]; }, kiln_f32_vmul, plain_vmul, multiply(n), a,
      b);
  race("vadd", 3, [=](size_t i) { return a[i] + b[i]; }, kiln_f32_vadd, plain_vadd, add(n), a, b);
  // XNNPACK's add takes no bounds, so it needs a second pass.
  race(
      "vaddrelu", 3, [=](size_t i) { return std::max(a[i] + b[i], 0.0f); }, kiln_f32_vaddrelu,
      plain_vaddrelu, InTurn(add(n), relu(y)), a, b);
  race(
      "vscal", 2, [=](size_t i) { return a[i] * s; }, kiln_f32_vscal, plain_vscal, multiply(1), a,
      s);
  race(
      "vaddbias", 2, [=](size_t i) { return a[i] + s; }, kiln_f32_vaddbias, plain_vaddbias, add(1),
      a, s);
  race(
      "vrelu", 2, [=](size_t i) { return std::max(a[i], 0.0f); }, kiln_f32_vrelu, plain_vrelu,
      relu(a), a);
}

void RaceArithmetic() {
  for (const size_t n : {7, 8, 15, 16, 30, 100, 256, 512, 2048, 1 << 20}) RaceArithmeticAt(n);
}

void MeasureLimits() {
  Score({"Limits", "multiply-adds", 0, 1, peak_multiply_adds()}, {{{"peak", peak_multiply_adds}}});
  for (const size_t kib : {16, 256, 8192, 262144}) {
    const size_t n = kib * 1024 / 2 / sizeof(float);
    const Buffer<float> y(n, 0), x(n, 1);
    Score({"Limits", "copy within " + std::to_string(kib) + " KiB", 0, 8, 0,
           1024.0 * static_cast<double>(kib)},
          {{{"copy", Repeated(8, [&] { stream_copy(n, x, y); })}}});
  }
}

}  // namespace
}  // namespace kiln::bench

int main(int argc, char** argv) {
  using namespace kiln::bench;
  const std::map<std::string, void (*)()> sections = {
      {"limits", MeasureLimits}, {"activations", RaceActivations}, {"f64", RaceF64},
      {"cell", RaceCell},        {"quantized", RaceQuantized},     {"arithmetic", RaceArithmetic},
      {"maths", RaceMaths}};
  const std::vector<std::string> chosen(argv + 1, argv + argc);
  for (const std::string& name : chosen) Require(sections.count(name) != 0, "no such section");
  for (const auto& [name, run] : sections) {
    if (chosen.empty() || std::count(chosen.begin(), chosen.end(), name) != 0) run();
  }
  return 0;
}
