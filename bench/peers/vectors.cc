// Races the float ops on vectors. score.h describes the arguments.
#include "bench/composed_cell.h"
#include "bench/peers/buffers.h"
#include "bench/peers/native.h"
#include "bench/peers/onednn.h"
#include "bench/peers/onnxruntime.h"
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
double Gelu(double x) { return x * std::erfc(-x / std::sqrt(2.0)) / 2; }
double Silu(double x) { return x * Sigmoid(x); }

using Algorithm = dnnl::algorithm;
using Run = std::function<void()>;

constexpr auto kInference = dnnl::prop_kind::forward_inference;
constexpr size_t kShort = 100;

const native_peers& Native() { return IsCapped() ? native_avx2 : native_widest; }

std::string Sized(const std::string& name, size_t n) { return name + ", n=" + std::to_string(n); }

// The entrants of one job from x to y. Short calls are repeated, to hide the cost of the harness.
template <typename T>
class Field {
 public:
  using Function = void (*)(size_t, const T*, T*);

  explicit Field(size_t count, double low = -8, double high = 8)
      : n(count), y(n, 0), x(n, 1, low, high), repeats_(1 + 2047 / n) {}

  void Expect(double (*truth)(double), double tolerance) {
    is_right = Near<T>(n, y, tolerance, [this, truth](size_t i) { return truth(x[i]); });
  }

  void Enter(const char* name, const Run& run) {
    entrants_.push_back({{name, Repeated(repeats_, run)}, is_right});
  }

  // A library that lacks the op has a null function.
  void EnterFunction(const char* name, Function function) {
    if (function == nullptr) return;
    const auto call = [function, count = n, from = &x[0], to = &y[0]] {
      function(count, from, to);
    };
    entrants_.push_back({{name, Repeated(repeats_, call)}, is_right});
  }

  void EnterOnnx(const char* op) {
    const auto size = static_cast<int64_t>(n);
    if (op == nullptr || !OnnxruntimeRaces()) return;
    Enter("onnxruntime", OnnxNode<T, T>(op, 1, size, size, x, y));
  }

  void EnterDnnl(const dnnl::primitive_desc_base& job) {
    Enter("oneDNN",
          DnnlRun(job, {{DNNL_ARG_SRC, DnnlRow<T>(x, n)}, {DNNL_ARG_DST, DnnlRow<T>(y, n)}}));
  }

  void EnterEltwise(Algorithm algorithm, float alpha = 1, float beta = 0) {
    EnterDnnl(dnnl::eltwise_forward::primitive_desc(DnnlEngine(), kInference, algorithm, Layout(),
                                                    Layout(), alpha, beta));
  }

  dnnl::memory::desc Layout() const { return DnnlRow<T>(x, n).get_desc(); }

  void Race(const char* section, const std::string& name, double target) const {
    Score({section, Sized(name, n), target, repeats_}, entrants_);
  }

  const size_t n;
  const Buffer<T> y, x;
  std::function<bool()> is_right;

 private:
  size_t repeats_;
  std::vector<Entrant> entrants_;
};

double ActivationTarget(size_t n) { return n == kUsual ? 1.1 : n == kShort ? 0.95 : 1; }

void RaceActivations(size_t n) {
  const native_peers& native = Native();
  const maths_library &libmvec = native.libmvec, &sleef = native.sleef;
  const struct {
    const char* name;
    double (*truth)(double);
    f32_map kiln, libmvec, sleef;
    xnn_unary_operator xnnpack;
    Algorithm onednn;
    const char* onnx;
  } ops[] = {
      {"sigmoid", Sigmoid, kiln_f32_vsigmoid, libmvec.sigmoid, sleef.sigmoid, xnn_unary_sigmoid,
       Algorithm::eltwise_logistic, "Sigmoid"},
      {"tanh", Tanh, kiln_f32_vtanh, libmvec.tanh, sleef.tanh, xnn_unary_tanh,
       Algorithm::eltwise_tanh, "Tanh"},
      {"exp", Exp, kiln_f32_vexp, libmvec.exp, sleef.exp, xnn_unary_exp, Algorithm::eltwise_exp,
       "Exp"},
      {"gelu", Gelu, kiln_f32_vgelu, native.gelu, nullptr, xnn_unary_gelu,
       Algorithm::eltwise_gelu_erf, "Gelu"},
      {"silu", Silu, kiln_f32_vsilu, native.silu, nullptr, xnn_unary_invalid,
       Algorithm::eltwise_swish, nullptr},
  };
  for (const auto& op : ops) {
    Field<float> field(n);
    field.Expect(op.truth, 2e-6);
    field.EnterFunction("Kiln", op.kiln);
    field.EnterFunction("libmvec", op.libmvec);
    field.EnterFunction("SLEEF", op.sleef);
    field.EnterEltwise(op.onednn);
    field.EnterOnnx(op.onnx);
    if (!IsCapped() && op.xnnpack != xnn_unary_invalid) {
      field.Enter("XNNPACK", XnnUnary(op.xnnpack, n, field.x, field.y));
    }
    field.Race("Activations", op.name, ActivationTarget(n));
  }
}

