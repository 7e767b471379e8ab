// Races the 8-bit ops against XNNPACK's operators and oneDNN's primitives.

#include "bench/peers/buffers.h"
#include "bench/peers/onednn.h"
#include "bench/peers/score.h"
#include "bench/peers/xnn.h"

namespace kiln::bench {
namespace {

using Algorithm = dnnl::algorithm;
using Run = std::function<void()>;

template <typename T>
dnnl::memory Row(const Buffer<T>& buffer, size_t n = kUsual) {
  return DnnlRow<T>(buffer, n);
}

// oneDNN takes scales and zero points as operands.
template <typename T>
dnnl::memory Scalar(T value) {
  using Type = dnnl::memory::data_type;
  const Type type = std::is_integral_v<T> ? Type::s32 : Type::f32;
  dnnl::memory scalar({{1}, type, dnnl::memory::format_tag::a}, DnnlEngine());
  *static_cast<T*>(scalar.get_data_handle()) = value;
  return scalar;
}

void RaceRuns(const std::string& name, const std::function<bool()>& is_right, const Run& kiln,
              const Run& xnnpack, const Run& onednn) {
  std::vector<Entrant> entrants = {{{"Kiln", kiln}, is_right}, {{"oneDNN", onednn}, is_right}};
  if (!IsCapped()) entrants.push_back({{"XNNPACK", xnnpack}, is_right});
  Score({"8-bit ops", name, 1}, entrants);
}

// oneDNN's binary ops have no zero points, so these jobs have none. Peers may be off by one.
template <typename T>
struct Binary {
  static constexpr double kLowest = std::is_signed_v<T> ? -128 : 0;

  template <typename Real>
  std::function<bool()> IsRight(Real real) const {
    return [this, real] {
      bool right = true;
      for (size_t i = 0; i < kUsual; i++) {
        right &=
            std::abs(y[i] - std::clamp<double>(std::round(real(i)), kLowest, kLowest + 255)) <= 1;
        y[i] = 77;
      }
      return right;
    };
  }

  Run OneDnn(Algorithm algorithm, float a_scale, float b_scale, size_t b_size) const {
    DnnlOperands operands = {
        {DNNL_ARG_SRC_0, Row(a)}, {DNNL_ARG_SRC_1, Row(b, b_size)}, {DNNL_ARG_DST, Row(y)}};
    dnnl::primitive_attr scales;
    for (const auto& [role, scale] :
         {std::pair(DNNL_ARG_SRC_0, a_scale), {DNNL_ARG_SRC_1, b_scale}}) {
      // oneDNN would multiply by a scale of 1 too.
      if (scale == 1) continue;
      scales.set_scales_mask(role, 0);
      operands[DNNL_ARG_ATTR_SCALES | role] = Scalar(scale);
    }
    const dnnl::binary::primitive_desc job(DnnlEngine(), algorithm, Row(a).get_desc(),
                                           Row(b, b_size).get_desc(), Row(y).get_desc(), scales);
    return DnnlRun(job, operands);
  }

  Run Xnnpack(xnn_binary_operator kind, float a_scale, float b_scale, size_t b_size) const {
    return XnnBinary<T>(kind, kUsual, a, b_size, b, y, {0, a_scale}, {0, b_scale});
  }

