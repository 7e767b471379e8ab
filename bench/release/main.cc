// Races two vendored copies of Kiln, for scripts/race_release.sh: the release, whose prefix is
// `kiln`, and the working tree, whose prefix is `tree`. It is built with the release's headers and
// specs, so the jobs stay the same however the tree changes.
//
//   race                        lists the ISAs that this CPU runs
//   race ISA SECONDS [NAME...]  races the jobs whose names contain a NAME, or all
//
// Prints a line for each job: its name, the two times in ns, and whether the bits are the same.
#include "job.h"

extern "C" {
// The copies' own probes are weak symbols, so these hold both to one ISA.
kiln_cpu_features kiln_cpu_detect() { return raced_features; }
kiln_cpu_features tree_cpu_detect() { return raced_features; }
}

namespace kiln::bench {
namespace {

void RaceKernel(size_t index, size_t n) {
  const kiln_spec& spec = *kiln_specs[index];
  Job job(spec.op, "n=" + to_string(n));
  void* outputs[KILN_SPEC_MAX_WRITTEN] = {};
  const void* inputs[KILN_SPEC_MAX_OPERANDS] = {};
  double scalars[KILN_SPEC_MAX_OPERANDS] = {};
  for (size_t i = 0; i < kiln_spec_written(&spec); i++) {
    outputs[i] = job.Output<uint8_t>(kiln_spec_written_bytes(&spec, i, n));
  }
  for (size_t i = 0; i < spec.inputs; i++) inputs[i] = job.Input(spec.input_type, n);
  for (size_t i = 0; i < spec.scalars; i++) {
    const double typical = spec.arguments[spec.inputs + i].typical;
    // They rise, so that a clamp's limits are in order.
    scalars[i] = std::isnan(typical) ? 1.3 + 2 * static_cast<double>(i) : typical;
  }
  // Several calls in a run, or the race's own overhead would hide a short call's.
  const size_t calls = 1 + 256 / n;
  const auto prepare = [&](Side side) {
    const kiln_spec& own = *(side == "tree" ? tree_specs : kiln_specs)[index];
    auto* extra = job.Scratch<kiln_spec_extra>(1);
    own.prepare(scalars, extra);
    const kiln_function function =
        own.direct != nullptr ? own.direct : BestKernel(side, spec.op).function;
    return
        [&, run = own.run, function, extra] { run(function, {n, inputs, outputs, extra}, calls); };
  };
  job.Compare(prepare, calls);
}

void RaceCells(size_t d, const std::string& label, kiln_activation candidate, float clip) {
  const std::string shape = "d=" + to_string(d) + ", " + label;
  Job lstm("f32-lstm-cell", shape), gru("f32-gru-cell", shape);
  float *c = lstm.Output<float>(d), *h = lstm.Output<float>(d), *gru_h = gru.Output<float>(d);
  const float *gates = lstm.Input<float>(6 * d, -8, 8), *state = lstm.Input<float>(d, -1, 1);
  kiln_lstm_options lstm_options = {};
  kiln_gru_options gru_options = {};
  lstm_options.candidate = gru_options.candidate = candidate;
  lstm_options.gate_clip = gru_options.gate_clip = clip;
  lstm.Compare([&](Side side) {
    return [&, cell = API(f32_lstm_cell)] {
      Require(cell(d, gates, state, nullptr, c, h, &lstm_options));
    };
  });
  gru.Compare([&](Side side) {
    return [&, cell = API(f32_gru_cell)] {
      Require(cell(d, gates, gates + 3 * d, state, gru_h, &gru_options));
    };
  });
}

struct Product {
  size_t m, n, k;
  bool is_packed;
  uint32_t flags = 0;
};

template <typename A, typename B, typename C, typename Options, typename Functions>
void RaceProduct(const char* name, const Product& product, const Functions& functions_of) {
  const size_t m = product.m, n = product.n, k = product.k;
  const bool is_transposed = (product.flags & KILN_GEMM_TRANSPOSE_B) != 0;
  const size_t ldb = is_transposed ? k : n;
  Options options = {};
  options.flags = product.flags;
  Job job(name,
          to_string(m) + "x" + to_string(n) + "x" + to_string(k) +
              (product.is_packed ? ", packed" : "") + (is_transposed ? ", B transposed" : "") +
              ((product.flags & KILN_GEMM_ACCUMULATE) != 0 ? ", added" : ""),
          std::is_integral_v<C> ? "i8-gemm" : "f32-gemm");
  C* c = job.Output<C>(m * n);
  const double a_low = std::is_signed_v<A> ? -128 : 0, b_low = std::is_signed_v<B> ? -128 : 0;
  const A* a = job.Input<A>(m * k, a_low, a_low + 256);
  const B* b = job.Input<B>(k * n, b_low, b_low + 256);
  job.Compare([&](Side side) -> Run {
    const auto [multiply, packed_size, pack, multiply_packed] = functions_of(side);
    if (!product.is_packed) {
      return [=, call = multiply] { Require(call(m, n, k, a, k, b, ldb, c, n, &options)); };
    }
    size_t size = 0;
    Require(packed_size(n, k, &options, &size));
    void* packed = job.Scratch<uint8_t>(size);
    Require(pack(n, k, b, ldb, packed, size, &options));
    return [=, call = multiply_packed] { Require(call(m, n, k, a, k, packed, c, n, &options)); };
  });
}

void RaceProducts(const Product& product) {
  RaceProduct<float, float, float, kiln_f32_gemm_options>("f32-gemm", product, [](Side side) {
    return std::tuple(API(f32_gemm), API(f32_gemm_packed_size), API(f32_gemm_pack),
                      API(f32_gemm_packed));
  });
  RaceProduct<int8_t, int8_t, int32_t, kiln_i8_gemm_options>("s8-gemm", product, [](Side side) {
    return std::tuple(API(s8_gemm), API(i8_gemm_packed_size), API(s8_gemm_pack),
                      API(s8_gemm_packed));
  });
  RaceProduct<uint8_t, int8_t, int32_t, kiln_i8_gemm_options>("u8s8-gemm", product, [](Side side) {
    return std::tuple(API(u8s8_gemm), API(i8_gemm_packed_size), API(s8_gemm_pack),
                      API(u8s8_gemm_packed));
  });
  RaceProduct<uint8_t, uint8_t, int32_t, kiln_i8_gemm_options>("u8-gemm", product, [](Side side) {
    return std::tuple(API(u8_gemm), API(i8_gemm_packed_size), API(u8_gemm_pack),
                      API(u8_gemm_packed));
  });
}

void RaceLayer(bool is_lstm, size_t inputs, size_t hidden, size_t batch, size_t steps) {
  Job job(is_lstm ? "lstm-layer" : "gru-layer",
          "I=" + to_string(inputs) + ", H=" + to_string(hidden) + ", batch " + to_string(batch) +
              ", T=" + to_string(steps),
          "f32-gemm");
  float *h = job.Output<float>(batch * hidden), *c = job.Output<float>(batch * hidden);
  float* y = job.Output<float>(steps * batch * hidden);
  const float* x = job.Input<float>(steps * batch * inputs, -1, 1);
  kiln_f32_rnn_weights weights = {};
  weights.input = job.Input<float>(4 * hidden * inputs, -0.1, 0.1);
  weights.recurrent = job.Input<float>(4 * hidden * hidden, -0.1, 0.1);
  weights.bias = job.Input<float>(4 * hidden, -1, 1);
  const auto packed = [&](auto layer_size, auto pack) {
    size_t size = 0;
    Require(layer_size(inputs, hidden, nullptr, &size));
    void* layer = job.Scratch<uint8_t>(size);
    Require(pack(inputs, hidden, &weights, layer, size, nullptr));
    return layer;
  };
  job.Compare([&](Side side) -> Run {
    if (is_lstm) {
      const void* layer = packed(API(f32_lstm_layer_size), API(f32_lstm_layer_pack));
      return [=, run = API(f32_lstm_layer_run)] {
        Require(run(layer, steps, batch, x, h, c, y, nullptr));
      };
    }
    const void* layer = packed(API(f32_gru_layer_size), API(f32_gru_layer_pack));
    return
        [=, run = API(f32_gru_layer_run)] { Require(run(layer, steps, batch, x, h, y, nullptr)); };
  });
}

}  // namespace
}  // namespace kiln::bench