void RaceSoftmax(size_t n) {
  Field<float> field(n);
  float* x = field.x;
  float* y = field.y;
  double sum = 0;
  for (size_t i = 0; i < n; i++) sum += Exp(x[i]);
  field.is_right = [&] {
    for (size_t i = 0; i < n; i++) y[i] = static_cast<float>(y[i] * sum / Exp(x[i]));
    return Near<float>(n, y, 1e-5, [](size_t) { return 1; })();
  };
  field.EnterFunction("Kiln", kiln_f32_softmax);
  field.EnterDnnl(dnnl::softmax_forward::primitive_desc(
      DnnlEngine(), kInference, Algorithm::softmax_accurate, field.Layout(), field.Layout(), 1));
  field.EnterOnnx("Softmax");
  if (!IsCapped()) field.Enter("XNNPACK", XnnSoftmax(n, x, y));
  field.Race("Activations", "softmax", ActivationTarget(n));
}

void RaceClamp() {
  Field<float> field(kUsual);
  field.Expect([](double x) { return std::clamp(x, -1.0, 6.0); }, 0);
  field.Enter("Kiln", [&] { kiln_f32_vclamp(kUsual, field.x, -1, 6, field.y); });
  field.EnterEltwise(Algorithm::eltwise_clip, -1, 6);
  if (!IsCapped()) field.Enter("XNNPACK", XnnClamp(kUsual, field.x, -1, 6, field.y));
  field.Race("Arithmetic", "clamp", 1);
}

template <typename T>
void RaceMaths(const char* name, double (*truth)(double), double lowest,
               typename Field<T>::Function kiln, typename Field<T>::Function libmvec,
               typename Field<T>::Function sleef) {
  Field<T> field(kUsual, lowest);
  field.Expect(truth, sizeof(T) == 4 ? 1e-6 : 1e-14);
  field.EnterFunction("Kiln", kiln);
  field.EnterFunction("libmvec", libmvec);
  field.EnterFunction("SLEEF", sleef);
  field.Race("Maths", name, 1);
}

void RaceMaths() {
  const native_peers& native = Native();
  const maths_library &libmvec = native.libmvec, &sleef = native.sleef;
  RaceMaths<float>("log", Log, 0.001, kiln_f32_vlog, native.log, native.sleef_log);
  RaceMaths<float>("sin", Sin, -8, kiln_f32_vsin, native.sin, native.sleef_sin);
  RaceMaths<float>("cos", Cos, -8, kiln_f32_vcos, native.cos, native.sleef_cos);
  RaceMaths<double>("f64 sigmoid", Sigmoid, -8, kiln_f64_vsigmoid, libmvec.sigmoid_f64,
                    sleef.sigmoid_f64);
  RaceMaths<double>("f64 tanh", Tanh, -8, kiln_f64_vtanh, libmvec.tanh_f64, sleef.tanh_f64);
  RaceMaths<double>("f64 exp", Exp, -8, kiln_f64_vexp, libmvec.exp_f64, sleef.exp_f64);
}