  const Buffer<T> y{kUsual, 0, kLowest, kLowest + 256}, a{kUsual, 1, kLowest, kLowest + 256},
      b{kUsual, 2, kLowest, kLowest + 256};
};

void RaceBinary() {
  constexpr float kScale = 0.0071f;
  const Binary<int8_t> s;
  kiln_qs8_vmul_params signed_params;
  Require(kiln_qs8_vmul_params_init(&signed_params, 0, 0, 0, kScale, -128, 127, KILN_ROUND_FP32));
  RaceRuns(
      "qs8 vmul", s.IsRight([&](size_t i) { return s.a[i] * s.b[i] * double{kScale}; }),
      [&] { kiln_qs8_vmul(kUsual, s.a, s.b, s.y, &signed_params); },
      s.Xnnpack(xnn_binary_multiply, kScale, 1, kUsual),
      s.OneDnn(Algorithm::binary_mul, kScale, 1, kUsual));

  const Binary<uint8_t> u;
  kiln_qu8_vmul_params params;
  Require(kiln_qu8_vmul_params_init(&params, 0, 0, 0, kScale, 0, 255, KILN_ROUND_FP32));
  RaceRuns(
      "qu8 vmul", u.IsRight([&](size_t i) { return u.a[i] * u.b[i] * double{kScale}; }),
      [&] { kiln_qu8_vmul(kUsual, u.a, u.b, u.y, &params); },
      u.Xnnpack(xnn_binary_multiply, kScale, 1, kUsual),
      u.OneDnn(Algorithm::binary_mul, kScale, 1, kUsual));
  RaceRuns(
      "qu8 vmulc", u.IsRight([&](size_t i) { return u.a[i] * u.b[0] * double{kScale}; }),
      [&] { kiln_qu8_vmulc(kUsual, u.a, u.b[0], u.y, &params); },
      u.Xnnpack(xnn_binary_multiply, kScale, 1, 1), u.OneDnn(Algorithm::binary_mul, kScale, 1, 1));

  kiln_qu8_vadd_params add_params;
  Require(kiln_qu8_vadd_params_init(&add_params, 0, 0, 0, 0.6f, 0.45f, 1, 0, 255));
  RaceRuns(
      "qu8 vadd", u.IsRight([&](size_t i) { return u.a[i] * 0.6 + u.b[i] * 0.45; }),
      [&] { kiln_qu8_vadd(kUsual, u.a, u.b, u.y, &add_params); },
      u.Xnnpack(xnn_binary_add, 0.6f, 0.45f, kUsual),
      u.OneDnn(Algorithm::binary_add, 0.6f, 0.45f, kUsual));
}

constexpr float kStep = 0.071f;
constexpr int kZeroPoint = 100;

Run Reorder(const dnnl::memory& from, const dnnl::memory& to, int quantized_side) {
  dnnl::primitive_attr conversion;
  conversion.set_scales_mask(quantized_side, 0);
  conversion.set_zero_points_mask(quantized_side, 0);
  return DnnlRun(dnnl::reorder::primitive_desc(from, to, conversion),
                 {{DNNL_ARG_FROM, from},
                  {DNNL_ARG_TO, to},
                  {DNNL_ARG_ATTR_SCALES | quantized_side, Scalar(kStep)},
                  {DNNL_ARG_ATTR_ZERO_POINTS | quantized_side, Scalar(kZeroPoint)}});
}

template <typename T, typename Params, typename Init>
void RaceQuantize(const char* name, void (*kiln)(size_t, const float*, T*, const Params*),
                  Init init) {
  const Binary<T> bytes;
  const Buffer<float> x(kUsual, 1);
  Params params;
  Require(init(&params, kStep, kZeroPoint));
  const Run xnnpack = XnnConvert<float, T>(kUsual, x, bytes.y, {kZeroPoint, kStep});
  RaceRuns(
      name, bytes.IsRight([&](size_t i) { return x[i] / kStep + kZeroPoint; }),
      [&] { kiln(kUsual, x, bytes.y, &params); }, xnnpack,
      Reorder(Row(x), Row(bytes.y), DNNL_ARG_DST));
}

template <typename T, typename Params, typename Init>
void RaceDequantize(const char* name, void (*kiln)(size_t, const T*, float*, const Params*),
                    Init init) {
  const Binary<T> bytes;
  const Buffer<float> y(kUsual, 0);
  Params params;
  Require(init(&params, kStep, kZeroPoint));
  const Run xnnpack = XnnConvert<T, float>(kUsual, bytes.a, y, {kZeroPoint, kStep});
  RaceRuns(
      name,
      Near<float>(kUsual, y, 1e-6,
                  [&](size_t i) { return (bytes.a[i] - kZeroPoint) * double{kStep}; }),
      [&] { kiln(kUsual, bytes.a, y, &params); }, xnnpack,
      Reorder(Row(bytes.a), Row(y), DNNL_ARG_SRC));
}

void RaceConversions() {
  RaceQuantize("qu8 quantize", kiln_qu8_quantize, kiln_qu8_quantize_params_init);
  RaceQuantize("qs8 quantize", kiln_qs8_quantize, kiln_qs8_quantize_params_init);
  RaceDequantize("qu8 dequantize", kiln_qu8_dequantize, kiln_qu8_dequantize_params_init);
  RaceDequantize("qs8 dequantize", kiln_qs8_dequantize, kiln_qs8_dequantize_params_init);
}

}  // namespace
}  // namespace kiln::bench

// NOLINTNEXTLINE(bugprone-exception-escape): a peer that cannot be set up should end the race.
int main(int argc, char** argv) {
  using namespace kiln::bench;
  ReadArguments(argc, argv);
  StartDnnl();
  RaceBinary();
  RaceConversions();
  return Finish();
}