int main(int argc, char** argv) {
  using namespace kiln::bench;
  const auto isas = RunnableIsas();
  if (argc == 1) {
    for (const auto& [isa, features] : isas) std::puts(isa.c_str());
    return 0;
  }
  const auto isa = isas.find(argv[1]);
  if (argc < 3 || isa == isas.end()) {
    std::fputs("usage: race [ISA SECONDS [NAME...]]\n", stderr);
    return 2;
  }
  std::tie(raced_isa, raced_features) = *isa;
  race_length = {std::strtod(argv[2], nullptr), 3};
  chosen_names.assign(argv + 3, argv + argc);

  for (size_t index = 0; kiln_specs[index] != nullptr; index++) {
    for (const size_t n : {7, 100, 2048}) RaceKernel(index, n);
  }
  for (const size_t d : {8, 128, 1024}) {
    RaceCells(d, "defaults", KILN_ACT_DEFAULT, 0);
    RaceCells(d, "relu, clipped", KILN_ACT_RELU, 3);
  }
  for (const bool is_packed : {false, true}) {
    RaceProducts({4, 4, 4, is_packed});
    RaceProducts({16, 16, 16, is_packed});
    RaceProducts({1, 256, 256, is_packed});
    RaceProducts({7, 100, 75, is_packed});
    RaceProducts({256, 256, 256, is_packed});
  }
  RaceProducts({7, 100, 75, false, KILN_GEMM_TRANSPOSE_B | KILN_GEMM_ACCUMULATE});
  RaceLayers();
  for (const bool is_lstm : {true, false}) {
    for (const size_t hidden : {3, 8, 16, 24, 32, 40, 48, 64}) RaceLayer(is_lstm, 1, hidden, 1, 64);
    RaceLayer(is_lstm, 1, 8, 2, 64);
    RaceLayer(is_lstm, 1, 8, 1, 1);
    RaceLayer(is_lstm, 16, 16, 1, 1);
    RaceLayer(is_lstm, 128, 128, 1, 20);
    RaceLayer(is_lstm, 128, 128, 16, 4);
  }
  return 0;
}