// Huge inputs should cost no more than usual ones.
void RaceWideInputs(const std::string& name, double (*truth)(double), f32_map kiln) {
  const Buffer<float> y(kUsual, 0), usual(kUsual, 1), wide(kUsual, 1, -100, 100);
  const auto enter = [&](const char* who, const float* x) {
    return Entrant{{who, [&, x] { kiln(kUsual, x, y); }},
                   Near<float>(kUsual, y, 1e-6, [=](size_t i) { return truth(x[i]); })};
  };
  Score({kAgainstItself, name + " on [-100, 100]", 1 / 1.1},
        {enter("Kiln", wide), enter("Kiln, on [-8, 8]", usual)});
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
    Score({kAgainstItself, "Fused LSTM cell, d=" + std::to_string(d), d == 8 ? 1.5 : 1, repeats},
          {{{"Kiln", Repeated(repeats, fused)}, is_right},
           {{"Kiln, separate passes", Repeated(repeats, composed)}, is_right}});
  }
}

void RaceArithmeticAt(size_t n) {
  const Buffer<float> y_buffer(n, 0), a_buffer(n, 1), b_buffer(n, 2);
  float* y = y_buffer;
  const float* a = a_buffer;
  const float* b = b_buffer;
  const float s = b[0];
  const size_t repeats = 1 + 8192 / n;
  const auto race = [&](const std::string& name, auto expected, auto kiln, auto plain,
                        const std::function<void()>& xnnpack, auto... operands) {
    const auto is_right = Near(n, y, 0, expected);
    const auto calls = [&](auto function) {
      return Repeated(repeats, [=] { function(n, operands..., y); });
    };
    std::vector<Entrant> entrants = {{{"Kiln", calls(kiln)}, is_right},
                                     {{"plain C", calls(plain)}, is_right}};
    if (!IsCapped() && xnnpack != nullptr) {
      entrants.push_back({{"XNNPACK", Repeated(repeats, xnnpack)}, is_right});
    }
    Score({"Arithmetic", Sized(name, n), 1 / 1.05, repeats, 1}, entrants, 0.25);
  };
  const auto multiply = [&](size_t b_size) {
    return XnnBinary(xnn_binary_multiply, n, a, b_size, b, y);
  };
  const auto add = [&](size_t b_size) { return XnnBinary(xnn_binary_add, n, a, b_size, b, y); };

  race(
      "vmul", [=](size_t i) { return a[i] * b[i]; }, kiln_f32_vmul, Native().vmul, multiply(n), a,
      b);
  race("vadd", [=](size_t i) { return a[i] + b[i]; }, kiln_f32_vadd, Native().vadd, add(n), a, b);
  // XNNPACK's add takes no bounds, so it has no such op.
  race(
      "vaddrelu", [=](size_t i) { return std::max(a[i] + b[i], 0.0f); }, kiln_f32_vaddrelu,
      Native().vaddrelu, nullptr, a, b);
  race(
      "vscal", [=](size_t i) { return a[i] * s; }, kiln_f32_vscal, Native().vscal, multiply(1), a,
      s);
  race(
      "vaddbias", [=](size_t i) { return a[i] + s; }, kiln_f32_vaddbias, Native().vaddbias, add(1),
      a, s);
  race(
      "vrelu", [=](size_t i) { return std::max(a[i], 0.0f); }, kiln_f32_vrelu, Native().vrelu,
      XnnClamp(n, a, 0, INFINITY, y), a);
}

}  // namespace
}  // namespace kiln::bench

// NOLINTNEXTLINE(bugprone-exception-escape): a peer that cannot be set up should end the race.
int main(int argc, char** argv) {
  using namespace kiln::bench;
  ReadArguments(argc, argv);
  StartDnnl();
  for (const size_t n : {kUsual, kShort}) {
    RaceActivations(n);
    RaceSoftmax(n);
  }
  for (const size_t n : {10, 100000}) RaceSoftmax(n);
  RaceMaths();
  for (const size_t n : {7, 8, 16, 30, 100, 256, 2048, 1 << 20}) RaceArithmeticAt(n);
  RaceClamp();
  if (IsCapped()) return Finish();
  RaceWideInputs("sigmoid", Sigmoid, kiln_f32_vsigmoid);
  RaceWideInputs("tanh", Tanh, kiln_f32_vtanh);
  RaceWideInputs("exp", Exp, kiln_f32_vexp);
  RaceCell();
  return Finish();
}
